/* Ball arithmetic against enclosures on MPFR. tests/faults also links this with bounds that are too small, and
 * wants it to fail. */
#include "base/memory.h"
#include "base/text.h"
#include "numerics/catalog/function.h"
#include "numerics/exact/reference.h"
#include "numerics/format/values.h"
#include "numerics/reference/ball/evaluator.h"
#include "support/check.h"
#include "support/random_formula.h"

#include <stdlib.h>

enum { LANES = 16, BOTH_INPUTS = 1 << INPUT_X | 1 << INPUT_U };

static struct piece_builder builder;
static struct piece_caches *caches;
static int differences; /* between instruction sets */

static struct piece_cache *cache_of(const char *definition, enum order order)
{
    struct function function;
    struct error error;
    if (!function_define(definition, &function, &error))
        fail_msg("%s: %s", definition, error.message);
    struct piece_cache *cache = piece_caches_get(caches, function_exact(&function, order));
    function_free(&function);
    return cache;
}

/* Short and long significands, near 1 and far from it. */
static double random_input(uint64_t *seed)
{
    const struct format format = format_named(random_below(seed, 3) ? "fp32" : "e4m3");
    const double x = format_value(&format, random_below(seed, format_value_count(&format)));
    return x == 0 || random_below(seed, 4) == 0 ? x : ldexp(x, (int)random_below(seed, 24) - 16 - ilogb(x));
}

/* Returns whether the ball said anything. */
static bool check_ball(const char *name, const struct formula *formula, double x, double u, struct ball ball,
                       bool undefined)
{
    if (isnan(ball.head) && !undefined)
        return false;
    struct evaluator *evaluator = &builder.centre;
    evaluator_reset(evaluator, 192);
    const struct node_state *state = evaluate(evaluator, formula, &(struct place){.value = {x, u}});
    if (state->status == VALUE_UNKNOWN)
        return false;
    if (undefined != (state->status == VALUE_UNDEFINED))
        fail_msg("%s at %a, %a: the ball and MPFR differ on whether there is a value", name, x, u);
    if (undefined)
        return true;
    const struct domain *domain = &evaluator->domain;
    const interval tail =
        enclosure_range(domain, enclosure_subtract(domain, state->value, enclosure_of_double(domain, ball.head)));
    const bool apart = ball.lo == ball.hi
                           ? ball.lo != 0 || !(interval_signs(tail) & MAY_BE_ZERO)
                           : mpfr_cmp_d(tail->hi.value, ball.lo) <= 0 || mpfr_cmp_d(tail->lo.value, ball.hi) >= 0;
    if (apart)
        fail_msg("%s at %a, %a: the tail of %a is %a, outside the ball from %a to %a", name, x, u, ball.head,
                 mpfr_get_d(tail->lo.value, MPFR_RNDN), ball.lo, ball.hi);
    return true;
}

/* Returns how many balls were checked. */
static int check_lanes(const char *name, const struct piece_cache *cache, unsigned varying, double *x, double *u)
{
    struct ball first[LANES];
    int checked = 0;
    bool same = true;
    for (size_t set = 0; lanes_at(set); set++) {
        struct ball_evaluator *evaluator = ball_evaluator_new(cache, varying, lanes_at(set), &builder);
        ball_evaluator_fix(evaluator, (const double[INPUT_COUNT]){x[0], u[0]});
        lane_set undefined;
        const struct ball_strip *balls =
            ball_evaluator_strip(evaluator, (const double *const[INPUT_COUNT]){x, u}, LANES, &undefined);
        for (size_t i = 0; i < LANES; i++) {
            const struct ball ball = strip_lane(balls, i);
            if (set == 0)
                first[i] = ball;
            if (lanes_at(set) == lanes_best()) {
                checked += check_ball(name, piece_cache_formula(cache), x[varying & 1 ? i : 0], u[i], ball,
                                      undefined & only_lane(i));
            }
            same &= isnan(ball.head) ? isnan(first[i].head)
                                     : ball.head == first[i].head && ball.lo == first[i].lo && ball.hi == first[i].hi;
        }
        ball_evaluator_free(evaluator);
    }
    differences += !same;
    return checked;
}

static int check_at_random(const char *definition, enum order order, unsigned varying, uint64_t *seed)
{
    double x[LANES], u[LANES];
    for (size_t i = 0; i < LANES; i++) {
        x[i] = random_input(seed);
        u[i] = random_input(seed);
    }
    return check_lanes(definition, cache_of(definition, order), varying, x, u);
}

TEST(balls_of_random_formulas_hold_their_values)
{
    uint64_t seed = 21;
    int checked = 0;
    for (int i = 0; i < 600 * effort(); i++) {
        char *text = i % 3 ? random_formula(&seed, 1 + i % 4, 2) : random_cancelling_formula(&seed, 1 + i % 4);
        checked += check_at_random(text, i % 5 ? ORDER_VALUE : ORDER_GRAD, i % 2 ? BOTH_INPUTS : 1 << INPUT_U, &seed);
        free(text);
    }
    assert_true(checked > 450 * LANES * effort());
}

