/* The normal form against a naive evaluation at high precision, and what it makes decidable. */
#include "base/memory.h"
#include "numerics/catalog/function.h"
#include "numerics/exact/normal_form.h"
#include "numerics/exact/reference.h"
#include "numerics/format/values.h"
#include "support/check.h"
#include "support/naive.h"
#include "support/random_formula.h"

#include <stdlib.h>

static struct evaluator evaluator;

static struct formula exact_of(const char *text, enum order order)
{
    struct function_list named;
    struct function function;
    struct error error;
    if (function_list_parse(text, &named, &error)) {
        const struct formula exact = function_exact(&named.items[0], order);
        function_list_free(&named);
        return exact;
    }
    function_list_free(&named);
    if (!function_define(text, &function, &error))
        fail_msg("%s: %s", text, error.message);
    const struct formula exact = function_exact(&function, order);
    function_free(&function);
    return exact;
}

/* NaN unless two precisions agree on it. */
static double naive_at(const struct formula *formula, double x)
{
    double values[2];
    for (int i = 0; i < 2; i++) {
        mpfr_t at, value;
        mpfr_inits2(1500 + 500 * i, at, value, (mpfr_ptr)NULL);
        mpfr_set_d(at, x, MPFR_RNDN);
        naive_value(value, formula, at);
        values[i] = mpfr_get_d(value, MPFR_RNDN);
        mpfr_clears(at, value, (mpfr_ptr)NULL);
    }
    return values[0] == values[1] && isnormal(values[0]) ? values[0] : NAN;
}

/* Whether the formula's own enclosure allows the naive value, which is wrong where a step sees a tanh rounded to 1. */
static bool is_possible(const struct formula *exact, double x, double value)
{
    evaluator_reset(&evaluator, QUICK_PRECISION);
    const struct node_state *state = evaluate(&evaluator, exact, &(struct place){.value = {x}});
    assert_int_not_equal(state->status, VALUE_UNDEFINED);
    if (state->status == VALUE_UNKNOWN || isnan(value))
        return !isnan(value);
    const interval range = enclosure_range(&evaluator.domain, state->value);
    const double slack = 1e-15 * fabs(value);
    return mpfr_cmp_d(range->lo.value, value + slack) <= 0 && mpfr_cmp_d(range->hi.value, value - slack) >= 0;
}

/* Half of the forms are made for one point, and half for a range about it. */
TEST(a_normal_form_equals_its_formula)
{
    uint64_t seed = 31;
    int compared = 0;
    for (int i = 0; i < 1200 * effort(); i++) {
        char *text = i % 3 ? random_cancelling_formula(&seed, 1 + i % 4) : random_formula(&seed, 1 + i % 4, 1);
        const struct formula typed = formula_of(text), exact = exact_formula(typed.expr, typed.root);
        const double x = ldexp((double)random_below(&seed, 4096) - 2047.5, (int)random_below(&seed, 12) - 16);
        evaluator_reset(&evaluator, QUICK_PRECISION);
        struct place place = {.value = {x}};
        if (random_below(&seed, 2))
            place.range = interval_between(&evaluator.arena, x - fabs(x) / 64, x + fabs(x) / 64);
        struct formula normal;
        if (normal_form(&evaluator, &exact, &place, &normal)) {
            const double want = naive_at(&typed, x), got = naive_at(&normal, x);
            const bool comparable = is_possible(&exact, x, want) && !isnan(got);
            if (comparable && fabs(got - want) > 1e-14 * fabs(want))
                fail_msg("%s at %a: the normal form is %a, want %a", text, x, got, want);
            compared += comparable;
            expr_free(normal.expr);
        }
        expr_free(typed.expr);
        expr_free(exact.expr);
        free(text);
    }
    assert_true(compared > 600 * effort());
}

static double rounded_at(const struct formula *formula, double x, const struct format *format)
{
    return format_round(format, reference_at(&evaluator, formula, (const double[INPUT_COUNT]){x}, format).value);
}

