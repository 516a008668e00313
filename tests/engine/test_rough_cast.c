/* Estimated activations give the counts that correctly rounded ones do, and sums within the stated bounds. */
#include "support/check.h"
#include "support/random_formula.h"
#include "support/subject.h"

#include "tensor/cast/rough.h"
#include "tensor/cast/rough_table.h"

#include <stdlib.h>

struct trial {
    struct subject subject;
    struct storage_list storages;
    struct quantizer quantizer;
    struct quantizer_state state;
    struct rough_plan plan;
    struct rough_caster *caster;
    float multiplier, amax, x[CAST_BATCH], weights[CAST_BATCH];
    uint64_t seed;
};

static struct trial *weighted_trial_new(const char *definition, const char *format, const char *recipe,
                                        float weight_limit)
{
    struct trial *const trial = allocate(1, sizeof *trial);
    struct error error;
    trial->subject = subject_new(definition, lanes_best());
    assert_true(storage_list_parse(&(struct storage_request){format, recipe, NULL, false}, &trial->storages, &error));
    const struct storage *const storage = trial->storages.items;
    trial->quantizer = (struct quantizer){storage, cast_loops_best(), .format = cast_format_for(storage)};
    trial->multiplier = storage->recipe.multiplier;
    trial->plan = (struct rough_plan){&trial->quantizer, 1, 0, weight_limit};
    trial->caster = rough_caster_new(&trial->plan, &trial->state, trial->subject.activator);
    trial->seed = 3;
    return trial;
}

static struct trial *trial_new(const char *definition, const char *format, const char *recipe)
{
    return weighted_trial_new(definition, format, recipe, 0);
}

static void trial_free(struct trial *trial)
{
    rough_caster_free(trial->caster);
    free(trial->storages.items);
    subject_free(&trial->subject);
    free(trial);
}

static float draw_between(struct trial *trial, double lo, double hi)
{
    return (float)(lo + (hi - lo) * (double)random_below(&trial->seed, 1 << 30) * 0x1p-30);
}

static void draw_batch(struct trial *trial, double lo, double hi)
{
    for (size_t i = 0; i < CAST_BATCH; i++)
        trial->x[i] = draw_between(trial, lo, hi);
}

static void expect_near(const char *name, double got, double want, double tolerance)
{
    if (!(fabs(got - want) <= tolerance))
        fail_msg("%s: the figures differ: got %.17g, want %.17g", name, got, want);
}

/* Returns whether estimates settled the batch. */
static bool compare(struct trial *trial)
{
    static struct chunk_buffers buffers = {.loaded = {0, CAST_BATCH}};
    const struct tensor tensor = tensor_of(trial->x, CAST_BATCH);
    struct moments rough = {0};
    struct cast_sums got = {{0}}, want = {{0}};
    const struct weighted_inputs inputs = {trial->x, trial->plan.weight_limit > 0 ? trial->weights : NULL};
    if (!rough_cast(trial->caster, inputs, &rough, &got))
        return false;
    activator_run(trial->subject.activator, &tensor, 0, CAST_BATCH, buffers.values);
    for (size_t i = 0; i < CAST_BATCH; i++)
        buffers.values[i] *= weight_at(inputs, i);
    const struct moments exact = trial->quantizer.loops->moments(buffers.values, CAST_BATCH);
    quantizer_cast(&trial->quantizer, &trial->state, &buffers, buffers.loaded, &want);
    trial->amax = fmaxf(trial->amax, (float)fmax(exact.highest, -exact.lowest));
    expect_near("amax", rough.highest, trial->amax, 0);
    expect_near("finite", (double)rough.finite, (double)exact.finite, 0);
    expect_near("nonzeros", (double)rough.nonzeros, (double)exact.nonzeros, 0);
    for (enum cast_sum count = SUM_SATURATED; count <= SUM_BROKEN; count++)
        expect_near("a count", got.of[count], want.of[count], 0);
    if (!exact.nonzeros)
        return true;
    const double error = sqrt(want.of[SUM_SQUARED_ERROR] / exact.squares), lost = want.of[SUM_LOST_MASS] / exact.mass;
    expect_near("relative error", sqrt(got.of[SUM_SQUARED_ERROR] / rough.squares), error, 1e-4 * error);
    expect_near("lost mass", got.of[SUM_LOST_MASS] / rough.mass, lost, 1e-4 * lost);
    expect_near("bias", got.of[SUM_EXCESS] / got.of[SUM_MASS], want.of[SUM_EXCESS] / want.of[SUM_MASS], 5e-5);
    return true;
}

