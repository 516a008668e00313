/* The shortcuts of docs/internals/shortcuts.md: each is taken where it should be, and gives the figures of judging
 * every input, on formulas that take it and on ones that nearly do. tests/faults/plant.py wants these tests to fail
 * when a condition is loosened. */
#include "base/memory.h"
#include "support/check.h"
#include "support/engines.h"
#include "support/random_formula.h"
#include "sweep/shortcuts/symmetry.h"

#include <stdlib.h>

/* The least format that takes every shortcut, so that MPFR can take whole binades. */
#define SHORT_BINADES "ieee_e8m13"

struct example {
    const char *definition, *formula, *format;
    double x;
    bool takes_it;
};

static void prepare_example(const struct example *example, const char *in, const char *atol, struct sweep *sweep)
{
    prepare_sweep((struct request){.text = {[OPTION_DEF] = example->definition,
                                            [OPTION_IMPL] = example->formula,
                                            [OPTION_FMT] = example->format,
                                            [OPTION_IN] = in,
                                            [OPTION_COMPUTE] = example->formula ? "fp32" : "exact",
                                            [OPTION_ORDER] = "value",
                                            [OPTION_ATOL] = atol}},
                  sweep);
}

enum shortcut { FLAT, ESTIMATED, REPEATED, MIRRORED };

/* On the inputs just beyond the example's. */
static void assert_shortcut(const struct example *example, const struct sweep *sweep, enum shortcut shortcut)
{
    const struct row_spec *spec = sweep->specs;
    struct row_job job = {ENGINE_FAST,
                          lanes_best(),
                          &spec->inputs->format,
                          &spec->format,
                          NULL,
                          spec->reference,
                          (enum input)(spec->input_count - 1)};
    struct program program = {0};
    if (example->formula) {
        program = program_compile(&spec->implementation.formula, &spec->arithmetic, job.in, job.out, sweep->run.caches);
        job.program = &program;
    }
    struct worker *worker = worker_new(&job);
    const uint64_t first = position_of(sweep, example->x) + 1;
    const double lo = row_x(spec, first), hi = row_x(spec, size_min(first + 2100, spec->inputs->count - 1));
    bool taken = shortcut == MIRRORED ? job_symmetry(&job).is_odd : worker_plan(worker, lo, hi);
    if (shortcut == ESTIMATED)
        taken = worker_estimator(worker, 2101, &(struct estimator){0}, &(struct bounds){0});
    if (shortcut == REPEATED)
        taken = !isnan(worker_degree(worker, lo, hi));
    worker_free(worker);
    program_free(&program);
    if (taken != example->takes_it)
        fail_msg("%s for %s in %s at %a %s the shortcut", example->formula, example->definition, example->format,
                 example->x, taken ? "takes" : "misses");
}

/* The figures come first, so that a loosened condition is caught by what it gets wrong. */
static void check_examples(const struct example *examples, size_t count, enum shortcut shortcut)
{
    for (const struct example *example = examples; example < examples + count; example++) {
        struct sweep sweep;
        prepare_example(example, "fp32", NULL, &sweep);
        compare_with_visit(&sweep, example->x, row_x(sweep.specs, position_of(&sweep, example->x) + 2102), ENGINE_MPFR);
        assert_shortcut(example, &sweep, shortcut);
        sweep_free(&sweep);
    }
}

TEST(flat_runs)
{
    static const struct example examples[] = {
        {"x*sigmoid(x)", "x/(1+exp(-x))", "fp32", 0x1.3p-30, true},
        {"x*sigmoid(x)", "x/(1+exp(-x))", "fp32:rtz", -0x1.3p-30, true},
        {"x*sigmoid(x)", NULL, "fp32", 0x1.3p-40, true},
        {"sigmoid(x)", "1/(1+exp(-x))", "fp32", -0x1p-90, true},
        {"tanh(x)", "tanh(x)", "fp32", 0x1.8p-14, true},
        {"tanh(x)", "x", "fp32", 0x1.8p-6, true},
        {"x*x", "x*x", "fp32", 0x1.8p-80, true},
        {"x*erfc(-x/sqrt(2))/2", "x*0.5*(1+erf(x*sqrt(0.5)))", "e4m3", 0.01, true},
        {"x*x", "x*x", "e4m3", 30, true},
        {"x+1/x", "exp(x)", "fp32", 0x1.8p70, true},
        /* The error peaks inside; changes sign; is misrounded only in part; or has two spacings. */
        {"1+0x1p-21-(x-0x1.0008p-9)^2*0x1p16", "1", "fp32", 0x1p-9, false},
        {"x*0x1p9", "1.5", "bf16", 0x1.7ff8p-9, false},
        {"x*0x1p9", "1.5", "bf16", 0x1.80f8p-9, false},
        {"x*0x1.8p9", "3", "bf16", 0x1.555p-10, false},
    };
    check_examples(examples, COUNT_OF(examples), FLAT);
}

