#include "compare/compare.h"

#include "base/memory.h"
#include "base/names.h"
#include "compare/fit.h"
#include "compare/search.h"
#include "sweep/sweep.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

/* An infinite end of the range stands for `far`, which is beyond every format. */
static const double default_end = 64, far = 0x1p128;

/* Frees the formula. */
static double value_at(struct formula formula, double x)
{
    struct evaluator evaluator = {0};
    const double value = formula_at(&evaluator, &formula, x);
    evaluator_free(&evaluator);
    expr_free(formula.expr);
    return value;
}

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (isalpha((unsigned char)text[length]) ||
           (length > 0 && (text[length] == '_' || isdigit((unsigned char)text[length]))))
        length++;
    return length;
}

/* One word, perhaps with parameters. */
static bool looks_like_name(const char *text)
{
    const char *end = text;
    while (name_length(end) > 0)
        end += name_length(end) + (end[name_length(end)] == '-');
    return end > text && (!*end || *end == ':');
}

/* What looks like a name is meant as one, unless it is none and is a formula without parameters, as "x" is. */
static bool read_function(const char *text, struct function *function, struct error *error)
{
    if (!looks_like_name(text))
        return function_define(text, function, error);
    if (function_parse(text, function, error))
        return true;
    function_free(function);
    struct error as_formula;
    return !strchr(text, ':') && function_define(text, function, &as_formula);
}

static bool check_one_input(const struct function *function, struct error *error)
{
    return function->named_inputs == 1 ||
           fail_input(error,
                      "%.200s has several inputs, and compare takes functions of x alone; write a formula, such "
                      "as 'relu(x)*x'",
                      function->name);
}

static bool read_range(const char *text, struct comparison *comparison, struct error *error)
{
    if (text && !range_parse(text, &comparison->lo, &comparison->hi, error))
        return fail_within(error, "--range");
    comparison->lo = comparison->lo == -INFINITY ? -far : comparison->lo;
    comparison->hi = comparison->hi == INFINITY ? far : comparison->hi;
    return (comparison->lo <= comparison->hi && isfinite(comparison->hi - comparison->lo)) ||
           fail_input(error, "--range: '%.200s' lies too far out; give finite ends, such as -64:64", text);
}

static bool choose_parameter(const struct function *named, struct family *family, struct error *error)
{
    const char *names[MAX_PARAMETERS];
    size_t count = 0;
    for (; count < MAX_PARAMETERS && named->parameters[count]; count++)
        names[count] = named->activation->parameters[count].name;
    if (count == 0)
        return fail_input(error, "--fit '%.200s': %s has no parameters; put the function to be fitted first",
                          family->parameter, named->name);
    if (!name_choose(family->parameter, "parameter", names, count, &family->index, error))
        return fail_within(error, "--fit");
    family->named = named;
    family->parameter = names[family->index];
    return check_one_input(named, error) || fail_within(error, "A");
}

/* `given` receives A as it was typed, if that is a catalogue function. */
static bool read_family(const struct compare_request *request, struct function *given, struct family *family,
                        struct error *error)
{
    *family = (struct family){.formula = request->a, .parameter = request->fit};
    if (!*request->fit || request->fit[name_length(request->fit)])
        return fail_input(error, "--fit: '%.200s' is not a parameter's name, such as b", request->fit);
    if (read_function(request->a, given, error))
        return given->activation ? choose_parameter(given, family, error)
                                 : fail_input(error,
                                              "--fit: '%.200s' is not open in '%.200s'; use the name in the "
                                              "formula without giving it a value",
                                              request->fit, request->a);
    if (looks_like_name(request->a))
        return fail_within(error, "A");
    /* Any value shows whether the parameter was all that the formula lacked; this one is unlikely to be a pole. */
    struct function member;
    struct error bound_error;
    const bool defined = family_member(family, M_SQRT2, &member, &bound_error);
    const bool ok = defined && check_one_input(&member, error);
    function_free(&member);
    if (!defined)
        *error = bound_error;
    return ok || fail_within(error, "A");
}

static bool fit_a(const struct compare_request *request, struct comparison *comparison, struct error *error)
{
    struct function given = {0};
    struct family family;
    bool ok = read_family(request, &given, &family, error);
    if (ok)
        comparison->parameter = copy_string(family.parameter);
    ok = ok && family_fit(&family, comparison, error) &&
         family_member(&family, comparison->fitted, &comparison->a, error);
    function_free(&given);
    return ok;
}

static bool read_operand(const char *text, const char *role, struct function *function, struct error *error)
{
    return (read_function(text, function, error) && check_one_input(function, error)) || fail_within(error, "%s", role);
}

static bool measure(struct comparison *comparison, struct error *error)
{
    const struct formula difference = difference_of(&comparison->a, &comparison->b);
    const struct gap gap = gap_search(&difference, GAP_EITHER_SIDE, comparison->lo, comparison->hi);
    expr_free(difference.expr);
    comparison->max_abs_difference = gap.size;
    comparison->at = gap.at;
    comparison->bound = gap.bound;
    comparison->a_at = value_at(function_exact(&comparison->a, ORDER_VALUE), comparison->at);
    comparison->b_at = value_at(function_exact(&comparison->b, ORDER_VALUE), comparison->at);
    comparison->difference_at = value_at(difference_of(&comparison->a, &comparison->b), comparison->at);
    return !isnan(gap.size) ||
           fail_input(error, "%.200s has no known real value at x = %s; give a --range that leaves it out",
                      isnan(comparison->a_at)   ? comparison->a.label
                      : isnan(comparison->b_at) ? comparison->b.label
                                                : "A - B",
                      digits_exact(gap.at).text);
}

bool compare_run(const struct compare_request *request, struct comparison *comparison, struct error *error)
{
    *comparison = (struct comparison){.lo = -default_end, .hi = default_end, .fitted = NAN, .above = request->above};
    if (request->above && !request->fit)
        return fail_input(error, "--above needs --fit PARAMETER, to say what may change");
    return read_range(request->range, comparison, error) && read_operand(request->b, "B", &comparison->b, error) &&
           (request->fit ? fit_a(request, comparison, error) : read_operand(request->a, "A", &comparison->a, error)) &&
           measure(comparison, error);
}

void comparison_free(struct comparison *comparison)
{
    function_free(&comparison->a);
    function_free(&comparison->b);
    free(comparison->parameter);
    comparison->parameter = NULL;
}

bool comparison_is_proven(const struct comparison *comparison)
{
    return comparison->bound <= comparison->max_abs_difference * (1 + 1e-9);
}