static const char gelu[] = "x*erfc(-x/sqrt(2))/2";
/* The last turns too fast for most of its cells. */
static const char *const definitions[] = {
    gelu, "max(x,0)^2", "sigmoid(x)*(1+x*(1-sigmoid(x)))", "-exp(-x*x)", "where(x>0.3,log(x),-1)", "3*sin(9*x)"};

TEST(most_ordinary_batches_are_settled)
{
    static const char *const storages[][2] = {
        {"e4m3", "static:1.7"}, {"e5m2", "static:200"}, {"e2m1", "static:0.02"}, {"e3m2", "static:0.1"}};
    for (size_t i = 0; i < (COUNT_OF(definitions) - 1) * COUNT_OF(storages); i++) {
        const char *const *const storage = storages[i % COUNT_OF(storages)];
        struct trial *const trial = trial_new(definitions[i / COUNT_OF(storages)], storage[0], storage[1]);
        assert_true(rough_suits(&trial->plan));
        int settled = 0;
        for (int round = 0; round < 40 * effort(); round++) {
            draw_batch(trial, -1 - round % 16, 1 + round % 16);
            for (size_t k = 0; k < 100; k++)
                trial->x[k] = k % 2 ? 0.0F : -0.0F;
            trial->x[100] = round % 2 ? 1e-44F : -1e-39F;
            settled += compare(trial);
        }
        if (settled < 20 * effort())
            fail_msg("%s in %s: only %d were settled", definitions[i / COUNT_OF(storages)], storage[0], settled);
        trial_free(trial);
    }
}

TEST(cells_keep_their_bounds)
{
    for (size_t i = 0; i < COUNT_OF(definitions); i++) {
        struct trial *const trial = trial_new(definitions[i], "e4m3", i % 2 ? "static:1.7" : "static:2^30");
        const struct cast_format *const format = &trial->quantizer.format;
        struct rough_table *const table =
            rough_table_new(trial->subject.activator, format, trial->multiplier, FLT_TRUE_MIN);
        for (int round = 0; round < 40 * effort(); round++) {
            float sizes[CAST_BATCH];
            draw_batch(trial, -17, 17);
            for (size_t k = 0; k < CAST_BATCH; k++)
                rough_table_meet(table, trial->x[k] = ldexpf(trial->x[k], k % 8 ? 0 : -(int)k / 7));
            trial->quantizer.loops->estimate_sizes(table->cells, trial->x, sizes);
            for (size_t k = 0; k < CAST_BATCH; k++) {
                const double want =
                    fabs(activator_at(trial->subject.activator, trial->x[k]) * (double)table->multiplier);
                const double accuracy = ROUGH_ACCURACY * (want < format->least / 4 ? 1 : format->relative_spacing);
                if (sizes[k] > 0 || identical(sizes[k], -0.0)) {
                    expect_near("zero", sizes[k] == 0, want == 0, 0);
                    expect_near("size", sizes[k], want, accuracy * want + table->negligible);
                }
            }
        }
        free(table);
        trial_free(trial);
    }
}

/* The least float from `lo` on whose scaled result is above `size`, for a function whose magnitude rises there. */
static float crossing(struct trial *trial, double size, float lo, float hi)
{
    while (nextafterf(lo, hi) < hi) {
        const float middle = (lo + hi) / 2;
        *(fabsf(activator_at(trial->subject.activator, middle) * trial->multiplier) > size ? &hi : &lo) = middle;
    }
    return hi;
}

TEST(neighbours_of_a_boundary_fall_on_their_own_sides)
{
    struct trial *const trial = trial_new(gelu, "e4m3", "static:27.3");
    for (int tie = 0; tie < 200; tie++) {
        const double size = tie < 8 ? (tie + 0.5) * 0x1p-9 : ldexp(8.5 + tie % 8, tie / 8 % 15 - 10);
        float x =
            tie == 199 ? crossing(trial, 0, -20, -1) : crossing(trial, size, tie < 8 ? -20 : 0, tie < 8 ? -1 : 17);
        draw_batch(trial, -5, 5);
        for (size_t k = 0; k < 20; k++)
            x = nextafterf(x, -INFINITY);
        for (size_t k = 0; k < 40; k++, x = nextafterf(x, INFINITY))
            trial->x[k] = x;
        assert_true(compare(trial));
    }
    trial_free(trial);
}

