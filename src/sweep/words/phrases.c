#include "sweep/words/phrases.h"

#include "base/memory.h"
#include "report/style.h"

#include <math.h>

const char *order_words(enum order order)
{
    static const char *const words[ORDER_COUNT] = {"value", "gradient", "second derivative", "gradient in u"};
    return words[order];
}

char *arithmetic_words(const struct row_spec *spec)
{
    if (spec->arithmetic.kind == ARITHMETIC_EXACT)
        return copy_string("correctly rounded");
    if (spec->arithmetic.kind == ARITHMETIC_EXTERNAL)
        return copy_string("real kernel");
    if (spec->native && !has_fp32_arithmetic(spec))
        return copy_string("every step in the format");
    return string_printf("%s arithmetic", arithmetic_name(&spec->arithmetic));
}

void add_parameters(struct text *text, const struct function *function)
{
    for (size_t i = 0; i < MAX_PARAMETERS && function->parameters[i]; i++)
        text_printf(text, ", %s = %s", function->activation->parameters[i].name,
                    digits_rounded(function_parameter_value(function, i), 9).text);
    if (function->up)
        text_printf(text, ", u = %s", function->up);
    if (function->incoming)
        text_printf(text, ", incoming gradient %s", function->incoming);
}

struct digits input_digits(const struct row_spec *spec, double x)
{
    return format_digits(&spec->inputs->format, x);
}

void add_input(struct text *text, const struct row_spec *spec, const double input[INPUT_COUNT])
{
    for (int k = 0; k < spec->input_count; k++)
        text_printf(text, "%s%s = %s", k ? ", " : "", input_names[k], input_digits(spec, input[k]).text);
}

void add_span(struct text *text, const struct row_spec *spec, struct span span, enum ends ends)
{
    const struct format *const format = &spec->inputs->format;
    const double lo = row_x(spec, span.first), hi = row_x(spec, span.last);
    const struct digits low = input_digits(spec, lo + 0.0), high = input_digits(spec, hi + 0.0);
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
    if (row->spec->samples) {
        text_add(text, "some of the samples");
    } else if (row->spec->input_count > 1 || runs->count > MOST_RUNS_LISTED) {
        text_printf(text, "some %s with ",
                    row->spec->input_count == 1   ? "inputs"
                    : row->spec->input_count == 2 ? "pairs"
                                                  : "triples");
        add_span(text, row->spec, row->tally.totals.extent[kind], BOTH_ENDS);
    } else {
        for (size_t i = 0; i < runs->kept; i++) {
            text_add(text, i == 0 ? "" : i + 1 == runs->kept ? " or " : ", ");
            add_span(text, row->spec, runs->spans[i], ends);
        }
    }
}

struct digits class_probability(const struct row *row, enum input_class kind)
{
    return digits_probability(row->tally.totals.classes[kind].probability, row_class_is_possible(row, kind));
}

void add_window(struct text *text, const struct window *window)
{
    if (!isfinite(window->hi))
        text_add(text, "-");
    else if (window->hi == 0 || isinf(window->lo))
        text_add(text, "none");
    else
        text_printf(text, "%s to %s", window->lo > 0 ? digits_rounded(window->lo, 2).text : "up",
                    digits_rounded(window->hi, 3).text);
}

static void add_option(struct text *text, enum setting setting, const char *value)
{
    if (value) {
        text_printf(text, " --%s ", setting_names[setting]);
        text_add_shell_word(text, value);
    }
}

void add_row_options(struct text *text, const struct sweep *sweep, const struct row_spec *spec)
{
    const char *const *const given = sweep->request.text;
    add_option(text, spec->function->activation ? SETTING_FN : SETTING_DEF, spec->function->label);
    add_option(text, SETTING_UP, spec->function->up);
    add_option(text, SETTING_FMT, spec->format.name);
    add_option(text, SETTING_IN, given[SETTING_IN] ? spec->inputs->format.name : NULL);
    add_option(text, SETTING_ORDER, spec->order == ORDER_VALUE ? NULL : order_names[spec->order]);
    add_option(text, SETTING_COMPUTE,
               spec->native || spec->arithmetic.kind == ARITHMETIC_EXTERNAL ? NULL
                                                                            : arithmetic_name(&spec->arithmetic));
    if (sweep->request.python_source) {
        text_add(text, " --source ");
        text_add_shell_word(text, sweep->request.python_source);
    } else {
        add_option(text, SETTING_IMPL, sweep->all_variants ? spec->variant : given[SETTING_IMPL]);
    }
    add_option(text, SETTING_GRAD_IMPL, spec->order == ORDER_VALUE ? NULL : given[SETTING_GRAD_IMPL]);
    for (enum setting setting = SETTING_APPROX; setting <= SETTING_INCOMING; setting++)
        add_option(text, setting, setting == SETTING_INCOMING && spec->order == ORDER_VALUE ? NULL : given[setting]);
}
