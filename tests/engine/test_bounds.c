/* Each piece's error bound and sign, against the exact value. tests/faults also links this with bounds that are too
 * small, and wants it to fail. */
#include "base/memory.h"
#include "numerics/catalog/function.h"
#include "numerics/format/values.h"
#include "numerics/reference/fast_reference.h"
#include "support/check.h"
#include "support/naive.h"
#include "support/random_formula.h"

#include <stdlib.h>

static struct piece_builder builder;
static double tightest; /* the largest share of a bound that an error used */

static void check_point(const char *name, const struct formula *formula, const struct piece *piece, double x)
{
    const struct format fp32 = format_named("fp32:rtz");
    double in[LANE_ARRAY] = {x}, value[LANE_ARRAY], rest[LANE_ARRAY], margin[LANE_ARRAY];
    const struct exact_result exact = reference_at(&builder.centre, formula, (const double[INPUT_COUNT]){x}, &fp32);
    if (piece->kind == PIECE_UNDEFINED)
        assert_int_equal(exact_status(exact), VALUE_UNDEFINED);
    if (piece->kind < PIECE_PLAIN || exact_status(exact) == VALUE_UNKNOWN)
        return;
    lanes_best()->approximate(piece, in, value, rest, margin, 1);
    if (fabs(exact.value) > 0x1p130 && fabs(value[0]) > 0x1p130 && (exact.value < 0) == (value[0] < 0))
        return;
    /* The slack is for the reference's own accuracy, and for rounding the offset from the grid. */
    const double error =
        fabs((value[0] - exact.value) + (rest[0] - exact.rest)) - 0x1p-63 * fabs(exact.value) - 0x1p-590;
    if (!(error <= piece->bound))
        fail_msg("%s at %a: off by %a, but the bound is %a", name, x, error, piece->bound);
    if (margin[0] > piece->bound && !reals_are_alike(&fp32, value[0], exact.value))
        fail_msg("%s at %a: %a was called certain, but the exact is %a", name, x, value[0], exact.value);
    tightest = piece->bound > 0 ? fmax(tightest, error / piece->bound) : tightest;
}

/* The ends of a piece are where the remainder is largest. */
static void check_pieces(const char *name, struct formula formula, uint64_t *seed, int count)
{
    const struct format fp32 = format_named("fp32");
    struct piece_caches *caches = piece_caches_new();
    struct piece_cache *cache = piece_caches_get(caches, formula);
    struct cursor cursor = {.formula = piece_cache_formula(cache), .cache = cache, .inputs = &fp32};
    for (int i = 0; i < count; i++) {
        double x = format_value(&fp32, random_below(seed, format_value_count(&fp32)));
        if (i % 2 && x != 0)
            x = ldexp(x, (int)random_below(seed, 20) - 11 - ilogb(x));
        const struct piece *piece = cursor_find(&cursor, &builder, x);
        const double points[] = {piece->lo, x, piece->hi};
        for (size_t k = 0; k < COUNT_OF(points); k++)
            check_point(name, cursor.formula, piece, points[k]);
    }
    piece_caches_free(caches);
}

TEST(the_catalogue_keeps_its_bounds)
{
    struct function_list all;
    struct error error;
    uint64_t seed = 3;
    assert_true(function_list_parse("every", &all, &error));
    for (size_t i = 0; i < all.count; i++)
        for (enum order order = ORDER_VALUE; order <= ORDER_GRAD2; order++)
            check_pieces(all.items[i].name, function_exact(&all.items[i], order), &seed, 60 * effort());
    function_list_free(&all);
    /* A bound that nothing comes near could shrink unnoticed. */
    assert_true(tightest > 0.9);
}

TEST(random_formulas_keep_their_bounds)
{
    uint64_t seed = 4;
    for (int i = 0; i < 500 * effort(); i++) {
        char *text = i % 8 < 4 ? random_formula(&seed, 1 + i % 3, 1) : random_cancelling_formula(&seed, 1 + i % 3);
        struct function function;
        struct error error;
        assert_true(function_define(text, &function, &error));
        check_pieces(text, function_exact(&function, i % 4 == 0 ? ORDER_GRAD : ORDER_VALUE), &seed, 8);
        function_free(&function);
        free(text);
    }
}

