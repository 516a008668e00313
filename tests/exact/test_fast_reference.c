/* Whole blocks through the fast reference against MPFR, on formulas that take each of its routes and ones that nearly
 * do. */
#include "base/memory.h"
#include "numerics/catalog/function.h"
#include "numerics/format/values.h"
#include "numerics/reference/fast_reference.h"
#include "support/check.h"
#include "support/random_formula.h"

#include <stdlib.h>

static struct evaluator evaluator;

struct trial {
    const char *text;
    struct piece_caches *caches;
    struct fast_reference *reference;
    const struct formula *formula;
    struct format inputs, format;
    double input[INPUT_COUNT];
    enum input ranging;
};

static void start(struct trial *trial, const char *text, enum order order, const char *inputs, const char *format)
{
    struct function function;
    struct error error;
    if (!function_define(text, &function, &error))
        fail_msg("%s: %s", text, error.message);
    *trial = (struct trial){text, piece_caches_new(), .inputs = format_named(inputs), .format = format_named(format)};
    struct piece_cache *cache = piece_caches_get(trial->caches, function_exact(&function, order));
    trial->formula = piece_cache_formula(cache);
    trial->ranging = trial->formula->expr->nodes[trial->formula->root].depends >> INPUT_U & 1 ? INPUT_U : INPUT_X;
    trial->reference = fast_reference_new(cache, trial->ranging, &trial->inputs, &trial->format, lanes_best());
    function_free(&function);
}

static void finish(struct trial *trial)
{
    fast_reference_free(trial->reference);
    piece_caches_free(trial->caches);
}

/* Runs the block that starts at a rank, and checks every `stride`-th input. Returns how many are undecided. */
static size_t check_block(struct trial *trial, uint64_t first, size_t n, size_t stride)
{
    double x[LANE_ARRAY] = {0}, value[LANE_ARRAY], rest[LANE_ARRAY];
    for (size_t i = 0; i < n; i++)
        x[i] = format_value(&trial->inputs, first + i);
    fast_reference_run(trial->reference, x, n, value, rest);
    size_t undecided = 0;
    for (size_t i = 0; i < n; i++) {
        const struct exact_result got = {value[i], rest[i]};
        undecided += exact_status(got) == VALUE_UNKNOWN;
        if (i % stride)
            continue;
        trial->input[trial->ranging] = x[i];
        const struct exact_result want = reference_at(&evaluator, trial->formula, trial->input, &trial->format);
        const double ulps =
            fabs((got.value - want.value) + (got.rest - want.rest)) / format_spacing(&trial->format, want.value);
        const bool alike = isnan(want.value) ? exact_status(got) == exact_status(want) || want.rest == VALUE_UNKNOWN
                                             : reals_are_alike(&trial->format, got.value, want.value) &&
                                                   (ulps <= 0x1p-21 || format_overflows(&trial->format, want.value));
        if (!alike)
            fail_msg("%s in %s at %a, %a: got %a, want %a", trial->text, trial->format.name, trial->input[0],
                     trial->input[1], got.value, want.value);
    }
    return undecided;
}

static void check_at_random(struct trial *trial, uint64_t *seed, int blocks)
{
    const uint64_t count = format_value_count(&trial->inputs);
    for (int i = 0; i < blocks; i++) {
        trial->input[INPUT_X] = format_value(&trial->inputs, random_below(seed, count));
        fast_reference_fix(trial->reference, trial->input);
        const double near_one = ldexp(random_below(seed, 2) ? 1 : -1, (int)random_below(seed, 14) - 4);
        const uint64_t first = i % 2 ? format_rank(&trial->inputs, near_one) - 64 : random_below(seed, count - 256);
        check_block(trial, first, 256, 16);
    }
}

TEST(every_route_gives_what_mpfr_gives)
{
    static const char *const definitions[] = {
        "x*erf(x*u+u)",        "tanh(x*u)",          "x*sigmoid(u)",
        "log(1+exp(x*u))",     "sqrt(x*u)",          "0.1*x*u*u",
        "x*exp(u)/(1+exp(u))", "floor(x)*x",         "x^x",
        "x+sin(0.3*x)^2/0.3",  "x*cos(x)",           "log(1-sigmoid(x))",
        "x/(1-exp(-x))",       "x*(atan(x)/pi+0.5)", "s=1+exp(x); x*(s*s-1)/(s*s+1)"};
    static const char *const formats[][2] = {{"bf16", "bf16:rtz"}, {"fp32", "fp32"}, {"fp16", "fp32:up"}};
    uint64_t seed = 41;
    for (size_t i = 0; i < 2 * COUNT_OF(formats) * COUNT_OF(definitions); i++) {
        const char *const *format = formats[i / 2 % COUNT_OF(formats)];
        struct trial trial;
        start(&trial, definitions[i / 2 / COUNT_OF(formats)], i % 2 ? ORDER_GRAD : ORDER_VALUE, format[0], format[1]);
        check_at_random(&trial, &seed, 4 * effort());
        finish(&trial);
    }
}

TEST(random_formulas_give_what_mpfr_gives)
{
    uint64_t seed = 42;
    for (int i = 0; i < 60 * effort(); i++) {
        char *text = i % 2 ? random_formula(&seed, 1 + i % 3, 2) : random_cancelling_formula(&seed, 1 + i % 3);
        char *format = random_format(&seed, "bf16 fp16 fp32");
        struct trial trial;
        start(&trial, text, i % 5 ? ORDER_VALUE : ORDER_GRAD, i % 3 ? "bf16" : "fp32", format);
        check_at_random(&trial, &seed, 2);
        finish(&trial);
        free(format);
        free(text);
    }
}

TEST(only_what_cannot_be_decided_is_given_up)
{
    static const struct {
        const char *definition, *format;
        size_t undecided; /* of the 256 inputs from 1 to 4 */
    } cases[] = {
        {"sin(x)^2+cos(x)^2-1", "bf16", 256},
        {"sin(x)^2+cos(x)^2", "bf16", 256},
        {"3*(sin(x)^2+cos(x)^2)", "bf16", 0},
        {"3*(sin(x)^2+cos(x)^2)", "bf16:rtz", 256},
        {"sin(x)^2+cos(x)^2-1+2^-900", "bf16", 0},
        {"(sin(x)^2+cos(x)^2-1)+where(abs(x-1.5)<0.25,2^-900,0)", "bf16", 256 - 63},
        {"sin(x-2)^2+cos(x-2)^2-1", "bf16", 255},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct trial trial;
        start(&trial, cases[i].definition, ORDER_VALUE, "bf16", cases[i].format);
        assert_int_equal(check_block(&trial, format_rank(&trial.inputs, 1), 256, 64), cases[i].undecided);
        assert_int_equal(is_known_undecidable(&trial.reference->undecidable, 3), cases[i].undecided > 0);
        finish(&trial);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_route_gives_what_mpfr_gives),
                                       cmocka_unit_test(random_formulas_give_what_mpfr_gives),
                                       cmocka_unit_test(only_what_cannot_be_decided_is_given_up)};
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    evaluator_free(&evaluator);
    mpfr_free_cache();
    return failures;
}
