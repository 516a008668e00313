#include "model/bounds/sums.h"

#include "base/memory.h"
#include "model/bounds/blas.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TILE = 512, OUTPUT_PANEL = 128, TILES_AT_ONCE = 256, FLOATS_IN_CACHE_LINE = 16 };

/* For the products in floats, each output's weights are divided by their largest. A smaller one than this is then
 * raised to it, or for a sum with signs dropped, so that no product underflows. */
static const float least_weight = 0x1p-30F;

struct weighting weighting_new(const struct feed_forward *block)
{
    double *const factors = allocate(SIDE_COUNT * block->units, sizeof *factors);
    return (struct weighting){{factors, factors + block->units}};
}

void weighting_free(struct weighting weighting)
{
    free(weighting.factors[0]);
}

void weigh_units(const struct feed_forward *block, struct weighting weighting, size_t output, struct matrix_panel units,
                 double *weights)
{
    const float *const row = matrix32_row(block->out, output_channel(block, output)) + units.first;
    const bool negated = output_sign(block, output) < 0;
    const double *const if_positive = weighting.factors[negated] + units.first, *const if_negative =
                                                                                    weighting.factors[!negated] +
                                                                                    units.first;
    /* One of the two terms is zero. A choice between them would be a branch that no processor can predict. */
    for (size_t i = 0; i < units.count; i++) {
        const double size = fabsf(row[i]);
        weights[i] = (size + row[i]) / 2 * if_positive[i] + (size - row[i]) / 2 * if_negative[i];
    }
}

/* Fills the corner of `room` with a row of weights for each output, over its scale, and returns that corner. */
static struct matrix32 weigh_tile(const struct feed_forward *block, struct weighting weighting, const double *scales,
                                  struct matrix_panel outputs, struct matrix_panel units, struct matrix32 room)
{
    const struct matrix32 tile = {room.values, outputs.count, units.count, units.count, false};
    double weights[TILE];
    for (size_t i = 0; i < outputs.count; i++) {
        const double factor = 1 / scales[outputs.first + i];
        weigh_units(block, weighting, outputs.first + i, units, weights);
        for (size_t j = 0; j < units.count; j++)
            matrix32_row(tile, i)[j] = (float)(weights[j] * factor);
    }
    return tile;
}

struct summing {
    const struct feed_forward *block;
    struct weighting weighting;
    double *sums;
};

static double *sum_by_outputs(const struct feed_forward *block, struct weighting weighting, panel_function *sum)
{
    struct summing summing = {block, weighting, allocate(output_count(block), sizeof(double))};
    for_each_panel(block->threads, output_count(block), OUTPUT_PANEL, sum, &summing);
    return summing.sums;
}

static void sum_weights(void *context, struct matrix_panel outputs)
{
    const struct summing *const summing = context;
    const struct feed_forward *const block = summing->block;
    double *const weights = allocate(block->units, sizeof *weights);
    for (size_t output = outputs.first; output < outputs.first + outputs.count; output++) {
        weigh_units(block, summing->weighting, output, (struct matrix_panel){0, block->units}, weights);
        double sum = 0, mass = 0;
        for (size_t j = 0; j < block->units; j++) {
            sum += weights[j];
            mass += fabs(weights[j]);
        }
        summing->sums[output] = rounded_up(sum, mass);
    }
    free(weights);
}

double *weight_sums(const struct feed_forward *block, struct weighting weighting)
{
    return sum_by_outputs(block, weighting, sum_weights);
}

double *biased_sums(const struct feed_forward *block, struct weighting weighting)
{
    double *const sums = weight_sums(block, weighting);
    for (size_t output = 0; output < output_count(block); output++) {
        const double bias = output_sign(block, output) * block->out_bias[output_channel(block, output)];
        sums[output] += rounded_up(bias, fabs(bias));
    }
    return sums;
}

