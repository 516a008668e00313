/* The fast engine against the plain one, input by input and figure by figure; and each instruction set against the
 * others, byte by byte. */
#include "base/memory.h"
#include "support/check.h"
#include "support/engines.h"
#include "support/random_formula.h"

#include <stdlib.h>

/* They come first in the catalogue. */
static size_t one_input_functions(void)
{
    size_t count = 1;
    while (!catalog[count].gate)
        count++;
    return count;
}

/* Every binade gets a stretch of inputs: for one function in the usual run, and for all of them at length. */
TEST(stretches_in_every_binade_of_fp32)
{
    uint64_t seed = 5;
    for (size_t f = 0; f < one_input_functions(); f++) {
        struct sweep sweep;
        prepare_sweep((struct request){.text = {[OPTION_FN] = catalog[f].name, [OPTION_FMT] = "fp32"}}, &sweep);
        const uint64_t stride = effort() > 1 ? 1 : 20;
        for (uint64_t binade = f % stride; binade < 510; binade += stride)
            compare_around(&sweep, (binade << 23) + (random_below(&seed, 4) ? random_below(&seed, 1 << 23) : 0),
                           20 + 4 * effort());
        sweep_free(&sweep);
    }
}

TEST(roots_kinks_and_thresholds)
{
    static const struct {
        const char *function;
        double x;
    } places[] = {{"silu", -1.2784645},
                  {"gelu", -0.7517915},
                  {"gelu_tanh", -0.7524614},
                  {"quick_gelu", -0.7511543},
                  {"mish", -1.1924312},
                  {"starrelu", M_SQRT1_2},
                  {"hardswish", -1.5},
                  {"hardswish", -3},
                  {"hardswish", 3},
                  {"hardsigmoid", 0.3},
                  {"relu6", 6},
                  {"softplus", 20},
                  {"squareplus", 1},
                  {"mish", -1},
                  {"all", 0},
                  {"silu", 0x1p-126},
                  {"silu", -88.72284},
                  {"sigmoid", 16.635532},
                  {"sigmoid", -103.97208},
                  {"tanh", 9.010913},
                  {"gelu", -5.542594},
                  {"gelu", -14.356},
                  {"sqrelu", 0x1p64},
                  {"sqrelu", 0x1p-75},
                  {"selu", 3.2386e38},
                  {"hardswish", 5.671372e37},
                  {"mish", 1e-30},
                  {"leaky_relu", -100}};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        struct sweep sweep;
        prepare_sweep(
            (struct request){
                .text =
                    {[OPTION_FN] = places[i].function, [OPTION_FMT] = "fp32,fp32:rtz", [OPTION_COMPUTE] = "native"}},
            &sweep);
        compare_around(&sweep, position_of(&sweep, places[i].x), (uint64_t)150 * effort());
        sweep_free(&sweep);
    }
}

static const char all_formats[] =
    "fp32 fp32 fp32 tf32 bf16 bf16 fp16 fp16 e5m2 e4m3 e4m3fnuz e5m2fnuz e3m2 e2m3 e2m1 ieee_e6m17";

static void compare_at_random(uint64_t *seed, struct request request, const char *input_formats, uint64_t reach)
{
    char *format = random_format(seed, all_formats), *in = random_word(seed, input_formats);
    char *compute =
        random_below(seed, 3) ? random_word(seed, "native native fp32 eager exact") : random_format(seed, all_formats);
    char *order = random_word(seed, request.text[OPTION_FN] && strstr(request.text[OPTION_FN], "glu")
                                        ? "value grad grad2 grad_up"
                                        : "value value grad grad grad2");
    request.text[OPTION_FMT] = format;
    request.text[OPTION_IN] = in;
    request.text[OPTION_COMPUTE] = compute;
    request.text[OPTION_ORDER] = order;
    request.text[OPTION_ATOL] = random_below(seed, 4) ? NULL : "1.23456e-6";
    struct sweep sweep;
    prepare_sweep(request, &sweep);
    const double moderate = ldexp((double)random_below(seed, 2001) - 1000, (int)random_below(seed, 10) - 12);
    compare_around(
        &sweep, random_below(seed, 2) ? position_of(&sweep, moderate) : random_below(seed, sweep.specs->inputs->count),
        reach);
    sweep_free(&sweep);
    free(format);
    free(in);
    free(compute);
    free(order);
}

