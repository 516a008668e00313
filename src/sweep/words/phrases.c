#include "sweep/words/phrases.h"

#include "base/memory.h"
#include "base/names.h"
#include "report/report.h"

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

static void choose_row_options(const struct sweep *sweep, const struct row_spec *spec,
                               const char *options[OPTION_COUNT])
{
    for (enum option option = 0; option < OPTION_COUNT; option++)
        options[option] = option_has(option, SELECTS_ROW) ? sweep->request.text[option] : NULL;
    const bool has_arithmetic = !spec->native && spec->arithmetic.kind != ARITHMETIC_EXTERNAL;
    options[OPTION_FN] = spec->function->activation ? spec->function->label : NULL;
    options[OPTION_DEF] = spec->function->activation ? NULL : spec->function->label;
    options[OPTION_UP] = spec->function->up;
    options[OPTION_FMT] = spec->format.name;
    options[OPTION_IN] = options[OPTION_IN] ? spec->inputs->format.name : NULL;
    options[OPTION_ORDER] = order_names[spec->order];
    options[OPTION_COMPUTE] = has_arithmetic ? arithmetic_name(&spec->arithmetic) : NULL;
    if (!sweep->request.text[OPTION_FN] && !sweep->request.text[OPTION_DEF])
        options[OPTION_DEF] = NULL;
    options[OPTION_SOURCE] = sweep_python_source(sweep, ORDER_VALUE);
    options[OPTION_GRAD_SOURCE] = sweep->request.text[OPTION_GRAD_SOURCE];
    if (sweep->all_variants || options[OPTION_SOURCE])
        options[OPTION_IMPL] = spec->variant;
    if (options[OPTION_GRAD_SOURCE])
        options[OPTION_GRAD_IMPL] = NULL;
    if (spec->order == ORDER_VALUE)
        options[OPTION_ORDER] = options[OPTION_GRAD_IMPL] = options[OPTION_INCOMING] = NULL;
    if (spec->order == ORDER_VALUE || spec->source)
        options[OPTION_GRAD_SOURCE] = NULL;
}

void add_fix_options(struct text *text, const struct sweep *sweep, const struct row_spec *spec)
{
    const char *options[OPTION_COUNT];
    choose_row_options(sweep, spec, options);
    options[OPTION_COMPUTE] = options[OPTION_INCOMING] = NULL;
    options[OPTION_RANGE] = sweep->request.text[OPTION_RANGE];
    options_spell(text, options);
}

void add_row_options(struct text *text, const struct sweep *sweep, const struct row_spec *spec)
{
    const char *options[OPTION_COUNT];
    choose_row_options(sweep, spec, options);
    options_spell(text, options);
    if (spec->stored.source)
        text_printf(text, " %s", spec->stored.source->description);
    if (spec->source)
        text_printf(text, " %s", spec->source->description);
}

static bool is_variant(const struct row_spec *spec)
{
    for (size_t i = 0; spec->function->activation && i < function_variant_count(spec->function); i++)
        if (strcmp(function_variant(spec->function, i).name, spec->implementation.name) == 0)
            return true;
    return false;
}

struct phrase computed_by(const struct row_spec *spec)
{
    if (!spec->implementation.text)
        return phrase_printf(spec->arithmetic.kind == ARITHMETIC_EXTERNAL ? "the kernel" : "the rounding");
    if (spec->implementation.has_own_backward)
        return phrase_printf("your own backward");
    const char *const how = name_after(spec->implementation.text, "auto(") ? "autograd on " : "";
    return is_variant(spec) ? phrase_printf("%sthe %s formula", how, spec->implementation.name)
                            : phrase_printf("%syour formula", how);
}