static void find_scales(void *context, struct matrix_panel outputs)
{
    const struct summing *const summing = context;
    const struct feed_forward *const block = summing->block;
    double *const weights = allocate(block->units, sizeof *weights);
    for (size_t output = outputs.first; output < outputs.first + outputs.count; output++) {
        weigh_units(block, summing->weighting, output, (struct matrix_panel){0, block->units}, weights);
        summing->sums[output] = greater(fabs(largest_element(weights, block->units)), DBL_MIN);
    }
    free(weights);
}

/* Each tile's product is in floats, and the tiles are added in doubles. `sums` holds the scales until it is replaced.
 */
static void sum_directions(void *context, struct matrix_panel outputs)
{
    const struct summing *const summing = context;
    const struct feed_forward *const block = summing->block;
    const struct matrix32 room = matrix32_new(outputs.count, TILE), part = matrix32_new(outputs.count, block->width);
    const struct matrix sums = matrix_new(outputs.count, block->width);
    double masses[OUTPUT_PANEL] = {0};
    find_scales(context, outputs);
    for (size_t t = 0; t < panel_count(block->units, TILE); t++) {
        const struct matrix_panel units = panel_at(block->units, TILE, t);
        const struct matrix32 weights = weigh_tile(block, summing->weighting, summing->sums, outputs, units, room);
        for (size_t i = 0; i < outputs.count * units.count; i++) {
            masses[i / units.count] += fabsf(weights.values[i]);
            weights.values[i] = fabsf(weights.values[i]) < least_weight ? 0 : weights.values[i];
        }
        matrix32_multiply(weights, matrix32_rows(block->pre.directions, units), part);
        add_multiple32(sums.values, 1, part.values, outputs.count * block->width);
    }
    for (size_t i = 0; i < outputs.count; i++) {
        const double error =
            float_sum_error(size_min(TILE, block->units)) * masses[i] + least_weight * (double)block->units;
        const double length = summing->sums[outputs.first + i] * (normalise(matrix_row(sums, i), block->width) + error);
        summing->sums[outputs.first + i] = rounded_up(length, length);
    }
    free(sums.values);
    free(part.values);
    free(room.values);
}

double *linear_sums(const struct feed_forward *block, struct weighting weighting)
{
    return sum_by_outputs(block, weighting, sum_directions);
}

struct pairing {
    const struct feed_forward *block;
    struct matrix32 directions;
    struct weighting weighting;
    enum overlap overlap;
    const double *scales;
    struct matrix32 weights; /* a row for each output */
    size_t first_tile;
    struct matrix shares; /* what each tile from `first_tile` on adds to each output */
};

static void weigh_outputs(void *context, struct matrix_panel outputs)
{
    const struct pairing *const pairing = context;
    const struct feed_forward *const block = pairing->block;
    float room[TILE];
    for (size_t output = outputs.first; output < outputs.first + outputs.count; output++) {
        for (size_t t = 0; t < panel_count(block->units, TILE); t++) {
            const struct matrix_panel units = panel_at(block->units, TILE, t);
            weigh_tile(block, pairing->weighting, pairing->scales, (struct matrix_panel){output, 1}, units,
                       (struct matrix32){.values = room});
            for (size_t j = 0; j < units.count; j++)
                matrix32_row(pairing->weights, output)[units.first + j] =
                    room[j] < least_weight ? least_weight : room[j];
        }
    }
}

static struct matrix32 overlap_tile(const struct pairing *pairing, struct matrix_panel rows,
                                    struct matrix_panel columns)
{
    const struct matrix32 tile = matrix32_new(rows.count, columns.count);
    const float error = (float)float_sum_error(pairing->directions.columns);
    /* It is new and so zero; a plain product would clear it again. */
    matrix32_multiply_add(matrix32_rows(pairing->directions, rows),
                          transposed32(matrix32_rows(pairing->directions, columns)), tile);
    for (size_t i = 0; i < rows.count * columns.count; i++) {
        const float overlap = fabsf(tile.values[i]) + error;
        tile.values[i] = pairing->overlap == OVERLAP_SQUARED ? overlap * overlap : overlap;
    }
    return tile;
}