TEST(estimated_blocks)
{
    static const struct example examples[] = {
        {"x*sigmoid(x)", "x/(1+exp(-x))", "fp32", 1.3, true},
        {"x*sigmoid(x)", "x/(1+exp(-x))", "fp32", -95, true},
        {"x/100", "x*0.01", "fp32:rna", -3, true},
        /* Exact ties; and ties that a faint tail breaks. */
        {"x*1.5", "x*1.5", "fp32", 1.1, true},
        {"x*1.5+x^3*0x1p-70", "x*1.5", "fp32", 1.1, true},
        /* y is noise, with zeros and both signs. */
        {"1/(1+x)^2", "d=1+x; 1/d-x/d/d", "fp32", 1.2e7, true},
        {"x*sigmoid(x)", "x/(1+exp(-x))", "fp32:up", 1.3, false},
        {"x*x", "x*x", "fp32", 1.4141, false},
        {"x*x", "x*x", "fp32:ftz", 0x1.8p-64, false},
    };
    check_examples(examples, COUNT_OF(examples), ESTIMATED);
}

/* A term is passed over only if it changes no result, and the tightest case is just above a power of two. */
TEST(absorbed_terms)
{
    static const char *const formulas[] = {"1-x", "x-1", "x*0x1p25-1", "x*x-x*x", "x/x"};
    for (size_t i = 0; i < COUNT_OF(formulas); i++) {
        struct sweep sweep;
        prepare_example(&(struct example){"x", formulas[i], .format = "fp32"}, "fp32", NULL, &sweep);
        for (int exponent = -27; exponent <= 2; exponent += exponent == -23 ? 22 : 1)
            compare_around(&sweep, position_of(&sweep, ldexp(1, exponent)), 4);
        compare_around(&sweep, position_of(&sweep, 0x1.1p-25), 4);
        sweep_free(&sweep);
    }
    static const char *const near_identities[] = {"tanh(x)", "sinh(x)", "sin(x)", "atan(x)", "expm1(x)", "log1p(x)"};
    for (size_t i = 0; i < COUNT_OF(near_identities); i++) {
        struct sweep sweep;
        prepare_example(&(struct example){"x", near_identities[i], .format = "fp32"}, "fp32", NULL, &sweep);
        for (int eighths = -27 * 8; eighths <= -10 * 8; eighths++)
            compare_around(&sweep, position_of(&sweep, copysign(exp2(eighths / 8.0), eighths % 3 - 1)), 2);
        sweep_free(&sweep);
    }
}

/* Across the inputs at which t starts to overflow, and stops underflowing to zero. */
TEST(cancelled_terms)
{
    static const char *const formulas[] = {"t=3*x*x; t-t", "t=3*x*x; t+(-t)", "t=3*x*x; t/t"};
    for (size_t i = 0; i < COUNT_OF(formulas); i++) {
        struct sweep sweep;
        prepare_example(&(struct example){"x", formulas[i], .format = "fp32"}, "fp32", NULL, &sweep);
        compare_around(&sweep, position_of(&sweep, sqrt(0x1p128 / 3)), 3000);
        compare_around(&sweep, position_of(&sweep, sqrt(0x1p-150 / 3)), 3000);
        sweep_free(&sweep);
    }
}

/* In every format and mode, from where the square underflows to where it overflows. */
TEST(roots_of_squares)
{
    static const char *const formulas[] = {"x+sqrt(x*x+1)", "x/sqrt(x*x)", "sqrt(x*x)-x"};
    for (size_t i = 0; i < COUNT_OF(formulas); i++) {
        struct sweep sweep;
        prepare_sweep((struct request){.text = {[OPTION_DEF] = "x",
                                                [OPTION_IMPL] = formulas[i],
                                                [OPTION_FMT] = "ieee_e5m5,ieee_e5m5:rna,ieee_e5m5:rtz,e5m2,e4m3",
                                                [OPTION_COMPUTE] = "native,eager",
                                                [OPTION_ORDER] = "value"}},
                      &sweep);
        compare_around(&sweep, 0, UINT32_MAX);
        sweep_free(&sweep);
    }
}

