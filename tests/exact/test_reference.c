/* The reference, against hand-worked cases and a naive evaluation at high precision. */
#include "base/memory.h"
#include "numerics/catalog/scope.h"
#include "numerics/exact/reference.h"
#include "numerics/expr/derive.h"
#include "numerics/format/values.h"
#include "support/check.h"
#include "support/naive.h"
#include "support/random_formula.h"

#include <stdlib.h>

static struct evaluator evaluator;

static struct exact_result truth_of(const struct formula *exact, double x, const char *format_name)
{
    const struct format format = format_named(format_name);
    return reference_at(&evaluator, exact, (const double[INPUT_COUNT]){x}, &format);
}

TEST(hard_cases_round_the_right_way)
{
    static const struct {
        const char *formula, *format;
        double x, want;
    } cases[] = {
        {"x*sigmoid(x)", "e5m2", 22528, 20480},       /* a tie, less 10^-9779 */
        {"x*sigmoid(x)", "fp32", 0x1p-149, 0x1p-149}, /* a tie, plus 2^-300 */
        {"x*sigmoid(x)", "fp32", -0x1p-149, -0.0},
        {"x/(1+exp(-x))", "bf16:rtz", 0x1p127, 0x1.fep126}, /* beyond MPFR's exponents */
        {"x/(1+exp(-x))", "bf16:down", -0x1p127, -0x1p-133},
        {"log(1+exp(x))", "bf16:up", 0x1p100, 0x1.02p100},
        {"x*(1+erf(x/sqrt(2)))/2", "fp16:down", -0x1p100, -0x1p-24},
        /* With d = exp(-|x|), these are 1 - d + x d, 2 x - 2 (x - 1) d, 1 - d and 4 d^2, to first order. */
        {"e=exp(x); e/(1+e)+x*e/(1+e)^2", "bf16:up", 8192, 1 + 0x1p-7},
        {"e=exp(x); 2*log(1+e)*e/(1+e)", "bf16:down", 8192, 16384 - 64},
        {"s=sigmoid(x); s*(1-s)/s", "bf16:down", -0x1p100, 1 - 0x1p-8},
        {"(cosh(x)-sinh(x)^2/cosh(x))/cosh(x)", "fp16:up", -0x1p100, 0x1p-24},
        {"0.01*x", "fp32:rtz", 100, 1},
        {"x*(x+3)/6", "fp32:up", 3, 3},
        {"sqrt(x^2+4)", "fp32:down", 1.5, 2.5},
        {"sqrt(0.01*x)*10", "fp32:down", 4, 2},
        {"x^(1/3)", "fp32:up", 27, 3},
        {"exp2(x)+log2(x)", "fp32:rtz", 8, 259},
        {"floor(x*sigmoid(x))", "fp32", 1e6, 999999},
        {"floor(-exp(x))", "fp32", -0x1p100, -1},
        {"rint(x/10)", "fp32", 25, 2},
        {"e4m3(x)", "fp32", 17, 16},
        {"-x^2", "fp32", 3, -9},
        {"2^x^2", "fp32", 3, 512},
        {"0x1.8p1*x+1e-1*10", "fp32:rtz", 1, 4},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct formula typed = formula_of(cases[i].formula), exact = exact_formula(typed.expr, typed.root);
        const struct format format = format_named(cases[i].format);
        const double got = format_round(&format, truth_of(&exact, cases[i].x, cases[i].format).value);
        if (!identical(got, cases[i].want))
            fail_msg("%s at %a in %s: got %a, want %a", cases[i].formula, cases[i].x, format.name, got, cases[i].want);
        expr_free(typed.expr);
        expr_free(exact.expr);
    }
}

