/* The fast engine against the plain one, input by input and figure by figure; and each instruction set against the
 * others, byte by byte. */
#include "analysis/sweep/conclude.h"
#include "analysis/sweep/sweep.h"
#include "base/memory.h"
#include "output/sweep/json.h"
#include "support/check.h"
#include "support/random_formula.h"

#include <stdlib.h>

struct result {
    double x, y;
    struct classification classified;
};

struct results {
    const struct format *format;
    struct result *items;
    size_t count;
};

static char command[4096];

static bool collect(void *context, const struct block *block)
{
    struct results *results = context;
    for (size_t i = 0; i < block->n; i++)
        APPEND(results->items, results->count,
               (struct result){block->x[i], block->y[i], classify_lane(results->format, block, i)});
    return true;
}

static bool near(double a, double b, double tolerance)
{
    return identical(a, b) || fabs(a - b) <= tolerance * fabs(b) + 5e-7;
}

/* Returns false if only the fast engine decided some input, which it may for a user's formula. */
static bool compare_inputs(struct sweep *sweep, const struct row_spec *spec)
{
    struct results by[2] = {{.format = &spec->format}, {.format = &spec->format}};
    struct error error;
    for (enum engine engine = ENGINE_FAST; engine <= ENGINE_MPFR; engine++) {
        sweep->run.engine = engine;
        assert_true(row_visit(spec, &sweep->run, collect, &by[engine], &error));
    }
    bool decided = true;
    for (size_t i = 0; i < by[0].count; i++) {
        const struct result *fast = &by[ENGINE_FAST].items[i], *plain = &by[ENGINE_MPFR].items[i];
        if (!spec->function->activation && plain->classified.classes == 1U << CLASS_UNDECIDED &&
            fast->classified.classes != plain->classified.classes)
            decided = false;
        else if (!identical(fast->y, plain->y) || !same_value(fast->classified.correct, plain->classified.correct) ||
                 fast->classified.classes != plain->classified.classes ||
                 !near(fast->classified.ulps, plain->classified.ulps, 5e-7))
            fail_msg("%s\nat %a: y %a and %a, correct %a and %a, classes %x and %x, %.9g and %.9g ULP", command,
                     fast->x, fast->y, plain->y, fast->classified.correct, plain->classified.correct,
                     fast->classified.classes, plain->classified.classes, fast->classified.ulps,
                     plain->classified.ulps);
    }
    free(by[0].items);
    free(by[1].items);
    return decided;
}

static struct row run_with(const struct sweep *sweep, const struct row_spec *spec, enum engine engine,
                           const struct lanes *lanes)
{
    const struct row_detail totals_only = {0};
    struct run_options options = sweep->run;
    options.engine = engine;
    options.lanes = lanes;
    struct segments segments = {0};
    struct error error;
    assert_true(row_run(spec, &totals_only, &options, &segments, &error));
    return row_fold(spec, &totals_only, &segments);
}

static void compare_figures(const struct tally *fast, const struct tally *plain)
{
    const struct totals *a = &fast->totals, *b = &plain->totals;
    bool same = a->inputs == b->inputs && a->misrounded == b->misrounded && a->measured.count == b->measured.count &&
                memcmp(a->became, b->became, sizeof a->became) == 0 &&
                near(totals_max_ulp(a), totals_max_ulp(b), 5e-7) &&
                near(totals_mean_ulp(a), totals_mean_ulp(b), 5e-7) &&
                near(totals_weighted_ulp(a), totals_weighted_ulp(b), 5e-4);
    for (int c = 0; same && c < CLASS_COUNT; c++) {
        same = a->classes[c].count == b->classes[c].count && a->unexcused[c].count == b->unexcused[c].count &&
               fast->runs[c].count == plain->runs[c].count;
        for (size_t i = 0; same && i < fast->runs[c].kept; i++)
            same = memcmp(&fast->runs[c].spans[i], &plain->runs[c].spans[i], sizeof(struct span)) == 0;
    }
    if (!same)
        fail_msg("%s\nthe engines' figures differ", command);
}

static void compare_row(struct sweep *sweep, const struct row_spec *spec)
{
    const bool decided = spec->input_count > 1 || compare_inputs(sweep, spec);
    struct row plain = run_with(sweep, spec, ENGINE_MPFR, lanes_at(0));
    json_t *first = NULL;
    for (size_t k = 0; lanes_at(k); k++) {
        struct row fast = run_with(sweep, spec, ENGINE_FAST, lanes_at(k));
        json_t *json = row_json(sweep, &fast);
        if (decided && (spec->function->activation || !plain.tally.totals.classes[CLASS_UNDECIDED].count))
            compare_figures(&fast.tally, &plain.tally);
        if (first && !json_equal(first, json))
            fail_msg("%s\n%s differs from %s", command, lanes_at(k)->name, lanes_at(0)->name);
        json_decref(first);
        first = json;
        row_free(&fast);
    }
    json_decref(first);
    row_free(&plain);
}