/* A tile off the diagonal stands for its mirror image too. */
static void add_shares(const struct pairing *pairing, struct matrix_panel rows, struct matrix_panel columns,
                       double *shares)
{
    const struct matrix32 overlaps = overlap_tile(pairing, rows, columns),
                          products = matrix32_new(pairing->weights.rows, columns.count);
    matrix32_multiply_add(matrix32_columns(pairing->weights, rows), overlaps, products);
    const double copies = rows.first == columns.first ? 1 : 2;
    const struct matrix32 weights = matrix32_columns(pairing->weights, columns);
    for (size_t i = 0; i < products.rows; i++) {
        /* The rows lie too far apart for the processor to foresee the next. */
        for (size_t j = 0; i + 1 < products.rows && j < columns.count; j += FLOATS_IN_CACHE_LINE)
            __builtin_prefetch(matrix32_row(weights, i + 1) + j);
        shares[i] += copies * dot32(matrix32_row(products, i), matrix32_row(weights, i), columns.count);
    }
    free(products.values);
    free(overlaps.values);
}

static void sum_tile(void *context, struct matrix_panel task)
{
    const struct pairing *const pairing = context;
    struct matrix_panel rows, columns;
    tile_at(pairing->block->units, TILE, pairing->first_tile + task.first, &rows, &columns);
    double *const shares = memset(matrix_row(pairing->shares, task.first), 0, pairing->weights.rows * sizeof *shares);
    if (rows.first == columns.first && rows.count == TILE) {
        const struct matrix_panel upper = {rows.first, TILE / 2}, lower = {rows.first + TILE / 2, TILE / 2};
        add_shares(pairing, upper, upper, shares);
        add_shares(pairing, upper, lower, shares);
        add_shares(pairing, lower, lower, shares);
    } else {
        add_shares(pairing, rows, columns, shares);
    }
    progress_advance(pairing->block->progress, 1);
}

size_t pair_sum_steps(size_t units)
{
    return tile_count(units, TILE);
}

double *pair_sums(const struct feed_forward *block, struct matrix32 directions, struct weighting weighting,
                  enum overlap overlap)
{
    const size_t tiles = tile_count(block->units, TILE);
    const size_t distinct = weighting.factors[0] == weighting.factors[1] ? block->width : output_count(block);
    double *const scales = allocate(distinct, sizeof *scales), *const sums =
                                                                   allocate(output_count(block), sizeof *sums);
    for_each_panel(block->threads, distinct, OUTPUT_PANEL, find_scales, &(struct summing){block, weighting, scales});
    struct pairing pairing = {block,     directions,
                              weighting, overlap,
                              scales,    matrix32_new(distinct, block->units),
                              0,         matrix_new(size_min(tiles, TILES_AT_ONCE), distinct)};
    for_each_panel(block->threads, distinct, OUTPUT_PANEL, weigh_outputs, &pairing);
    for (; pairing.first_tile < tiles; pairing.first_tile += TILES_AT_ONCE) {
        const size_t count = size_min(TILES_AT_ONCE, tiles - pairing.first_tile);
        for_each_panel(block->threads, count, 1, sum_tile, &pairing);
        for (size_t i = 0; i < count; i++)
            add_multiple(sums, 1, matrix_row(pairing.shares, i), distinct);
    }
    /* No term is negative, so the floats' errors are shares of the sum. Halved by the root, this covers those of the
     * weights and the overlaps too. */
    for (size_t output = 0; output < distinct; output++) {
        const double root = scales[output] * sqrt(sums[output]) * (1 + float_sum_error(TILE));
        sums[output] = rounded_up(root, root);
    }
    for (size_t output = distinct; output < output_count(block); output++)
        sums[output] = sums[output - distinct];
    free(pairing.shares.values);
    free(pairing.weights.values);
    free(scales);
    return sums;
}