/* An exact argument, one with a tail, and one that has lost most of its accuracy. */
TEST(each_function_keeps_its_bound)
{
    static const char *const arguments[] = {"x", "x*u+x/3", "(x/3+1e10/7)-1e10/7", "(x/3+1e13/7)-1e13/7"};
    uint64_t seed = 22;
    for (enum op op = 0; op < OP_COUNT; op++) {
        int checked = 0;
        for (int i = 0; is_smooth_function(op) && i < 12 * effort(); i++) {
            char *text = string_printf("%s(%s)", op_table[op].name, arguments[i % COUNT_OF(arguments)]);
            checked += check_at_random(text, ORDER_VALUE, BOTH_INPUTS, &seed);
            free(text);
        }
        assert_true(!is_smooth_function(op) || checked > 6 * LANES * effort());
    }
}

TEST(sines_of_large_arguments_keep_their_bounds)
{
    /* The first few lie very near multiples of pi/2. */
    double x[LANES] = {0x1.f37c8ap95, 0x1.921fb6p1, 0x1.921fb6p0, 355, 0x1.f9cbe2p7}, u[LANES] = {0};
    uint64_t seed = 23;
    for (int i = 0; i < 40 * effort(); i++) {
        const char *text = i % 2 ? "sin(x)" : "cos(x)";
        for (size_t k = i < 2 ? 5 : 0; k < LANES; k++)
            x[k] = ldexp((double)random_below(&seed, 1 << 24) + 1, (int)random_below(&seed, 130) - 30);
        assert_int_equal(check_lanes(text, cache_of(text, ORDER_VALUE), BOTH_INPUTS, x, u), LANES);
    }
}

TEST(the_instruction_sets_gave_the_same_balls)
{
    assert_int_equal(differences, 0);
}

/* What balls decide is what MPFR decides, and they leave it little but the exact results of short inputs. */
TEST(balls_decide_most_inputs_as_mpfr_does)
{
    static const char *const definitions[] = {
        "x*erf(x*u+u)", "tanh(x*u)",         "x*sigmoid(u)",           "x*floor(u)",
        "(x*x+2)^u",    "x+sin(u)^2",        "max(x,u)*u/3",           "log(x*u)",
        "u^u",          "x/sqrt(x*x+u*u+1)", "atan(x*u)+e4m3(tanh(u))"};
    static const char *const formats[] = {"bf16", "fp16:rtz", "tf32:up", "e4m3"};
    uint64_t seed = 24;
    for (size_t d = 0; d < COUNT_OF(definitions); d++) {
        const struct piece_cache *cache = cache_of(definitions[d], ORDER_VALUE);
        struct ball_evaluator *evaluator = ball_evaluator_new(cache, BOTH_INPUTS, lanes_best(), &builder);
        size_t unknown = 0, n = 100;
        for (int round = 0; round < 4 * effort(); round++) {
            const struct format format = format_named(formats[round % COUNT_OF(formats)]);
            double x[LANE_ARRAY], u[LANE_ARRAY], value[LANE_ARRAY], rest[LANE_ARRAY];
            for (size_t i = 0; i < n; i++) {
                x[i] = random_input(&seed);
                u[i] = random_input(&seed);
            }
            unknown += ball_evaluator_run(evaluator, (const double *const[INPUT_COUNT]){x, u}, n, &format, 0x1p-38,
                                          value, rest);
            for (size_t i = 0; i < n; i++) {
                const struct exact_result got = {value[i], rest[i]};
                const struct exact_result want = reference_at(&builder.centre, piece_cache_formula(cache),
                                                              (const double[INPUT_COUNT]){x[i], u[i]}, &format);
                if (exact_status(got) == VALUE_UNKNOWN || exact_status(want) == VALUE_UNKNOWN)
                    continue;
                assert_int_equal(exact_status(got), exact_status(want));
                const double error = fabs((got.value - want.value) + (got.rest - want.rest));
                if (!isnan(got.value) &&
                    (!reals_are_alike(&format, got.value, want.value) ||
                     (fabs(want.value) < 0x1p130 && error > 0x1p-38 * fabs(want.value) + 0x1p-190)))
                    fail_msg("%s at %a, %a: got %a, want %a", definitions[d], x[i], u[i], got.value, want.value);
            }
        }
        if (unknown > 4 * n * effort() / 10)
            fail_msg("%s: %zu inputs were left undecided", definitions[d], unknown);
        ball_evaluator_free(evaluator);
    }
}

/* An argument names the one test to run. */
int main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_function_keeps_its_bound),
                                       cmocka_unit_test(sines_of_large_arguments_keep_their_bounds),
                                       cmocka_unit_test(balls_of_random_formulas_hold_their_values),
                                       cmocka_unit_test(the_instruction_sets_gave_the_same_balls),
                                       cmocka_unit_test(balls_decide_most_inputs_as_mpfr_does)};
    caches = piece_caches_new();
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    piece_caches_free(caches);
    piece_builder_free(&builder);
    mpfr_free_cache();
    return failures;
}
