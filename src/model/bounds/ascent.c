#include "model/bounds/ascent.h"

#include "base/memory.h"
#include "model/bounds/blas.h"
#include "model/bounds/sums.h"
#include "model/bounds/witness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* After each round the worse half of the climbers is dropped, until the finalists are left. */
enum { FEW_CLIMBERS = 16, MANY_CLIMBERS = 256, FINALISTS = 4, ROUND_STEPS = 8, FINAL_ROUNDS = 3 };
enum { UNIT_PANEL = 128, WIDTH_PANEL = 128 };
/* A small block gets more climbers, until they have this many weights to go through together. */
enum { BRIEF_WEIGHTS = 1 << 22 };

static const double longest_stride = 8, stride_growth = 1.5, stride_cut = 0.3;

struct climber {
    size_t output;
    double height, stride;
    double *point, *uphill; /* the best so far, and the gradient there */
};

struct ascent {
    const struct feed_forward *block;
    struct climber *climbers;
    size_t count;
    /* A row for each climber: where it tries next, the gradient there, and the derivatives by each unit's s and s'. */
    struct matrix trials, gradients, by_pre, by_up;
    struct matrix heights; /* for each panel of units, what it adds to each climber's output */
};

static struct matrix in_use(const struct ascent *ascent, struct matrix matrix)
{
    return matrix_rows(matrix, (struct matrix_panel){0, ascent->count});
}

/* Replaces the units' s and s' by the output's derivatives, and returns what the units add to it. */
static double differentiate(const struct ascent *ascent, size_t climber, struct matrix_panel units)
{
    const struct feed_forward *const block = ascent->block;
    const size_t output = ascent->climbers[climber].output;
    const double *const weights = matrix_row(block->out, output_channel(block, output));
    double *const by_pre = matrix_row(ascent->by_pre, climber), *const by_up = matrix_row(ascent->by_up, climber);
    double sum = 0;
    for (size_t j = units.first; j < units.first + units.count; j++) {
        const struct unit pre = block->pre.units[j],
                          up = block->gated ? block->up.units[j] : (struct unit){.centre = 1};
        const double a = pre.centre + pre.radius * by_pre[j], u = up.centre + up.radius * by_up[j];
        const struct band_segment *const segment = band_segment(&block->activation, a);
        const double weight = output_sign(block, output) * weights[j], activation = segment_value(segment, a);
        sum += weight * activation * u;
        by_pre[j] = weight * segment->slope * u * pre.radius;
        by_up[j] = weight * activation * up.radius;
    }
    return sum;
}

static void forward(void *context, struct matrix_panel units)
{
    const struct ascent *const ascent = context;
    const struct feed_forward *const block = ascent->block;
    matrix_multiply(in_use(ascent, ascent->trials), transposed(matrix_rows(block->pre.directions, units)),
                    matrix_columns(in_use(ascent, ascent->by_pre), units));
    if (block->gated)
        matrix_multiply(in_use(ascent, ascent->trials), transposed(matrix_rows(block->up.directions, units)),
                        matrix_columns(in_use(ascent, ascent->by_up), units));
    for (size_t i = 0; i < ascent->count; i++)
        matrix_row(ascent->heights, units.first / UNIT_PANEL)[i] = differentiate(ascent, i, units);
}

static void backward(void *context, struct matrix_panel axes)
{
    const struct ascent *const ascent = context;
    const struct feed_forward *const block = ascent->block;
    const struct matrix gradients = matrix_columns(in_use(ascent, ascent->gradients), axes);
    matrix_multiply(in_use(ascent, ascent->by_pre), matrix_columns(block->pre.directions, axes), gradients);
    if (block->gated)
        matrix_multiply_add(in_use(ascent, ascent->by_up), matrix_columns(block->up.directions, axes), gradients);
}

static void judge_trial(const struct ascent *ascent, size_t i)
{
    const struct feed_forward *const block = ascent->block;
    struct climber *const climber = &ascent->climbers[i];
    double height = output_sign(block, climber->output) * block->out_bias[output_channel(block, climber->output)];
    for (size_t panel = 0; panel < ascent->heights.rows; panel++)
        height += matrix_row(ascent->heights, panel)[i];
    if (!(height > climber->height)) {
        climber->stride *= stride_cut;
        return;
    }
    climber->height = height;
    climber->stride = lesser(climber->stride * stride_growth, longest_stride);
    memcpy(climber->point, matrix_row(ascent->trials, i), block->width * sizeof(double));
    memcpy(climber->uphill, matrix_row(ascent->gradients, i), block->width * sizeof(double));
    normalise(climber->uphill, block->width);
}