/* Around multiples of pi/2, where the reduction cancels most; and on both sides of its limit. */
TEST(sines_of_large_operands)
{
    uint64_t seed = 24;
    for (int i = 0; i < 60 * effort(); i++) {
        struct sweep sweep;
        prepare_example(&(struct example){"x", i % 2 ? "sin(x)" : "cos(-x)", .format = "fp32"}, "fp32", NULL, &sweep);
        compare_around(&sweep, position_of(&sweep, M_PI_2 * (double)random_below(&seed, 2 << i % 29)), 40);
        sweep_free(&sweep);
    }
}

TEST(repeated_binades)
{
    static const struct example examples[] = {
        {"x*x", "x*x", SHORT_BINADES, 0x1p-30, true},
        {"x/100", "x*0.01", "bf16:up", -0x1p40, true},
        {"x*(x+3)/6", "x*(x+3)/6", "fp32", 0x1p-70, true},
        {"x^3*1.0507009873554804934", "x^3*1.0507009873554804934", "fp32", -0x1p-30, true},
        {"x/3", NULL, "fp32", 0x1p20, true},
        {"x*x", "sqrt(x*x+1)*x", "fp32", 0x1p30, true},
        /* A step is subnormal; the tail shows; the degrees differ; a term is not yet absorbed; a root's degree is odd.
         */
        {"x*0.375", "x*0x1p-100*0.375*0x1p100", "fp32", 0x1p-40, false},
        {"x*0.375+x*x", "x*0.375", "fp32", 0x1p-31, false},
        {"x*x", "x*0x1p-20", "fp32", 0x1p-21, false},
        {"x*0.375", "(x+1)*0.375", "fp32", 0x1p22, false},
        {"x", "sqrt(x)*sqrt(x)", "fp32", 0x1p-21, false},
    };
    for (const struct example *example = examples; example < examples + COUNT_OF(examples); example++) {
        struct sweep sweep;
        prepare_example(example, SHORT_BINADES, NULL, &sweep);
        compare_with_visit(&sweep, example->x, example->x * (example->x < 0 ? 0.5 : 2), ENGINE_MPFR);
        assert_shortcut(example, &sweep, REPEATED);
        sweep_free(&sweep);
    }
}

TEST(mirrored_pairs)
{
    static const struct example examples[] = {
        {"x*sigmoid(x)*u", "x/(1+exp(-x))*u", "e4m3", 0, true},
        {"x*u/3", "x*x*x*u/3/(x*x)-u*0", "ieee_e3m2:rtz", 0, true},
        {"x*u", "x*u", "e4m3:up", 0, false},
        {"x*u", "x*(u+0.01)", "e4m3", 0, false},
        {"x*u+x", "x*u", "e4m3", 0, false},
        {"x*u", "x*u*(u>0)", "e4m3", 0, false},
        {"x*erf(x*u+u)", "x*erf(x*u+u)", "e4m3", 0, true},
        {"u*exp(-u*u)*cos(x*u)", "u*exp(-u*u)*cos(x*u)+tanh(u)*abs(u)/9", "e4m3", 0, true},
        {"x*u", "x*exp(u)", "e4m3", 0, false},
        {"x*u", "x*u*erf(u)", "e4m3", 0, false},
        /* The difference is +0 for either sign of u, so the product is a zero of u's sign. */
        {"x*u", "u*tanh(1/((u-u)*u))", "e4m3", 0, false},
    };
    for (const struct example *example = examples; example < examples + COUNT_OF(examples); example++) {
        struct sweep sweep;
        prepare_example(example, example - examples == 1 ? "e5m2fnuz" : "e4m3", NULL, &sweep);
        compare_around(&sweep, position_of(&sweep, 5), 4);
        assert_shortcut(example, &sweep, MIRRORED);
        sweep_free(&sweep);
    }
}