static void prepare(struct request request, struct sweep *sweep)
{
    struct error error;
    request.text[SETTING_THREADS] = "1";
    if (!sweep_prepare(&request, sweep, &error))
        fail_msg("%s", error.message);
}

/* Compares every spec on the inputs within `reach` of a position. */
static void compare_window(struct sweep *sweep, uint64_t centre, uint64_t reach)
{
    for (struct row_spec *spec = sweep->specs; spec < sweep->specs + sweep->row_count; spec++) {
        spec->span =
            (struct span){centre > reach ? centre - reach : 0, size_min(centre + reach, spec->inputs->count - 1)};
        struct text text = {0};
        for (int i = 0; i < SETTING_COUNT; i++)
            if (sweep->request.text[i])
                text_printf(&text, " --%s '%s'", setting_names[i], sweep->request.text[i]);
        snprintf(command, sizeof command, "actprec%s --range %a:%a (%s %s)", text_string(&text),
                 row_x(spec, spec->span.first), row_x(spec, spec->span.last),
                 spec->function->activation ? spec->function->name : "", order_names[spec->order]);
        text_free(&text);
        compare_row(sweep, spec);
    }
}

static uint64_t position_of(const struct sweep *sweep, double x)
{
    return size_min(inputs_below(sweep->specs->inputs, x), sweep->specs->inputs->count - 1);
}

/* They come first in the catalogue. */
static size_t one_input_functions(void)
{
    size_t count = 1;
    while (!catalog[count].gate)
        count++;
    return count;
}