static void step(struct ascent *ascent)
{
    const struct feed_forward *const block = ascent->block;
    for (size_t i = 0; i < ascent->count; i++) {
        const struct climber *const climber = &ascent->climbers[i];
        double *const trial = matrix_row(ascent->trials, i);
        memcpy(trial, climber->point, block->width * sizeof *trial);
        add_multiple(trial, climber->stride, climber->uphill, block->width);
        normalise(trial, block->width);
    }
    for_each_panel(block->threads, block->units, UNIT_PANEL, forward, ascent);
    for_each_panel(block->threads, block->width, WIDTH_PANEL, backward, ascent);
    for (size_t i = 0; i < ascent->count; i++)
        judge_trial(ascent, i);
}

/* A climber starts where one unit gives its output the most: the strongest unit, or the one of this rank. */
static void place_climber(const struct feed_forward *block, size_t rank, struct climber *climber)
{
    const double *const row = matrix_row(block->out, output_channel(block, climber->output));
    const double sign = output_sign(block, climber->output);
    double *const strengths = allocate(block->units, sizeof *strengths);
    for (size_t j = 0; j < block->units; j++)
        strengths[j] = greater(sign * row[j] * block->hidden[j].hi, sign * row[j] * block->hidden[j].lo);
    size_t *const order = descending_order(strengths, block->units);
    const size_t j = order[rank % block->units];
    const bool positive = sign * row[j] > 0;
    const double *const direction = matrix_row(block->pre.directions, j);
    if (block->gated)
        point_on_sphere(block, direction, peak_position(block, j, SIDE_POSITIVE) * sqrt(0.5),
                        matrix_row(block->up.directions, j), positive ? 1 : -1, climber->point);
    else
        point_on_sphere(block, direction, peak_position(block, j, positive ? SIDE_POSITIVE : SIDE_NEGATIVE), NULL, 1,
                        climber->point);
    free(order);
    free(strengths);
}

static void keep_best(struct ascent *ascent, size_t count)
{
    double heights[MANY_CLIMBERS];
    struct climber before[MANY_CLIMBERS];
    for (size_t i = 0; i < ascent->count; i++) {
        before[i] = ascent->climbers[i];
        heights[i] = before[i].height;
    }
    size_t *const order = descending_order(heights, ascent->count);
    for (ascent->count = 0; ascent->count < count; ascent->count++)
        ascent->climbers[ascent->count] = before[order[ascent->count]];
    free(order);
}

static void climb(struct ascent *ascent)
{
    for (size_t finals = 0; finals < FINAL_ROUNDS; finals += ascent->count == FINALISTS) {
        for (size_t i = 0; i < ROUND_STEPS; i++)
            step(ascent);
        keep_best(ascent, size_max(FINALISTS, ascent->count / 2));
    }
}

void search_outputs(const struct feed_forward *block, const double *bounds, enum search_effort effort, double *point)
{
    const size_t width = block->width, units = block->units, outputs = output_count(block);
    const size_t brief = size_min(size_max(BRIEF_WEIGHTS / (width * units), FEW_CLIMBERS), MANY_CLIMBERS);
    const size_t count = effort == SEARCH_BRIEF ? brief : MANY_CLIMBERS;
    const struct matrix points = matrix_new(count, width), uphills = matrix_new(count, width);
    struct climber climbers[MANY_CLIMBERS];
    size_t *const order = descending_order(bounds, outputs);
    for (size_t i = 0; i < count; i++) {
        climbers[i] = (struct climber){order[i % outputs], -INFINITY, 1, matrix_row(points, i), matrix_row(uphills, i)};
        place_climber(block, i / outputs, &climbers[i]);
    }
    struct ascent ascent = {block,
                            climbers,
                            count,
                            matrix_new(count, width),
                            matrix_new(count, width),
                            matrix_new(count, units),
                            matrix_new(count, units),
                            matrix_new(panel_count(units, UNIT_PANEL), count)};
    climb(&ascent);
    memcpy(point, climbers[0].point, width * sizeof *point);
    const struct matrix used[] = {points,        uphills,      ascent.trials, ascent.gradients,
                                  ascent.by_pre, ascent.by_up, ascent.heights};
    for (size_t i = 0; i < COUNT_OF(used); i++)
        free(used[i].values);
    free(order);
}