TEST(results_round_to_the_nearest_double)
{
    static const struct {
        const char *formula;
        double x, want;
    } cases[] = {
        {"x/10", 1, 0.1},
        {"sqrt(x)", 2, 0x1.6a09e667f3bcdp0},
        {"x+2^-53", 1, 1},                       /* a tie, to even */
        {"x+2^-53+exp(-1e9*x)", 1, 1 + 0x1p-52}, /* a tie, and a little more */
        {"x/2*3", 0x1p-1074, 0x1p-1073},         /* a tie among the subnormals */
        {"x*sigmoid(x)", 0x1p-1074, 0x1p-1074},  /* half the least double, and a little more */
        {"x*sigmoid(x)", -1e300, -0.0},
        {"exp(x)", 710, INFINITY},
        {"log(x)", -1, NAN},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct formula typed = formula_of(cases[i].formula), exact = exact_formula(typed.expr, typed.root);
        const double got = reference_nearest_double(&evaluator, &exact, (const double[INPUT_COUNT]){cases[i].x});
        if (!identical(got, cases[i].want))
            fail_msg("%s at %a: got %a, want %a", cases[i].formula, cases[i].x, got, cases[i].want);
        expr_free(typed.expr);
        expr_free(exact.expr);
    }
}

TEST(no_value_is_told_from_no_decision)
{
    static const struct {
        const char *formula;
        double x;
        enum value_status want;
    } cases[] = {{"log(x)", 0, VALUE_UNDEFINED},           {"1/(x-0.1*10)", 1, VALUE_UNDEFINED},
                 {"x^0.5", -1, VALUE_UNDEFINED},           {"x^pi", -1, VALUE_UNDEFINED},
                 {"where(x>0,log(x),0)", -1, VALUE_KNOWN}, {"sqrt(x)^2-x", 3, VALUE_UNKNOWN},
                 {"exp(log(x))-x", -3, VALUE_UNDEFINED}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct formula typed = formula_of(cases[i].formula), exact = exact_formula(typed.expr, typed.root);
        assert_int_equal(exact_status(truth_of(&exact, cases[i].x, "fp32")), cases[i].want);
        expr_free(typed.expr);
        expr_free(exact.expr);
    }
}

/* The formula's derivative of some order, by central differences with a step of 2^-200. */
static double naive_derivative(const struct formula *formula, double x, int order, mpfr_prec_t precision)
{
    static const int weights[][3] = {{0, 2, 0}, {-1, 0, 1}, {2, -4, 2}};
    mpfr_t at, value, sum;
    mpfr_inits2(precision, at, value, sum, (mpfr_ptr)NULL);
    mpfr_set_zero(sum, 1);
    for (int i = 0; i < 3; i++) {
        if (!weights[order][i])
            continue;
        mpfr_set_si_2exp(at, i - 1, -200, MPFR_RNDN);
        mpfr_add_d(at, at, x, MPFR_RNDN);
        naive_value(value, formula, at);
        mpfr_mul_si(value, value, weights[order][i], MPFR_RNDN);
        mpfr_add(sum, sum, value, MPFR_RNDN);
    }
    mpfr_mul_2si(sum, sum, 200L * order - 1, MPFR_RNDN);
    const double result = mpfr_get_d(sum, MPFR_RNDN);
    mpfr_clears(at, value, sum, (mpfr_ptr)NULL);
    return result;
}

/* Returns whether there was anything to compare. */
static bool check_against_naive(const char *name, const struct formula *typed, const struct formula *exact, double x,
                                int order)
{
    const double want = naive_derivative(typed, x, order, 1200);
    const struct exact_result got = truth_of(exact, x, "fp32");
    const bool settled =
        fabs(want) < 1e100 && fabs(want - naive_derivative(typed, x, order, 900)) <= 1e-15 * fabs(want);
    if (!settled || exact_status(got) == VALUE_UNKNOWN)
        return false;
    if (!(fabs(got.value - want) <= 1e-14 * fabs(want) + 1e-80))
        fail_msg("%s, order %d at %a: got %a, want %a", name, order, x, got.value, want);
    return true;
}

static double random_input(uint64_t *seed, int lowest, int highest)
{
    const double size = ldexp(1 + (double)(random_below(seed, 1 << 23) | 1) * 0x1p-23,
                              lowest + (int)random_below(seed, highest - lowest));
    return random_below(seed, 2) ? size : -size;
}