TEST(the_catalogue_in_random_formats_and_arithmetics)
{
    uint64_t seed = 6;
    for (int i = 0; i < 200 * effort(); i++)
        compare_at_random(
            &seed,
            (struct request){
                .text =
                    {[OPTION_FN] = catalog[i % one_input_functions()].name, [OPTION_IMPL] = i % 3 ? "common" : "all"}},
            "fp32 fp32 fp32 bf16 fp16 e4m3fnuz", 90);
}

TEST(random_formulas)
{
    uint64_t seed = 7;
    for (int i = 0; i < 400 * effort(); i++) {
        char *formula = random_formula(&seed, 1 + i % 4, 1);
        /* The deepest ones test the emulation alone, against a definition that is quick to decide. */
        compare_at_random(
            &seed, (struct request){.text = {[OPTION_DEF] = i % 4 >= 2 ? "x" : formula, [OPTION_IMPL] = formula}},
            "fp32 fp32 fp32 bf16 fp16 e4m3", 40);
        free(formula);
    }
}

TEST(random_typed_formulas)
{
    uint64_t seed = 14;
    for (int i = 0; i < 120 * effort(); i++) {
        char *formula = random_typed_formula(&seed, 1 + i % 3, 1);
        compare_at_random(
            &seed,
            (struct request){
                .text = {[OPTION_DEF] = "x", [OPTION_IMPL] = formula, [OPTION_APPROX] = i % 2 ? "worst" : NULL}},
            "fp32 fp32 bf16 fp16", 20);
        free(formula);
    }
}

TEST(formulas_that_cancel)
{
    uint64_t seed = 13;
    for (int i = 0; i < 60 * effort(); i++) {
        char *formula = random_cancelling_formula(&seed, 1 + i % 2);
        compare_at_random(&seed, (struct request){.text = {[OPTION_DEF] = formula}}, "fp32", 20);
        free(formula);
    }
}

TEST(pairs_and_triples)
{
    uint64_t seed = 8;
    for (int i = 0; i < 60 * effort(); i++) {
        char *name = random_word(&seed, "glu reglu geglu swiglu"), *formula = random_formula(&seed, 2, 2);
        char *definition = string_printf(i % 2 ? "%s+u*x" : "x*sigmoid(x)*u*0.3+0*%.0su", formula);
        compare_at_random(&seed, (struct request){.text = {[OPTION_FN] = name}},
                          "e4m3 e5m2 ieee_e8m2 ieee_e4m6 e4m3fnuz", 1);
        compare_at_random(&seed, (struct request){.text = {[OPTION_DEF] = definition}}, "e4m3 e2m3 ieee_e3m5", 0);
        if (i % 4 == 0)
            compare_at_random(&seed, (struct request){.text = {[OPTION_FN] = "dconv:w0=0.3:w2=-0.75"}}, "e2m1 e3m2", 0);
        free(name);
        free(formula);
        free(definition);
    }
}

TEST(products_of_a_function_of_each_input)
{
    static const char factors[] =
        "sigmoid(@) tanh(@) @*sigmoid(@) (@+1) (clamp(@,-7,7)+1) @/3 erf(@) exp(-@^2) max(@,0)^2 @ "
        "e4m3(@) e2m1(@) bf16(@/3) e5m2(@)/3 rint(@) floor(@) trunc(@) roundf(@)";
    uint64_t seed = 11;
    for (int i = 0; i < 60 * effort(); i++) {
        char *f = random_word(&seed, factors), *g = random_word(&seed, factors);
        for (char *c = f; (c = strchr(c, '@'));)
            *c = 'x';
        for (char *c = g; (c = strchr(c, '@'));)
            *c = 'u';
        char *definition = string_printf("(%s)*(%s)", f, g);
        compare_at_random(&seed, (struct request){.text = {[OPTION_DEF] = definition}}, "e4m3 e5m2 ieee_e8m1 e4m3fnuz",
                          1);
        /* These inputs are many enough for the shortcuts of pairs. */
        if (i % 2)
            compare_at_random(&seed, (struct request){.text = {[OPTION_DEF] = definition}}, "ieee_e5m5 ieee_e5m6", 0);
        free(f);
        free(g);
        free(definition);
    }
}

int main(int argc, char *argv[])
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(stretches_in_every_binade_of_fp32),
                                       cmocka_unit_test(roots_kinks_and_thresholds),
                                       cmocka_unit_test(the_catalogue_in_random_formats_and_arithmetics),
                                       cmocka_unit_test(random_formulas),
                                       cmocka_unit_test(random_typed_formulas),
                                       cmocka_unit_test(formulas_that_cancel),
                                       cmocka_unit_test(pairs_and_triples),
                                       cmocka_unit_test(products_of_a_function_of_each_input)};
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    mpfr_free_cache();
    return failures;
}
