#include "support/check.h"

#include "actprec/actprec.h"

#include <fenv.h>
#include <mpfr.h>
#include <pthread.h>

static float sqrelu(float x)
{
    return x > 0 ? x * x : 0;
}

static struct actprec_request request_for(const char *fn, const char *fmt)
{
    struct actprec_request request = ACTPREC_REQUEST_INIT;
    request.fn = fn;
    request.fmt = fmt;
    return request;
}

static double rounded(const char *format, double x)
{
    double y;
    assert_int_equal(actprec_round(format, x, &y), ACTPREC_OK);
    return y;
}

static float correct(struct actprec_request request, float x)
{
    assert_int_equal(actprec_reference(&request, &x, &x, 1), ACTPREC_OK);
    return x;
}

static void assert_failure(enum actprec_status got, enum actprec_status want, const char *words)
{
    assert_int_equal(got, want);
    if (!strstr(actprec_error(), words))
        fail_msg("'%s' lacks '%s'", actprec_error(), words);
}

TEST(rounds_once)
{
    assert_identical(rounded("bf16", 1 + 0x1p-8 + 0x1p-40), 1 + 0x1p-7);
    assert_identical(rounded("bf16:rtz", 1 + 0x1.fp-8), 1);
    assert_identical(rounded("e4m3", 500), NAN);
    assert_identical(rounded("e4m3:sat", -500), -448);
    assert_identical(rounded("fp16", -1e-9), -0.0);
}

TEST(the_reference_is_correctly_rounded)
{
    /* 22528 is a tie in e5m2, and silu lies just below it. */
    assert_identical(correct(request_for("silu", "e5m2"), 22528), 20480);
    assert_identical(correct(request_for("sigmoid", "fp32"), INFINITY), 1);
    assert_identical(correct(request_for("sigmoid", "fp32"), NAN), NAN);
    assert_identical(correct(request_for("sqrelu", "fp16"), 256), INFINITY);
    struct actprec_request own = request_for(NULL, "fp32");
    own.def = "sqrt(x)";
    assert_identical(correct(own, -1), NAN);
    /* IEEE 754 rounds sqrt correctly. */
    for (uint64_t seed = 1, i = 0; i < 200; i++) {
        const float x = ldexpf((float)(1 + random_below(&seed, 1 << 24)), (int)random_below(&seed, 240) - 149);
        assert_identical(correct(own, x), sqrtf(x));
    }
    own.order = "grad";
    assert_identical(correct(own, 16), 0.125);
}

TEST(an_unsettled_value_is_a_failure)
{
    struct actprec_request request = request_for(NULL, "fp32");
    request.def = "sqrt(x)^2-x";
    float x = 3;
    assert_failure(actprec_reference(&request, &x, &x, 1), ACTPREC_FAILED, "x = 3");
}

TEST(a_sweep_finds_where_squares_overflow)
{
    const struct actprec_request request = request_for("sqrelu", "fp16");
    struct actprec_result *result;
    assert_int_equal(actprec_sweep(&request, sqrelu, &result), ACTPREC_OK);
    assert_int_equal(result->inputs, 65536 - 2048);
    assert_int_equal(result->overflow.count, 8 * 1024);
    assert_int_equal(result->measured, result->inputs - result->overflow.count);
    assert_identical(result->overflow.first, 256);
    assert_identical(result->overflow.last, 65504);
    assert_int_equal(result->true_zero.count, result->inputs / 2 + 1);
    assert_close(result->true_zero.probability, 0.5, 1e-6);
    assert_identical(result->wrong_sign.first, NAN);
    assert_int_equal(result->misrounded, 0);
    assert_true(actprec_result_within(result, 0.5));
    assert_false(actprec_result_within(result, 0.49));
    actprec_result_free(result);
}

static void scale(const float *x, float *y, size_t n, void *factor)
{
    for (size_t i = 0; i < n; i++)
        y[i] = x[i] * *(const float *)factor;
}

static void skip_the_last(const float *x, float *y, size_t n, void *factor)
{
    scale(x, y, n - 1, factor);
}

TEST(an_array_kernel_gets_its_context)
{
    struct actprec_request request = request_for("relu", "bf16");
    request.in = "e4m3";
    request.range = "1:1.875";
    request.dist = "uniform:1,1.5";
    request.threads = 3;
    struct actprec_result *result;
    assert_int_equal(actprec_sweep_array(&request, scale, &(float){2}, &result), ACTPREC_OK);
    assert_int_equal(result->misrounded, 8);
    assert_identical(result->max_ulp_at, 1.875);
    assert_close(result->max_abs_error, 1.875, 1e-9);
    assert_close(result->max_ulp, 1.875 * 128, 1e-9);
    assert_close(result->mean_ulp, 1.4375 * 128, 1e-9);
    assert_close(result->weighted_mean_ulp, 1.25 * 128, 1e-3);
    actprec_result_free(result);

    assert_int_equal(actprec_sweep_array(&request, scale, &(float){NAN}, &result), ACTPREC_OK);
    assert_int_equal(result->spurious_nonfinite.count, 8);
    assert_identical(result->max_ulp, NAN);
    assert_false(actprec_result_within(result, INFINITY));
    actprec_result_free(result);

    assert_failure(actprec_sweep_array(&request, skip_the_last, &(float){1}, &result), ACTPREC_FAILED, "x = 1.875");
    assert_null(result);
}