/* A directed rounding shows the side of a limit, however near it the value is. */
TEST(other_spellings_round_as_the_catalogue_does)
{
    static const char *const pairs[][2] = {
        {"mish", "e=exp(x); x*e*(e+2)/(e*(e+2)+2)"},
        {"mish", "s=1+exp(x); x*(s*s-1)/(s*s+1)"},
        {"mish", "p=log(1+exp(x)); x*(exp(p)-exp(-p))/(exp(p)+exp(-p))"},
        {"softplus", "-log(1-sigmoid(x))"},
        {"softplus", "log2(1+exp2(x/log(2)))*log(2)"},
        {"logsigmoid", "x-log(1+exp(x))"},
        {"sigmoid", "exp(x-log(1+exp(x)))"},
        {"silu", "x*exp(x/2)/(exp(x/2)+exp(-x/2))"},
        {"silu", "x*exp(x)/(1+exp(x))+(tanh(x/2)+1-2*sigmoid(x))"},
        {"tanh", "sinh(x)/cosh(x)"},
        {"gelu", "x*(erf(x/sqrt(2))+erfc(x/sqrt(2)))-x*erfc(x/sqrt(2))/2"},
        {"gelu_tanh", "z=sqrt(2/pi)*(x+0.044715*x^3); x*exp(z)/(exp(z)+exp(-z))"},
    };
    static const double sizes[] = {0, 0x1p-100, 0.75, 30, 700, 22528, 0x1p100};
    const struct format format = format_named("bf16:rtz");
    for (size_t i = 0; i < 2 * COUNT_OF(pairs); i++) {
        const char *const *pair = pairs[i / 2];
        const enum order order = i % 2 ? ORDER_GRAD : ORDER_VALUE;
        const struct formula known = exact_of(pair[0], order), other = exact_of(pair[1], order);
        for (size_t k = 0; k < 2 * COUNT_OF(sizes); k++) {
            const double x = k % 2 ? -sizes[k / 2] : sizes[k / 2];
            const double got = rounded_at(&other, x, &format), want = rounded_at(&known, x, &format);
            if (got != want)
                fail_msg("%s, order %d at %a: got %a, want %a", pair[1], order, x, got, want);
        }
        expr_free(known.expr);
        expr_free(other.expr);
    }
}

TEST(identities_are_exact_and_near_misses_are_not)
{
    static const struct {
        const char *formula;
        double x, want; /* rounded up, so any positive value shows */
    } cases[] = {
        {"log(1+exp(x))-log(2)", 0, 0},
        {"exp(log(x))-x", 3, 0},
        {"exp(log(x))-x", -3, NAN},
        {"cosh(x)^2-sinh(x)^2", 1e9, 1},
        {"tanh(x)-2*sigmoid(2*x)+1", 1.5, 0},
        {"tanh(x)-2*sigmoid(2*x)+1+exp(-3*x)", 1e9, 0x1p-149},
        {"tanh(x)-2*sigmoid(1.999*x)+1", 1e9, 0x1p-149},
        {"tanh(x)+0.5*(1-tanh(x)^2)", 1e9, 1},              /* 1 - 2 exp(-4x) */
        {"tanh(x)+0.5001*(1-tanh(x)^2)", 1e9, 1 + 0x1p-23}, /* 1 + 0.0004 exp(-2x) */
        {"(exp(x)-exp(x))/(tanh(x)-2*sigmoid(2*x)+1)", 1, NAN},
        {"atan(x)/pi+0.5", -1, 0.25},
        {"atan(x)+atan(1/x)-pi/2", 3, 0},
    };
    const struct format format = format_named("fp32:up");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct formula exact = exact_of(cases[i].formula, ORDER_VALUE);
        const double got = rounded_at(&exact, cases[i].x, &format);
        if (!identical(got, cases[i].want))
            fail_msg("%s at %a: got %a, want %a", cases[i].formula, cases[i].x, got, cases[i].want);
        expr_free(exact.expr);
    }
}

TEST(limits_are_found_or_left_unknown)
{
    static const struct {
        const char *formula;
        enum order order;
        double below, above;
    } cases[] = {
        {"snake", ORDER_VALUE, -INFINITY, INFINITY},
        {"snake", ORDER_GRAD, NAN, NAN},
        {"xielu", ORDER_VALUE, INFINITY, INFINITY},
        {"xielu", ORDER_GRAD, -0.3, INFINITY},
        {"sin(x)/x", ORDER_VALUE, 0, 0},
        {"atan(x)/pi", ORDER_VALUE, -0.5, 0.5},
        {"exp(x)/(1+exp(x))", ORDER_VALUE, 0, 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct formula exact = exact_of(cases[i].formula, cases[i].order);
        const bool settles = catalog_find(cases[i].formula) != NULL;
        assert_identical(reference_limit(&evaluator, &exact, true, settles), cases[i].below);
        assert_identical(reference_limit(&evaluator, &exact, false, settles), cases[i].above);
        expr_free(exact.expr);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_normal_form_equals_its_formula),
                                       cmocka_unit_test(other_spellings_round_as_the_catalogue_does),
                                       cmocka_unit_test(identities_are_exact_and_near_misses_are_not),
                                       cmocka_unit_test(limits_are_found_or_left_unknown)};
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    evaluator_free(&evaluator);
    mpfr_free_cache();
    return failures;
}