TEST(weights_of_any_size_give_the_right_counts)
{
    static const float odd[] = {0, -0.0F, 1e-45F, -1e-30F, 0x1p-27F, 8, -9, 1e6F};
    static const float inputs[] = {0, 1e-44F, -14.2F, -13, -11, -9, -7.7F, -6.9F, -30};
    struct trial *trial = weighted_trial_new(gelu, "e4m3", "static:9.1", 8);
    for (int round = 0; round < 20 * effort(); round++) {
        draw_batch(trial, -6, 6);
        for (size_t i = 0; i < CAST_BATCH; i++)
            trial->weights[i] = i % 5 ? draw_between(trial, -4, 4) : 0;
        for (size_t i = 0; i < COUNT_OF(odd) * COUNT_OF(inputs); i++) {
            trial->x[i] = inputs[i % COUNT_OF(inputs)];
            trial->weights[i] = odd[i / COUNT_OF(inputs)];
        }
        assert_true(compare(trial));
    }
    for (size_t i = 0; i < 2; i++) { /* a zero times these */
        trial->weights[0] = i ? NAN : INFINITY;
        assert_false(compare(trial));
    }
    trial_free(trial);

    /* The product overflows fp32, although it would fit after scaling. */
    trial = weighted_trial_new("1e30*x", "e4m3", "static:2^-125", 0x1p30F);
    draw_batch(trial, 1, 2);
    for (size_t i = 0; i < CAST_BATCH; i++)
        trial->weights[i] = 1e7F;
    assert_true(compare(trial));
    for (size_t i = 0; i < CAST_BATCH; i++)
        trial->weights[i] = 1e9F;
    assert_false(compare(trial));
    trial_free(trial);
}

TEST(the_largest_result_is_exact)
{
    struct trial *const trial = trial_new(gelu, "e4m3", "static:27.3");
    draw_batch(trial, -1, 1);
    trial->x[9] = 1.2345F;
    for (int round = 0; round < 100; round++, trial->x[9] = nextafterf(trial->x[9], 2))
        assert_true(compare(trial));
    trial_free(trial);
}

TEST(what_estimates_cannot_tell_is_left_alone)
{
    static const float odd[] = {NAN, INFINITY, -INFINITY, 465, 1e30F, -9};
    struct trial *trial = trial_new("where(x>-8,x,log(x))", "e4m3", "static:1");
    for (size_t i = 0; i < COUNT_OF(odd); i++) {
        draw_batch(trial, -5, 400);
        assert_true(compare(trial));
        trial->x[777] = odd[i];
        assert_false(compare(trial));
    }
    trial_free(trial);

    /* The format holds these almost exactly, and in the next batch all that is lost is negligible. */
    trial = trial_new("x/3", "e4m3", "static:3");
    for (size_t i = 0; i < CAST_BATCH; i++)
        trial->x[i] = (float)(1 + i % 15);
    assert_false(compare(trial));
    draw_batch(trial, 1, 400);
    trial->x[5] = 1e-20F;
    assert_false(compare(trial));
    trial_free(trial);
}

TEST(only_coarse_formats_to_nearest_under_one_scale_suit_it)
{
    static const char *const storages[][2] = {{"fp16", "tensor"},     {"e4m3:rtz", "tensor"}, {"e4m3:sr", "tensor"},
                                              {"e4m3:ftz", "tensor"}, {"e4m3", "row"},        {"e4m3", "none"},
                                              {"ieee_e7m2", "tensor"}};
    for (size_t i = 0; i < COUNT_OF(storages); i++) {
        struct trial *const trial = trial_new(gelu, storages[i][0], storages[i][1]);
        assert_false(rough_suits(&trial->plan));
        trial_free(trial);
    }
}

int main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {cmocka_unit_test(most_ordinary_batches_are_settled),
                                       cmocka_unit_test(cells_keep_their_bounds),
                                       cmocka_unit_test(neighbours_of_a_boundary_fall_on_their_own_sides),
                                       cmocka_unit_test(weights_of_any_size_give_the_right_counts),
                                       cmocka_unit_test(the_largest_result_is_exact),
                                       cmocka_unit_test(what_estimates_cannot_tell_is_left_alone),
                                       cmocka_unit_test(only_coarse_formats_to_nearest_under_one_scale_suit_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