/* This also shows that each conditioned form equals its definition. */
TEST(the_catalogue_and_its_derivatives_match_their_definitions)
{
    struct function_list all;
    struct error error;
    uint64_t seed = 1;
    assert_true(function_list_parse("every,softplus:beta=0.3,squareplus:b=1.5,elu:alpha=0.1", &all, &error));
    for (const struct function *function = all.items; function < all.items + all.count; function++) {
        struct scope scope = scope_open(function);
        const struct formula typed = {scope.expr, scope_parse(&scope, function->definition, &error)};
        for (enum order order = ORDER_VALUE; order <= ORDER_GRAD2; order++) {
            const struct formula exact = function_exact(function, order);
            int compared = 0;
            for (int i = 0; i < 24 * effort(); i++)
                compared += check_against_naive(function->label, &typed, &exact,
                                                random_input(&seed, i % 4 ? -3 : -60, 4), order);
            assert_true(compared >= 4);
            expr_free(exact.expr);
        }
        expr_free(scope.expr);
    }
    function_list_free(&all);
}

TEST(random_formulas_and_their_derivatives_match)
{
    uint64_t seed = 2;
    int compared = 0;
    for (int i = 0; i < 300 * effort(); i++) {
        char *text = random_formula(&seed, 3, 1);
        struct function function;
        struct error error;
        assert_true(function_define(text, &function, &error));
        const struct formula typed = formula_of(text), exact = function_exact(&function, i % 3);
        for (int k = 0; k < 3; k++)
            compared += check_against_naive(text, &typed, &exact, random_input(&seed, -6, 6), i % 3);
        expr_free(typed.expr);
        expr_free(exact.expr);
        function_free(&function);
        free(text);
    }
    assert_true(compared > 400 * effort());
}

/* The value rounded toward zero to 25 bits, or NaN if the precision cannot tell that from a neighbour. */
static double naive_truncated(const struct formula *formula, double x, mpfr_prec_t precision)
{
    mpfr_t at, value, cell;
    mpfr_inits2(precision, at, value, (mpfr_ptr)NULL);
    mpfr_init2(cell, 25);
    mpfr_set_d(at, x, MPFR_RNDN);
    naive_value(value, formula, at);
    const bool clear = mpfr_regular_p(value) && labs(mpfr_get_exp(value)) < 120 &&
                       mpfr_can_round(value, precision / 2, MPFR_RNDN, MPFR_RNDZ, 25) &&
                       mpfr_set(cell, value, MPFR_RNDZ);
    const double result = clear ? mpfr_get_d(cell, MPFR_RNDN) : NAN;
    mpfr_clears(at, value, cell, (mpfr_ptr)NULL);
    return result;
}

/* Such values lie very near a number of the format, and only the small terms say on which side. */
TEST(formulas_that_cancel_fall_on_the_right_side)
{
    uint64_t seed = 12;
    int compared = 0;
    for (int i = 0; i < 1000 * effort(); i++) {
        char *text = random_cancelling_formula(&seed, 1 + i % 3);
        const struct formula typed = formula_of(text), exact = exact_formula(typed.expr, typed.root);
        const double x = i % 4 ? random_input(&seed, 4, 8) : random_input(&seed, -60, -20);
        const double want = naive_truncated(&typed, x, 3000);
        const struct exact_result got = want == naive_truncated(&typed, x, 4000)
                                            ? truth_of(&exact, x, "fp32:rtz")
                                            : (struct exact_result){NAN, VALUE_UNKNOWN};
        const struct format format = format_named("fp32:rtz");
        compared += exact_status(got) != VALUE_UNKNOWN;
        if (exact_status(got) != VALUE_UNKNOWN && format_round(&format, got.value) != format_round(&format, want))
            fail_msg("%s at %a: got %a, want %a", text, x, got.value, want);
        expr_free(typed.expr);
        expr_free(exact.expr);
        free(text);
    }
    assert_true(compared > 400 * effort());
}