/* Each is constant in u, or all but, on some blocks and on a part of others. */
TEST(level_blocks_of_pairs)
{
    static const char *const definitions[] = {"x*max(u,-4000)", "x*erf(x*u+u)", "x*exp(u)", "x+sqrt(u+4000)*0",
                                              "x*(u>-4000)*(u<-3000)"};
    for (size_t i = 0; i < COUNT_OF(definitions); i++) {
        struct sweep sweep;
        prepare_example(&(struct example){definitions[i], definitions[i], "bf16", 0, true}, "ieee_e8m3", NULL, &sweep);
        compare_around(&sweep, position_of(&sweep, 1.5), 0);
        sweep_free(&sweep);
    }
}

/* The first three are multiples of a tiny u, the third with two slopes. The rest only look so, or stop being so early.
 */
TEST(multiples_of_a_tiny_input)
{
    static const char *const definitions[] = {"x*erf(x*u+u)",   "sigmoid(x*u/7)-0.5", "x*max(u/3,u/7)",
                                              "u/3+x*1e-30",    "erf(u*1e12)*x",      "max(u-1e-30,u/5)*x/7+0*sin(u)",
                                              "u/3+x*u*u*1e15", "x*sqrt(u*u+1e-70)/3"};
    for (size_t i = 0; i < COUNT_OF(definitions); i++) {
        struct sweep sweep;
        prepare_example(&(struct example){definitions[i], definitions[i], "bf16", 0, true}, "ieee_e8m5", NULL, &sweep);
        compare_around(&sweep, position_of(&sweep, 1.375), 0);
        sweep_free(&sweep);
    }
}

/* The second has a subnormal step for some u, and the third a distribution that is not symmetric. */
TEST(binades_of_a_factor)
{
    static const char *const formulas[] = {"x/(1+exp(-x))*u", "u*0x1p-120*sigmoid(x)*x*0x1p120", "u*sigmoid(x)*x"};
    static const double inputs[] = {-9, 0.01, 300};
    for (size_t i = 0; i < COUNT_OF(formulas) * COUNT_OF(inputs); i++) {
        struct sweep sweep;
        prepare_sweep((struct request){.text = {[OPTION_FN] = "swiglu",
                                                [OPTION_IMPL] = formulas[i % 3],
                                                [OPTION_IN] = i == 0 ? "ieee_e3m10" : "ieee_e5m5",
                                                [OPTION_FMT] = "fp16",
                                                [OPTION_COMPUTE] = "fp32",
                                                [OPTION_ORDER] = "value",
                                                [OPTION_DIST] = i % 3 == 2 ? "normal:1,100" : "normal:0,100"}},
                      &sweep);
        compare_around(&sweep, position_of(&sweep, inputs[i / 3]), 0);
        sweep_free(&sweep);
    }
}

/* A cast is odd, but not proportional among its subnormals or beyond its range. */
TEST(casts_in_a_definition_of_pairs)
{
    static const char *const definitions[] = {"e4m3(u)*x", "x*e5m2(u/3)", "fp16(x*u)", "rint(u)*x"};
    for (size_t i = 0; i < COUNT_OF(definitions); i++) {
        struct sweep sweep;
        prepare_sweep((struct request){.text = {[OPTION_DEF] = definitions[i],
                                                [OPTION_IMPL] = "u*x",
                                                [OPTION_IN] = "fp16",
                                                [OPTION_FMT] = "e4m3",
                                                [OPTION_COMPUTE] = "fp32",
                                                [OPTION_ORDER] = "value"}},
                      &sweep);
        compare_around(&sweep, position_of(&sweep, 6.5), 0);
        sweep_free(&sweep);
    }
}

/* Each formula cancels enough for the last bits of a double to show in the float, so that some brackets stay open. */
TEST(brackets_in_fp64)
{
    static const char *const formulas[] = {"(exp(x)-1-x)/(x*x)",
                                           "tanh(1e11*(exp(x)-expm1(x)-1))",
                                           "sin(1e9*exp(x))",
                                           "(1+erf(-5-x))*1e12",
                                           "log(1+x)/x-1",
                                           "1/(cosh(x)-1-x*x/2)",
                                           "max(tanh(x)-x,-1e-12)",
                                           "abs(sin(x)-x)+(exp(x)>1+x)",
                                           "sqrt(exp(x)-1-x)",
                                           "exp(1e9*(sinh(x)-x)).float()*x",
                                           "(exp(x)-1-x)^1.5-exp2(x)*0",
                                           "where(expm1(x)-x-x*x/2>0,sigmoid(x)-0.5,log(x-x))"};
    static const double inputs[] = {0, 1e-8, 3e-6, -2e-4, 0.7, 710, -745};
    for (size_t i = 0; i < COUNT_OF(formulas); i++) {
        struct sweep sweep;
        prepare_sweep((struct request){.text = {[OPTION_DEF] = "x",
                                                [OPTION_IMPL] = formulas[i],
                                                [OPTION_FMT] = "fp32",
                                                [OPTION_COMPUTE] = "fp64",
                                                [OPTION_ORDER] = "value"}},
                      &sweep);
        for (size_t k = 0; k < COUNT_OF(inputs); k++)
            compare_around(&sweep, position_of(&sweep, inputs[k]), 300);
        sweep_free(&sweep);
    }
}

