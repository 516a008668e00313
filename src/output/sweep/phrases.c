#include "output/sweep/phrases.h"

#include "base/memory.h"
#include "output/style.h"

#include <math.h>

enum { MOST_RUNS_LISTED = 3 };

static bool is_fp32_arithmetic(const struct row *row)
{
    return strcmp(arithmetic_name(&row->arithmetic), "fp32") == 0;
}

bool next_group(const struct sweep *sweep, const struct function *function, struct group *group)
{
    const struct row *first = group->rows ? group->rows + group->count : sweep->rows;
    const struct row *const end = sweep->rows + sweep->row_count;
    while (first < end && first->function != function)
        first++;
    *group = (struct group){first, 0, first};
    for (const struct row *row = first; row < end && row->function == function && row->order == first->order &&
                                        strcmp(row->format.name, first->format.name) == 0;
         row++) {
        group->count++;
        if (is_fp32_arithmetic(row) && !is_fp32_arithmetic(group->lead))
            group->lead = row;
    }
    return group->count > 0;
}

const char *order_words(enum order order)
{
    static const char *const words[ORDER_COUNT] = {"value", "gradient", "second derivative", "gradient in u"};
    return words[order];
}

char *arithmetic_words(const struct row *row)
{
    if (row->arithmetic.kind == ARITHMETIC_EXACT)
        return copy_string("correctly rounded");
    if (row->arithmetic.kind == ARITHMETIC_EXTERNAL)
        return copy_string("real kernel");
    if (row->native && !is_fp32_arithmetic(row))
        return copy_string("every step in the format");
    return string_printf("%s arithmetic", arithmetic_name(&row->arithmetic));
}

void add_parameters(struct text *text, const struct function *function)
{
    for (size_t i = 0; i < MAX_PARAMETERS && function->parameters[i]; i++)
        text_printf(text, ", %s = %s", function->activation->parameters[i].name,
                    digits_rounded(function_parameter_value(function, i), 9).text);
    if (function->up)
        text_printf(text, ", u = %s", function->up);
}

struct digits input_digits(const struct row *row, double x)
{
    return format_digits(&row->inputs->format, x);
}

void add_input(struct text *text, const struct row *row, const double input[INPUT_COUNT])
{
    for (int k = 0; k < row->input_count; k++)
        text_printf(text, "%s%s = %s", k ? ", " : "", input_names[k], input_digits(row, input[k]).text);
}

void add_span(struct text *text, const struct row *row, struct span span, enum ends ends)
{
    const struct format *const format = &row->inputs->format;
    const double lo = row_x(row, span.first), hi = row_x(row, span.last);
    const struct digits low = input_digits(row, lo + 0.0), high = input_digits(row, hi + 0.0);
    const bool open = ends == OPEN_ENDS;
    if (lo == hi)
        text_printf(text, "x = %s", low.text);
    else if (open && lo == -format->max && hi == format->max)
        text_add(text, "every x");
    else if (open && hi == format->max)
        text_printf(text, "x >= %s", low.text);
    else if (open && lo == -format->max)
        text_printf(text, "x <= %s", high.text);
    else if (open && lo == format->least)
        text_printf(text, "0 < x <= %s", high.text);
    else if (open && hi == -format->least)
        text_printf(text, "%s <= x < 0", low.text);
    else
        text_printf(text, "%s <= x <= %s", low.text, high.text);
}

void add_class_inputs(struct text *text, const struct row *row, enum input_class kind, enum ends ends)
{
    const struct runs *const runs = &row->tally.runs[kind];
    if (row->samples) {
        text_add(text, "some of the samples");
    } else if (row->input_count > 1 || runs->count > MOST_RUNS_LISTED) {
        text_printf(text, "some %s with ",
                    row->input_count == 1   ? "inputs"
                    : row->input_count == 2 ? "pairs"
                                            : "triples");
        add_span(text, row, row->tally.totals.extent[kind], BOTH_ENDS);
    } else {
        for (size_t i = 0; i < runs->kept; i++) {
            text_add(text, i == 0 ? "" : i + 1 == runs->kept ? " or " : ", ");
            add_span(text, row, runs->spans[i], ends);
        }
    }
}

struct digits class_probability(const struct row *row, enum input_class kind)
{
    return digits_probability(row->tally.totals.classes[kind].probability, row_class_is_possible(row, kind));
}

static void add_option(struct text *text, enum setting setting, const char *value)
{
    if (value) {
        text_printf(text, " --%s ", setting_names[setting]);
        text_add_shell_word(text, value);
    }
}

void add_row_options(struct text *text, const struct sweep *sweep, const struct row *row)
{
    const char *const *const given = sweep->request.text;
    add_option(text, row->function->activation ? SETTING_FN : SETTING_DEF, row->function->label);
    add_option(text, SETTING_UP, row->function->up);
    add_option(text, SETTING_FMT, row->format.name);
    add_option(text, SETTING_IN, given[SETTING_IN] ? row->inputs->format.name : NULL);
    add_option(text, SETTING_ORDER, row->order == ORDER_VALUE ? NULL : order_names[row->order]);
    add_option(text, SETTING_COMPUTE, row->native ? NULL : arithmetic_name(&row->arithmetic));
    add_option(text, SETTING_IMPL, sweep->all_variants ? row->implementation.name : given[SETTING_IMPL]);
    add_option(text, SETTING_GRAD_IMPL, row->order == ORDER_VALUE ? NULL : given[SETTING_GRAD_IMPL]);
}
