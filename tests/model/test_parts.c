/* The parts of the proof against plain loops and known answers, at sizes that cross their panels. */
#include "support/check.h"

#include "base/memory.h"
#include "model/bounds/blas.h"
#include "model/bounds/eigenvalue.h"
#include "model/bounds/sums.h"
#include "numerics/catalog/function.h"
#include "numerics/exact/evaluate.h"

#include <stdlib.h>

static uint64_t seed = 15;

static double uniform(void)
{
    return (double)random_below(&seed, 1 << 30) * 0x1p-29 - 1;
}

static struct matrix random_unit_rows(size_t rows, size_t columns)
{
    const struct matrix matrix = matrix_new(rows, columns);
    for (size_t i = 0; i < rows * columns; i++)
        matrix.values[i] = uniform();
    for (size_t i = 0; i < rows; i++)
        normalise(matrix_row(matrix, i), columns);
    return matrix;
}

static double exact_value(struct evaluator *evaluator, const struct formula *formula, double x)
{
    evaluator_reset(evaluator, 256);
    const struct node_state *const state = evaluate(evaluator, formula, &(struct place){.value = {x}});
    assert_int_equal(state->status, VALUE_KNOWN);
    return mpfr_get_d(enclosure_range(&evaluator->domain, state->value)->lo.value, MPFR_RNDN);
}

TEST(every_activation_lies_in_its_band)
{
    struct function_list all;
    struct evaluator evaluator = {0};
    struct error error;
    assert_true(function_list_parse("all", &all, &error));
    for (const struct function *function = all.items; function < all.items + all.count; function++) {
        const struct formula formula = function_exact(function, ORDER_VALUE);
        struct activation_band band = {0};
        if (!band_cover(&band, &formula, 2, 2, &error))
            fail_msg("%s: %s", function->name, error.message);
        for (const struct band_segment *segment = band.segments; segment < band.segments + band.count; segment++) {
            assert_true(segment->start == (segment == band.segments ? -band.reach : segment[-1].end));
            const double points[] = {segment->start, segment->end,
                                     segment->centre + uniform() * (segment->end - segment->centre)};
            const double x = points[random_below(&seed, 3)], f = exact_value(&evaluator, &formula, x);
            if (!(fabs(f - segment_value(segment, x)) <= segment->error))
                fail_msg("%s(%a) is %a, outside %a +- %a", function->name, x, f, segment_value(segment, x),
                         segment->error);
        }
        band_free(&band);
        expr_free(formula.expr);
    }
    evaluator_free(&evaluator);
    function_list_free(&all);
}

static struct matrix32 random_float_rows(size_t rows, size_t columns)
{
    const struct matrix exact = random_unit_rows(rows, columns);
    const struct matrix32 rounded = matrix32_new(rows, columns);
    for (size_t i = 0; i < rows * columns; i++)
        rounded.values[i] = (float)(exact.values[i] * (1 - 0x1p-23));
    free(exact.values);
    return rounded;
}

TEST(sums_by_panels_match_plain_loops)
{
    enum { WIDTH = 131, UNITS = 530 };
    const struct feed_forward block = {.width = WIDTH,
                                       .units = UNITS,
                                       .threads = 3,
                                       .out = random_float_rows(WIDTH, UNITS),
                                       .pre.directions = random_float_rows(UNITS, WIDTH)};
    const struct matrix32 directions = block.pre.directions;
    const struct weighting weighting = weighting_new(&block);
    for (size_t j = 0; j < UNITS; j++) {
        weighting.factors[SIDE_POSITIVE][j] = 1 + uniform();
        weighting.factors[SIDE_NEGATIVE][j] = 3 + uniform();
    }
    double *const sums[] = {pair_sums(&block, directions, weighting, OVERLAP_ABSOLUTE),
                            pair_sums(&block, directions, weighting, OVERLAP_SQUARED), linear_sums(&block, weighting)};
    static const size_t outputs[] = {0, WIDTH - 1, WIDTH, 2 * WIDTH - 1};
    for (size_t n = 0; n < COUNT_OF(outputs); n++) {
        double weights[UNITS], wanted[3] = {0};
        for (size_t j = 0; j < UNITS; j++) {
            const double entry = (outputs[n] < WIDTH ? 1.0 : -1.0) * matrix32_row(block.out, outputs[n] % WIDTH)[j];
            weights[j] =
                entry > 0 ? entry * weighting.factors[SIDE_POSITIVE][j] : -entry * weighting.factors[SIDE_NEGATIVE][j];
        }
        for (size_t i = 0; i < UNITS; i++) {
            for (size_t j = 0; j < UNITS; j++) {
                const double overlap = dot32(matrix32_row(directions, i), matrix32_row(directions, j), WIDTH);
                const double terms[] = {fabs(overlap), overlap * overlap, overlap};
                for (size_t kind = 0; kind < 3; kind++)
                    wanted[kind] += weights[i] * weights[j] * terms[kind];
            }
        }
        for (size_t kind = 0; kind < 3; kind++) {
            assert_true(sums[kind][outputs[n]] >= sqrt(wanted[kind]));
            assert_close(sums[kind][outputs[n]], sqrt(wanted[kind]), 1e-3); /* the allowance for floats */
        }
    }
    for (size_t kind = 0; kind < 3; kind++)
        free(sums[kind]);
    weighting_free(weighting);
    free(directions.values);
    free(block.out.values);
}

/* The rows of a reflection are orthonormal, so scaling them by roots gives a matrix with known eigenvalues. */
TEST(the_eigenvalue_bound_closes_in_from_above)
{
    enum { SIZE = 150 };
    static const double goals[] = {0.5, 0.999, 1.03, 2, 100};
    const struct matrix axis = random_unit_rows(1, SIZE), rows = matrix_new(SIZE, SIZE);
    for (size_t i = 0; i < SIZE; i++)
        for (size_t j = 0; j < SIZE; j++)
            matrix_row(rows, i)[j] = sqrt((double)(i + 1) / SIZE) * ((i == j) - 2 * axis.values[i] * axis.values[j]);
    for (size_t n = 0; n < COUNT_OF(goals); n++) {
        const struct matrix sum = matrix_new(SIZE, SIZE);
        add_outer_products(2, matrix_rows(rows, (struct matrix_panel){0, 100}), sum);
        add_outer_products(2, matrix_rows(rows, (struct matrix_panel){100, SIZE - 100}), sum);
        const double bound = eigenvalue_bound(2, sum, goals[n]);
        assert_true(bound >= 1);
        assert_true(goals[n] < 1 || bound <= goals[n]);
        free(sum.values);
    }
    free(rows.values);
    free(axis.values);
}

static int load_blas(void **state __attribute__((unused)))
{
    struct error error;
    return !blas_load(&error);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_activation_lies_in_its_band),
                                       cmocka_unit_test(sums_by_panels_match_plain_loops),
                                       cmocka_unit_test(the_eigenvalue_bound_closes_in_from_above)};
    return cmocka_run_group_tests_name("model parts", tests, load_blas, NULL);
}