/* Formulas that are homogeneous far enough from 1, with each term in turn too large to be absorbed. */
static char *random_power_formula(uint64_t *seed)
{
    char *term =
        random_word(seed, "x x*x x^3 abs(x) sqrt(x*x+4) tanh(x) expm1(x) x*sigmoid(x) x/(1+abs(x)) max(x,0)^2");
    char *factor = random_word(seed, "1 3 0.375 0.01 (1/3) 0.5 (-1.5) 0x1p-60"),
         *extra = random_word(seed, "0 0 0 1 x x*x");
    char *formula = string_printf("%s*%s+%s", term, factor, extra);
    free(term);
    free(factor);
    free(extra);
    return formula;
}

static void compare_at_random(uint64_t *seed, const char *formula, const char *in, double x, double far,
                              enum engine engine)
{
    char *format = random_format(seed, "fp32 fp32 fp32 tf32 bf16 fp16 e4m3");
    char *atol =
        random_below(seed, 4) ? NULL : string_printf("%g", fabs(x) * 1.2345e-8 * (double)random_below(seed, 3));
    struct sweep sweep;
    prepare_example(&(struct example){formula, random_below(seed, 6) ? formula : NULL, .format = format}, in, atol,
                    &sweep);
    sweep.run.reversals = random_below(seed, 5) == 0;
    /* MPFR takes milliseconds to give up on an input, as on sin(2^x) for a large x. */
    struct evaluator evaluator = {0};
    const struct exact_result r = reference_at(&evaluator, piece_cache_formula(sweep.specs->reference),
                                               (const double[INPUT_COUNT]){far}, &sweep.specs->format);
    evaluator_free(&evaluator);
    if (exact_status(r) != VALUE_UNKNOWN)
        compare_with_visit(&sweep, fmin(x, far), fmax(x, far), engine);
    sweep_free(&sweep);
    free(format);
    free(atol);
}

static double random_power(uint64_t *seed)
{
    const int reach = random_below(seed, 2) ? 30 : 120;
    return ldexp(random_below(seed, 2) ? 1 : -1, (int)random_below(seed, 2L * reach) - reach);
}

TEST(random_formulas_against_mpfr)
{
    uint64_t seed = 21;
    for (int i = 0; i < 60 * effort(); i++) {
        char *formula = i % 2 ? random_power_formula(&seed) : random_formula(&seed, 2, 1);
        const double x = random_power(&seed) * (1 + (double)random_below(&seed, 64) / 64);
        if (i % 6 == 1)
            compare_at_random(&seed, formula, SHORT_BINADES, x, 3 * x, ENGINE_MPFR);
        else
            compare_at_random(&seed, formula, "fp32", x, x * (1 + 0x1.2p-12), ENGINE_MPFR);
        free(formula);
    }
}

/* A whole segment of fp32 takes every way at once. */
TEST(whole_segments_against_a_visit)
{
    uint64_t seed = 22;
    for (int i = 0; i < 20 * effort(); i++) {
        char *formula =
            i % 3 ? random_power_formula(&seed)
                  : random_word(&seed, "x*sigmoid(x) sigmoid(x) tanh(x) x*(1+erf(x))/2 log1p(exp(x)) x*(x+3)/6");
        const double power = random_power(&seed), x = power * (1 + (double)random_below(&seed, 8) / 8);
        compare_at_random(&seed, formula, "fp32", x, x + power / 8, ENGINE_FAST);
        free(formula);
    }
}

