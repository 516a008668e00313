#include "model/bounds/sums.h"

#include "base/memory.h"
#include "model/bounds/blas.h"

#include <math.h>
#include <stdlib.h>

enum { TILE = 256, OUTPUT_PANEL = 128, TILES_AT_ONCE = 256 };

/* More than the root of all that underflow can take from a sum of squares. */
static const double underflow = 0x1p-500;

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
    const double *const row = matrix_row(block->out, output_channel(block, output)) + units.first;
    const bool negated = output_sign(block, output) < 0;
    for (size_t i = 0; i < units.count; i++)
        weights[i] = fabs(row[i]) * weighting.factors[(row[i] < 0) != negated][units.first + i];
}

/* Fills the corner of `room` with a row of weights for each output, and returns that corner. */
static struct matrix weigh_tile(const struct feed_forward *block, struct weighting weighting,
                                struct matrix_panel outputs, struct matrix_panel units, struct matrix room)
{
    const struct matrix tile = {room.values, outputs.count, units.count, units.count, false};
    for (size_t i = 0; i < outputs.count; i++)
        weigh_units(block, weighting, outputs.first + i, units, matrix_row(tile, i));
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

static void sum_directions(void *context, struct matrix_panel outputs)
{
    const struct summing *const summing = context;
    const struct feed_forward *const block = summing->block;
    const struct matrix room = matrix_new(outputs.count, TILE), sums = matrix_new(outputs.count, block->width);
    for (size_t i = 0; i < panel_count(block->units, TILE); i++) {
        const struct matrix_panel units = panel_at(block->units, TILE, i);
        matrix_multiply_add(weigh_tile(block, summing->weighting, outputs, units, room),
                            matrix_rows(block->pre.directions, units), sums);
    }
    for (size_t i = 0; i < outputs.count; i++) {
        const double length = normalise(matrix_row(sums, i), block->width);
        summing->sums[outputs.first + i] = rounded_up(length, length) + underflow;
    }
    free(sums.values);
    free(room.values);
}

double *linear_sums(const struct feed_forward *block, struct weighting weighting)
{
    return sum_by_outputs(block, weighting, sum_directions);
}

struct pairing {
    const struct feed_forward *block;
    struct matrix directions;
    struct weighting weighting;
    enum overlap overlap;
    size_t first_tile;
    struct matrix shares; /* what each tile from `first_tile` on adds to each output */
};

static struct matrix overlap_tile(const struct pairing *pairing, struct matrix_panel rows, struct matrix_panel columns)
{
    const struct matrix tile = matrix_new(rows.count, columns.count);
    matrix_multiply(matrix_rows(pairing->directions, rows), transposed(matrix_rows(pairing->directions, columns)),
                    tile);
    for (size_t i = 0; i < rows.count * columns.count; i++) {
        const double overlap = fabs(tile.values[i]) + ROUNDING;
        tile.values[i] = pairing->overlap == OVERLAP_SQUARED ? overlap * overlap : overlap;
    }
    return tile;
}

static void sum_tile(void *context, struct matrix_panel task)
{
    const struct pairing *const pairing = context;
    const struct feed_forward *const block = pairing->block;
    struct matrix_panel rows, columns;
    tile_at(block->units, TILE, pairing->first_tile + task.first, &rows, &columns);
    const size_t most = size_min(TILE, pairing->shares.columns);
    const struct matrix overlaps = overlap_tile(pairing, rows, columns);
    const struct matrix room = matrix_new(most, size_min(TILE, block->units)),
                        products = matrix_new(most, columns.count);
    const double copies = rows.first == columns.first ? 1 : 2;
    for (size_t p = 0; p < panel_count(pairing->shares.columns, TILE); p++) {
        const struct matrix_panel outputs = panel_at(pairing->shares.columns, TILE, p);
        matrix_multiply(weigh_tile(block, pairing->weighting, outputs, rows, room), overlaps,
                        matrix_rows(products, (struct matrix_panel){0, outputs.count}));
        const struct matrix weights = weigh_tile(block, pairing->weighting, outputs, columns, room);
        for (size_t i = 0; i < outputs.count; i++)
            matrix_row(pairing->shares, task.first)[outputs.first + i] =
                copies * dot(matrix_row(products, i), matrix_row(weights, i), columns.count);
    }
    free(products.values);
    free(room.values);
    free(overlaps.values);
    progress_advance(block->progress, 1);
}

size_t pair_sum_steps(const struct feed_forward *block)
{
    return tile_count(block->units, TILE);
}

double *pair_sums(const struct feed_forward *block, struct matrix directions, struct weighting weighting,
                  enum overlap overlap)
{
    const size_t tiles = tile_count(block->units, TILE);
    const size_t distinct = weighting.factors[0] == weighting.factors[1] ? block->width : output_count(block);
    struct pairing pairing = {block,   directions, weighting,
                              overlap, 0,          matrix_new(size_min(tiles, TILES_AT_ONCE), distinct)};
    double *const sums = allocate(output_count(block), sizeof *sums);
    for (; pairing.first_tile < tiles; pairing.first_tile += TILES_AT_ONCE) {
        const size_t count = size_min(TILES_AT_ONCE, tiles - pairing.first_tile);
        for_each_panel(block->threads, count, 1, sum_tile, &pairing);
        for (size_t i = 0; i < count; i++)
            add_multiple(sums, 1, matrix_row(pairing.shares, i), distinct);
    }
    for (size_t output = 0; output < output_count(block); output++) {
        const double root = sqrt(sums[output]);
        sums[output] = output < distinct ? rounded_up(root, root) + underflow : sums[output - distinct];
    }
    free(pairing.shares.values);
    return sums;
}