/* Every binade gets a window: for one function in the usual run, and for all of them at length. */
TEST(windows_in_every_binade_of_fp32)
{
    uint64_t seed = 5;
    for (size_t f = 0; f < one_input_functions(); f++) {
        struct sweep sweep;
        prepare((struct request){.text = {[SETTING_FN] = catalog[f].name, [SETTING_FMT] = "fp32"}}, &sweep);
        const uint64_t stride = effort() > 1 ? 1 : 20;
        for (uint64_t binade = f % stride; binade < 510; binade += stride)
            compare_window(&sweep, (binade << 23) + (random_below(&seed, 4) ? random_below(&seed, 1 << 23) : 0),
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
        prepare(
            (struct request){
                .text =
                    {[SETTING_FN] = places[i].function, [SETTING_FMT] = "fp32,fp32:rtz", [SETTING_COMPUTE] = "native"}},
            &sweep);
        compare_window(&sweep, position_of(&sweep, places[i].x), (uint64_t)150 * effort());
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
    char *order = random_word(seed, request.text[SETTING_FN] && strstr(request.text[SETTING_FN], "glu")
                                        ? "value grad grad2 grad_up"
                                        : "value value grad grad grad2");
    request.text[SETTING_FMT] = format;
    request.text[SETTING_IN] = in;
    request.text[SETTING_COMPUTE] = compute;
    request.text[SETTING_ORDER] = order;
    request.text[SETTING_ATOL] = random_below(seed, 4) ? NULL : "1.23456e-6";
    struct sweep sweep;
    prepare(request, &sweep);
    const double moderate = ldexp((double)random_below(seed, 2001) - 1000, (int)random_below(seed, 10) - 12);
    compare_window(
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
        compare_at_random(&seed,
                          (struct request){.text = {[SETTING_FN] = catalog[i % one_input_functions()].name,
                                                    [SETTING_IMPL] = i % 3 ? "common" : "all"}},
                          "fp32 fp32 fp32 bf16 fp16 e4m3fnuz", 90);
}

TEST(random_formulas)
{
    uint64_t seed = 7;
    for (int i = 0; i < 400 * effort(); i++) {
        char *formula = random_formula(&seed, 1 + i % 4, 1);
        /* The deepest ones test the emulation alone, against a definition that is quick to decide. */
        compare_at_random(
            &seed, (struct request){.text = {[SETTING_DEF] = i % 4 >= 2 ? "x" : formula, [SETTING_IMPL] = formula}},
            "fp32 fp32 fp32 bf16 fp16 e4m3", 40);
        free(formula);
    }
}

TEST(formulas_that_cancel)
{
    uint64_t seed = 13;
    for (int i = 0; i < 60 * effort(); i++) {
        char *formula = random_cancelling_formula(&seed, 1 + i % 2);
        compare_at_random(&seed, (struct request){.text = {[SETTING_DEF] = formula}}, "fp32", 20);
        free(formula);
    }
}

TEST(pairs_and_triples)
{
    uint64_t seed = 8;
    for (int i = 0; i < 60 * effort(); i++) {
        char *name = random_word(&seed, "glu reglu geglu swiglu"), *formula = random_formula(&seed, 2, 2);
        char *definition = string_printf(i % 2 ? "%s+u*x" : "x*sigmoid(x)*u*0.3+0*%.0su", formula);
        compare_at_random(&seed, (struct request){.text = {[SETTING_FN] = name}},
                          "e4m3 e5m2 ieee_e8m2 ieee_e4m6 e4m3fnuz", 1);
        compare_at_random(&seed, (struct request){.text = {[SETTING_DEF] = definition}}, "e4m3 e2m3 ieee_e3m5", 0);
        if (i % 4 == 0)
            compare_at_random(&seed, (struct request){.text = {[SETTING_FN] = "dconv:w0=0.3:w2=-0.75"}}, "e2m1 e3m2",
                              0);
        free(name);
        free(formula);
        free(definition);
    }
}

TEST(products_of_a_function_of_each_input)
{
    static const char factors[] =
        "sigmoid(@) tanh(@) @*sigmoid(@) (@+1) (clamp(@,-7,7)+1) @/3 erf(@) exp(-@^2) max(@,0)^2 @";
    uint64_t seed = 11;
    for (int i = 0; i < 60 * effort(); i++) {
        char *f = random_word(&seed, factors), *g = random_word(&seed, factors);
        for (char *c = f; (c = strchr(c, '@'));)
            *c = 'x';
        for (char *c = g; (c = strchr(c, '@'));)
            *c = 'u';
        char *definition = string_printf("(%s)*(%s)", f, g);
        compare_at_random(&seed, (struct request){.text = {[SETTING_DEF] = definition}}, "e4m3 e5m2 ieee_e8m1 e4m3fnuz",
                          1);
        free(f);
        free(g);
        free(definition);
    }
}

static bool add_errors(void *context, const struct block *block)
{
    struct row *row = context;
    for (size_t i = 0; i < block->n; i++) {
        const struct classification classified = classify_lane(&row->spec->format, block, i);
        row->tally.totals.ulp_sum += classified.ulps;
        row->tally.totals.misrounded += classified.misrounded;
        row->tally.totals.worst.error = fmax(row->tally.totals.worst.error, classified.ulps);
    }
    return true;
}

/* Closed forms need whole segments, too many inputs for MPFR; so these are checked against visiting every input. */
TEST(closed_forms_match_a_visit_to_every_input)
{
    static const char *const ranges[] = {"0x1p-27:0x1.2p-27", "-0x1.2p-29:-0x1p-29", "0x1.ep-33:0x1p-32",
                                         "0x1p-14:0x1.2p-14", "48:52"};
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        struct sweep sweep;
        struct error error;
        prepare((struct request){.text = {[SETTING_FN] = effort() > 1 ? "all" : "silu,tanh",
                                          [SETTING_FMT] = i % 2 ? "fp32" : "fp32:rtz",
                                          [SETTING_COMPUTE] = "fp32",
                                          [SETTING_RANGE] = ranges[i]}},
                &sweep);
        for (struct row *row = sweep.rows; row < sweep.rows + sweep.row_count; row++) {
            struct row visited = {.spec = row->spec};
            assert_true(row_visit(row->spec, &sweep.run, add_errors, &visited, &error) &&
                        sweep_run_row(&sweep, (size_t)(row - sweep.rows), &error));
            assert_int_equal(row->tally.totals.misrounded, visited.tally.totals.misrounded);
            assert_true(near(totals_max_ulp(&row->tally.totals), visited.tally.totals.worst.error, 1e-7));
            assert_true(near(totals_mean_ulp(&row->tally.totals),
                             visited.tally.totals.ulp_sum / span_length(row->spec->span), 1e-7));
        }
        sweep_free(&sweep);
    }
}

int main(int argc, char *argv[])
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(windows_in_every_binade_of_fp32),
                                       cmocka_unit_test(roots_kinks_and_thresholds),
                                       cmocka_unit_test(the_catalogue_in_random_formats_and_arithmetics),
                                       cmocka_unit_test(random_formulas),
                                       cmocka_unit_test(formulas_that_cancel),
                                       cmocka_unit_test(pairs_and_triples),
                                       cmocka_unit_test(products_of_a_function_of_each_input),
                                       cmocka_unit_test(closed_forms_match_a_visit_to_every_input)};
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    mpfr_free_cache();
    return failures;
}
