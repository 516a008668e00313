/* Single values: rounding, and the correctly rounded reference. */
#include "api/call.h"

#include <math.h>

enum actprec_status actprec_round(const char *format, double x, double *rounded)
{
    struct library_call call;
    call_begin(&call);
    struct format parsed;
    const bool ok = format && rounded ? format_parse(format, &parsed, &call.error)
                                      : fail_input(&call.error, "actprec_round: an argument is NULL");
    if (ok)
        *rounded = format_round(&parsed, x);
    return call_end(&call, ok);
}

static bool find_correct(const struct row_spec *spec, struct evaluator *evaluator, double x, float *correct,
                         struct error *error)
{
    const struct formula *const formula = piece_cache_formula(spec->reference);
    struct exact_result exact = {NAN, VALUE_UNDEFINED};
    if (isinf(x))
        exact.value = reference_limit(evaluator, formula, x < 0, function_is_tame(spec->function));
    else if (!isnan(x))
        exact = reference_at(evaluator, formula, (const double[INPUT_COUNT]){x}, &spec->format);
    *correct = (float)format_round(&spec->format, exact.value);
    return exact_status(exact) != VALUE_UNKNOWN ||
           fail_environment(error, "the value at x = %s could not be settled within the precision cap",
                            digits_exact(x).text);
}

static bool check_one_input(const struct row_spec *spec, struct error *error)
{
    return spec->input_count == 1 || fail_input(error, "%.200s has several inputs, and the reference takes only x%s",
                                                spec->function->name, spec->input_count == 2 ? "; fix u with up" : "");
}

static bool find_all_correct(struct request *request, const float *x, float *correct, size_t n, struct error *error)
{
    request->text[OPTION_COMPUTE] = "exact";
    request->text[OPTION_IN] = "e2m1"; /* the row's own inputs go unused, and these are the fewest to lay out */
    struct sweep sweep;
    struct evaluator evaluator = {0};
    bool ok = sweep_prepare(request, &sweep, error) && check_one_input(sweep.specs, error);
    for (size_t i = 0; ok && i < n; i++)
        ok = find_correct(sweep.specs, &evaluator, x[i], &correct[i], error);
    evaluator_free(&evaluator);
    sweep_free(&sweep);
    return ok;
}

enum actprec_status actprec_reference(const struct actprec_request *request, const float *x, float *correct, size_t n)
{
    struct library_call call;
    call_begin(&call);
    struct request settings;
    const bool ok = (n == 0 || (x && correct) || fail_input(&call.error, "actprec_reference: an array is NULL")) &&
                    request_read(request, &settings, &call.error) &&
                    find_all_correct(&settings, x, correct, n, &call.error);
    return call_end(&call, ok);
}