/* Whether the piece that holds x is long, and decides most of its inputs without MPFR. */
static bool is_fast_near(const struct formula *formula, double x)
{
    const struct format fp32 = format_named("fp32");
    struct cursor cursor = {.formula = formula, .inputs = &fp32};
    const struct piece *piece = cursor_find(&cursor, &builder, x);
    if (piece->kind < PIECE_PLAIN || piece->hi - piece->lo < ldexp(1, ilogb(x) - 11))
        return false;
    double in[LANE_ARRAY] = {0}, value[LANE_ARRAY], rest[LANE_ARRAY], margin[LANE_ARRAY];
    int decided = 0;
    for (int i = 0; i < 64; i++)
        in[i] = piece->lo + (i + 1) * format_spacing(&fp32, x);
    lanes_best()->approximate(piece, in, value, rest, margin, 64);
    for (int i = 0; i < 64; i++)
        decided += margin[i] > piece->bound;
    return decided >= 60;
}

/* Each of these needs one of the enclosure's rules, the normal form or powers of x, near zero or far from it. */
TEST(definitions_that_cancel_or_nest_get_pieces)
{
    static const char *const definitions[] = {"x*tanh(exp(x))",
                                              "x*exp(-exp(-x))",
                                              "x*erf(log1p(exp(x)))",
                                              "x/(1+exp(-x))",
                                              "x/sqrt(1+x^2)",
                                              "(x+sqrt(x^2+4))/2",
                                              "sqrt(4*x^2+3*x+1)-2*x",
                                              "x-tanh(x)",
                                              "sigmoid(x)*(1-sigmoid(x))",
                                              "(exp(x)-1)/(1+exp(-x))",
                                              "x/(1-exp(-x))",
                                              "x*exp(x)/(1+exp(x))",
                                              "(exp(x)-exp(-x))/(exp(x)+exp(-x))",
                                              "log(sigmoid(x))",
                                              "-log(1-sigmoid(x))",
                                              "s=1+exp(x); x*(s*s-1)/(s*s+1)",
                                              "log2(1+exp2(x/log(2)))*log(2)",
                                              "log(1+exp(x))-x",
                                              "log(1+exp(x))-log(2)",
                                              "log(1+exp(x))-log(1+exp(x-6))",
                                              "x*(1+x/sqrt(x*x+4))/2"};
    uint64_t seed = 9;
    for (size_t i = 0; i < 2 * COUNT_OF(definitions); i++) {
        struct function function;
        struct error error;
        assert_true(function_define(definitions[i / 2], &function, &error));
        const struct formula formula = function_exact(&function, i % 2 ? ORDER_GRAD : ORDER_VALUE);
        for (int exponent = -115; exponent <= 120; exponent += 15)
            if (!is_fast_near(&formula, ldexp(1.375, exponent)) || !is_fast_near(&formula, ldexp(-1.375, exponent)))
                fail_msg("%s, order %zu: no long piece that decides near 2^%d", function.name, i % 2, exponent);
        check_pieces(function.name, formula, &seed, 40 * effort());
        function_free(&function);
    }
}

/* The logarithm is no sum of powers, so this one rests on the series of the square root. */
TEST(the_logarithm_of_a_cancelled_root_gets_pieces)
{
    const struct formula typed = formula_of("log(x+sqrt(x*x+1))"), exact = exact_formula(typed.expr, typed.root);
    for (int exponent = 10; exponent <= 120; exponent += 22)
        assert_true(is_fast_near(&exact, ldexp(-1.375, exponent)));
    expr_free(typed.expr);
    expr_free(exact.expr);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_catalogue_keeps_its_bounds),
                                       cmocka_unit_test(definitions_that_cancel_or_nest_get_pieces),
                                       cmocka_unit_test(the_logarithm_of_a_cancelled_root_gets_pieces),
                                       cmocka_unit_test(random_formulas_keep_their_bounds)};
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    piece_builder_free(&builder);
    mpfr_free_cache();
    return failures;
}