/* y is x's last bit, so of these four steps two rise and two fall. The last spans two segments. */
TEST(reversals_where_r_barely_moves)
{
    static const struct {
        const char *definition;
        uint64_t count;
        double first;
    } cases[] = {{"1-1/x^3", 2, 0x1p24 - 3},
                 {"1+exp(-x)", 2, 0x1p24 - 4},
                 {"1", 0, 0},
                 {"1+(x-2*floor(x))*0x1p-90", 2, 0x1p24 - 4}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct sweep sweep;
        struct error error;
        prepare_example(&(struct example){cases[i].definition, "x-2*floor(x/2)", .format = "fp32"}, "fp32", NULL,
                        &sweep);
        sweep.run.reversals = true;
        assert_true(inputs_within(sweep.specs->inputs, 0x1p24 - 4, 0x1p24, &sweep.specs->span));
        struct segments segments = {0};
        assert_true(row_run(sweep.specs, &(struct row_detail){0}, &sweep.run, &segments, &error));
        segments_join(&segments, sweep.specs);
        struct reversals all = {0};
        for (size_t k = 0; k < segments.count; k++)
            reversals_merge(&all, &segments.items[k].tally.totals.reversals);
        assert_int_equal(all.count, cases[i].count);
        assert_identical(all.first[0], cases[i].first);
        segments_free(&segments);
        sweep_free(&sweep);
    }
}

/* Against MPFR at the local piece's ends, where what is dropped is largest. */
TEST(local_pieces_keep_their_bounds)
{
    uint64_t seed = 23;
    struct sweep sweep;
    prepare_sweep((struct request){.text = {[OPTION_FN] = "silu,gelu,hardswish,softplus", [OPTION_FMT] = "fp32"}},
                  &sweep);
    for (const struct row_spec *spec = sweep.specs; spec < sweep.specs + sweep.row_count; spec++) {
        struct fast_reference *reference =
            fast_reference_new(spec->reference, INPUT_X, &spec->format, &spec->format, lanes_best());
        struct evaluator evaluator = {0};
        for (int i = 0; i < 40 * effort(); i++) {
            const double lo =
                (float)ldexp((double)random_below(&seed, 2001) - 1000.5, (int)random_below(&seed, 30) - 35);
            const double hi = (float)(lo + ldexp(fabs(lo), -5 - (int)random_below(&seed, 8)));
            const struct piece *piece = fast_reference_plan(reference, lo, hi);
            if (!piece)
                continue;
            struct piece local = piece_localize(piece, (struct straight_line){0, 0}, lo, hi);
            if (i % 2)
                local_economise(&local, 1 + i % PIECE_TERMS);
            else
                local_shorten(&local, ldexp(fabs(local.coefficient[0]), -(i % 40)));
            for (int quarter = 0; quarter <= 4; quarter++) {
                const double x = (float)(lo + (hi - lo) * quarter / 4);
                const double value = local_value(&local, (x - local.centre) * local.inverse_step);
                const struct exact_result r = reference_at(&evaluator, piece_cache_formula(spec->reference),
                                                           (const double[INPUT_COUNT]){x}, &spec->format);
                if (!(fabs((value - r.value) - r.rest) <= local.bound + 0x1p-590))
                    fail_msg("%s on [%a, %a]: the figures differ by more than the bound", spec->function->name, lo, hi);
            }
        }
        evaluator_free(&evaluator);
        fast_reference_free(reference);
    }
    sweep_free(&sweep);
}

int main(int argc, char *argv[])
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(flat_runs),
                                       cmocka_unit_test(estimated_blocks),
                                       cmocka_unit_test(absorbed_terms),
                                       cmocka_unit_test(cancelled_terms),
                                       cmocka_unit_test(roots_of_squares),
                                       cmocka_unit_test(sines_of_large_operands),
                                       cmocka_unit_test(repeated_binades),
                                       cmocka_unit_test(mirrored_pairs),
                                       cmocka_unit_test(level_blocks_of_pairs),
                                       cmocka_unit_test(multiples_of_a_tiny_input),
                                       cmocka_unit_test(brackets_in_fp64),
                                       cmocka_unit_test(reversals_where_r_barely_moves),
                                       cmocka_unit_test(binades_of_a_factor),
                                       cmocka_unit_test(casts_in_a_definition_of_pairs),
                                       cmocka_unit_test(random_formulas_against_mpfr),
                                       cmocka_unit_test(whole_segments_against_a_visit),
                                       cmocka_unit_test(local_pieces_keep_their_bounds)};
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    mpfr_free_cache();
    return failures;
}