TEST(bad_requests_are_refused)
{
    struct actprec_result *result;
    struct actprec_request request = request_for("gleu", "bf16");
    assert_failure(actprec_sweep(&request, sqrelu, &result), ACTPREC_BAD_INPUT, "gleu");
    assert_false(actprec_result_within(result, 1));
    request = request_for("gelu", "fp8");
    assert_failure(actprec_sweep(&request, sqrelu, &result), ACTPREC_BAD_INPUT, "one");
    request = request_for("swiglu", "bf16");
    assert_failure(actprec_reference(&request, NULL, NULL, 0), ACTPREC_BAD_INPUT, "several inputs");
    assert_failure(actprec_reference(&request, NULL, NULL, 1), ACTPREC_BAD_INPUT, "NULL");
    assert_failure(actprec_sweep(&request, NULL, &result), ACTPREC_BAD_INPUT, "NULL");
    assert_failure(actprec_sweep(&(struct actprec_request){0}, sqrelu, &result), ACTPREC_BAD_INPUT, "INIT");
    assert_failure(actprec_round("bf17", 1, &(double){0}), ACTPREC_BAD_INPUT, "bf17");
}

TEST(a_later_header_is_served_unless_it_asks_for_more)
{
    struct {
        struct actprec_request known;
        size_t added;
    } later = {request_for("relu", "e2m1"), 0};
    later.known.size = sizeof later;
    assert_int_equal(actprec_reference(&later.known, NULL, NULL, 0), ACTPREC_OK);
    later.added = 1;
    assert_failure(actprec_reference(&later.known, NULL, NULL, 0), ACTPREC_BAD_INPUT, "later libactprec");
}

static float meddle(float x)
{
    const bool as_the_caller_left_it = fegetround() == FE_UPWARD && mpfr_get_emax() == 10;
    fesetround(x > 0 ? FE_DOWNWARD : FE_UPWARD);
    return as_the_caller_left_it || x > 0 ? x : NAN;
}

TEST(the_callers_settings_reach_the_kernel_and_nothing_else)
{
    const mpfr_exp_t emax = mpfr_get_emax();
    struct actprec_request request = request_for(NULL, "bf16");
    request.def = "x";
    mpfr_set_emax(10);
    mpfr_clear_flags();
    mpfr_set_divby0();
    fesetround(FE_UPWARD);
    feclearexcept(FE_ALL_EXCEPT);

    struct actprec_result *result;
    const enum actprec_status status = actprec_sweep(&request, meddle, &result);
    const float square = correct(request_for("sqrelu", "fp32"), 0x1.000002p50F);
    const int rounding = fegetround(), raised = fetestexcept(FE_ALL_EXCEPT);
    fesetround(FE_TONEAREST);

    assert_int_equal(status, ACTPREC_OK);
    assert_true(actprec_result_within(result, 0));
    assert_identical(square, 0x1.000004p100);
    assert_int_equal(rounding, FE_UPWARD);
    assert_int_equal(raised, 0);
    assert_int_equal(mpfr_get_emax(), 10);
    assert_int_equal(mpfr_flags_save(), MPFR_FLAGS_DIVBY0);
    mpfr_set_emax(emax);
    actprec_result_free(result);
}

static void *sweep_and_fail(void *name)
{
    const struct actprec_request request = request_for("tanh", "bf16");
    struct actprec_result *result = NULL;
    const bool refused = actprec_round(name, 1, &(double){0}) == ACTPREC_BAD_INPUT;
    const bool ok = refused && actprec_sweep(&request, tanhf, &result) == ACTPREC_OK &&
                    actprec_result_within(result, 0.51) && result->inputs == 65280 && strstr(actprec_error(), name);
    actprec_result_free(result);
    return ok ? name : NULL;
}

TEST(threads_keep_apart)
{
    char *const names[] = {"first", "second", "third", "fourth"};
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, sweep_and_fail, names[i]), 0);
    for (int i = 0; i < 4; i++) {
        void *outcome;
        pthread_join(threads[i], &outcome);
        assert_ptr_equal(outcome, names[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rounds_once),
        cmocka_unit_test(the_reference_is_correctly_rounded),
        cmocka_unit_test(an_unsettled_value_is_a_failure),
        cmocka_unit_test(a_sweep_finds_where_squares_overflow),
        cmocka_unit_test(an_array_kernel_gets_its_context),
        cmocka_unit_test(bad_requests_are_refused),
        cmocka_unit_test(a_later_header_is_served_unless_it_asks_for_more),
        cmocka_unit_test(the_callers_settings_reach_the_kernel_and_nothing_else),
        cmocka_unit_test(threads_keep_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