TEST(a_power_of_a_flat_zero_has_a_flat_derivative)
{
    static const char *const definitions[] = {"relu(-x)^0.5", "relu(-x)^erf(x)", "sqrt(max(-x,0))"};
    for (size_t i = 0; i < COUNT_OF(definitions); i++) {
        struct function function;
        struct error error;
        assert_true(function_define(definitions[i], &function, &error));
        const struct formula exact = function_exact(&function, ORDER_GRAD);
        assert_identical(truth_of(&exact, 5, "fp32").value, 0);
        expr_free(exact.expr);
        function_free(&function);
    }
}

/* Deciding a directed and a nearest rounding to fp32 places the value among every format's boundaries. */
TEST(the_catalogue_is_never_undecided)
{
    struct function_list all;
    struct error error;
    const struct format bf16 = format_named("bf16");
    assert_true(function_list_parse(
        "every,snake:alpha=0.3,softplus:beta=0.3,elu:alpha=0.1,squareplus:b=1e-40,softplus:beta=1e-30", &all, &error));
    for (const struct function *function = all.items; function < all.items + all.count; function++) {
        for (enum order order = ORDER_VALUE; order <= ORDER_GRAD2; order++) {
            const struct formula exact = function_exact(function, order);
            const uint64_t stride = effort() > 1 ? 1 : 127;
            for (uint64_t rank = 0; rank < format_value_count(&bf16); rank += stride) {
                const double x = format_value(&bf16, rank);
                if (isnan(truth_of(&exact, x, "fp32:rtz").value) || isnan(truth_of(&exact, x, "fp32").value))
                    fail_msg("%s %s is undecided at %a", function->label, order_names[order], x);
            }
            expr_free(exact.expr);
        }
    }
    function_list_free(&all);
}

/* Its enclosure takes each end by a different method, according to its size. */
TEST(erfc_is_enclosed_closely_on_long_ranges)
{
    static const double ends[] = {-20, -5, -1, 0.5, 3.99, 4, 4.01, 7.3, 11, 15.99, 16, 25};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        for (size_t k = i; k < COUNT_OF(ends); k++) {
            evaluator_reset(&evaluator, QUICK_PRECISION);
            struct arena *const arena = &evaluator.arena;
            const interval range = interval_between(arena, ends[i], ends[k]);
            const struct domain domain = {arena, range};
            struct enclosure value;
            assert_int_equal(enclose_function(&domain, OP_ERFC, enclosure_of_interval(range), NULL, &value),
                             VALUE_KNOWN);
            const interval got = enclosure_range(&domain, value), want = interval_decreasing(arena, mpfr_erfc, range);
            assert_true(mpfr_lessequal_p(got->lo.value, want->lo.value));
            assert_true(mpfr_greaterequal_p(got->hi.value, want->hi.value));
            assert_close(mpfr_get_d(got->lo.value, MPFR_RNDN), erfc(ends[k]), 1e-14);
            assert_close(mpfr_get_d(got->hi.value, MPFR_RNDN), erfc(ends[i]), 1e-14);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(hard_cases_round_the_right_way),
                                       cmocka_unit_test(results_round_to_the_nearest_double),
                                       cmocka_unit_test(no_value_is_told_from_no_decision),
                                       cmocka_unit_test(the_catalogue_and_its_derivatives_match_their_definitions),
                                       cmocka_unit_test(random_formulas_and_their_derivatives_match),
                                       cmocka_unit_test(formulas_that_cancel_fall_on_the_right_side),
                                       cmocka_unit_test(a_power_of_a_flat_zero_has_a_flat_derivative),
                                       cmocka_unit_test(the_catalogue_is_never_undecided),
                                       cmocka_unit_test(erfc_is_enclosed_closely_on_long_ranges)};
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    evaluator_free(&evaluator);
    mpfr_free_cache();
    return failures;
}
