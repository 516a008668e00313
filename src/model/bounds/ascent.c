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
    struct matrix32 trials, gradients, by_pre, by_up;
    double *trial;         /* room for one */
    double scale;          /* of the outputs, which keeps their derivatives within a float */
    struct matrix heights; /* for each panel of units, what it adds to each climber's output */
};

static struct matrix32 in_use(const struct ascent *ascent, struct matrix32 matrix)
{
    return matrix32_rows(matrix, (struct matrix_panel){0, ascent->count});
}

/* Replaces the units' s and s' by the output's derivatives, and returns what the units add to it. */
static double differentiate(const struct ascent *ascent, size_t climber, struct matrix_panel units)
{
    const struct feed_forward *const block = ascent->block;
    const size_t output = ascent->climbers[climber].output;
    const float *const weights = matrix32_row(block->out, output_channel(block, output));
    float *const by_pre = matrix32_row(ascent->by_pre, climber), *const by_up = matrix32_row(ascent->by_up, climber);
    double sum = 0;
    for (size_t j = units.first; j < units.first + units.count; j++) {
        const struct unit pre = block->pre.units[j],
                          up = block->gated ? block->up.units[j] : (struct unit){.centre = 1};
        const double a = pre.centre + pre.radius * by_pre[j], given = up.centre + up.radius * by_up[j];
        const double u = block->gated ? gate_factor(block, given) : 1;
        const bool is_level = block->clamped && fabs(given) > CLAMPED_UNIT_LIMIT;
        const struct band_segment *const segment = band_segment(&block->activation, a);
        const double weight = output_sign(block, output) * weights[j], activation = segment_value(segment, a);
        sum += weight * activation * u;
        by_pre[j] = (float)(weight * segment->slope * u * pre.radius / ascent->scale);
        by_up[j] = is_level ? 0 : (float)(weight * activation * up.radius / ascent->scale);
    }
    return sum;
}

static void forward(void *context, struct matrix_panel units)
{
    const struct ascent *const ascent = context;
    const struct feed_forward *const block = ascent->block;
    matrix32_multiply(in_use(ascent, ascent->trials), transposed32(matrix32_rows(block->pre.directions, units)),
                      matrix32_columns(in_use(ascent, ascent->by_pre), units));
    if (block->gated)
        matrix32_multiply(in_use(ascent, ascent->trials), transposed32(matrix32_rows(block->up.directions, units)),
                          matrix32_columns(in_use(ascent, ascent->by_up), units));
    for (size_t i = 0; i < ascent->count; i++)
        matrix_row(ascent->heights, units.first / UNIT_PANEL)[i] = differentiate(ascent, i, units);
}

static void backward(void *context, struct matrix_panel axes)
{
    const struct ascent *const ascent = context;
    const struct feed_forward *const block = ascent->block;
    const struct matrix32 gradients = matrix32_columns(in_use(ascent, ascent->gradients), axes);
    matrix32_multiply(in_use(ascent, ascent->by_pre), matrix32_columns(block->pre.directions, axes), gradients);
    if (block->gated)
        matrix32_multiply_add(in_use(ascent, ascent->by_up), matrix32_columns(block->up.directions, axes), gradients);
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
    for (size_t axis = 0; axis < block->width; axis++) {
        climber->point[axis] = matrix32_row(ascent->trials, i)[axis];
        climber->uphill[axis] = matrix32_row(ascent->gradients, i)[axis];
    }
    normalise(climber->uphill, block->width);
}

static void step(struct ascent *ascent)
{
    const struct feed_forward *const block = ascent->block;
    for (size_t i = 0; i < ascent->count; i++) {
        const struct climber *const climber = &ascent->climbers[i];
        double *const trial = ascent->trial;
        memcpy(trial, climber->point, block->width * sizeof *trial);
        add_multiple(trial, climber->stride, climber->uphill, block->width);
        normalise(trial, block->width);
        for (size_t axis = 0; axis < block->width; axis++)
            matrix32_row(ascent->trials, i)[axis] = (float)trial[axis];
    }
    for_each_panel(block->threads, block->units, UNIT_PANEL, forward, ascent);
    for_each_panel(block->threads, block->width, WIDTH_PANEL, backward, ascent);
    for (size_t i = 0; i < ascent->count; i++)
        judge_trial(ascent, i);
}

/* A climber starts where one unit gives its output the most: the strongest unit, or the one of this rank. */
static void place_climber(const struct feed_forward *block, size_t rank, struct climber *climber)
{
    const float *const row = matrix32_row(block->out, output_channel(block, climber->output));
    const double sign = output_sign(block, climber->output);
    double *const strengths = allocate(block->units, sizeof *strengths);
    for (size_t j = 0; j < block->units; j++)
        strengths[j] = greater(sign * row[j] * block->hidden[j].hi, sign * row[j] * block->hidden[j].lo);
    size_t *const order = descending_order(strengths, block->units);
    const size_t j = order[rank % block->units];
    const bool positive = sign * row[j] > 0;
    const float *const direction = matrix32_row(block->pre.directions, j);
    if (block->gated)
        point_on_sphere(block, direction, peak_position(block, j, SIDE_POSITIVE) * sqrt(0.5),
                        matrix32_row(block->up.directions, j), positive ? 1 : -1, climber->point);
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

static void climb(struct ascent *ascent, bool hurried)
{
    for (size_t finals = 0; finals < (hurried ? 1 : FINAL_ROUNDS); finals += ascent->count == FINALISTS) {
        for (size_t i = 0; i < (hurried ? ROUND_STEPS / 2 : ROUND_STEPS); i++)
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
                            matrix32_new(count, width),
                            matrix32_new(count, width),
                            matrix32_new(count, units),
                            matrix32_new(count, units),
                            point,
                            bounds[order[0]] != 0 ? fabs(bounds[order[0]]) : 1,
                            matrix_new(panel_count(units, UNIT_PANEL), count)};
    /* A step costs a pass over the weights. If what is found leaves a verdict open, a thorough search follows. */
    climb(&ascent, effort == SEARCH_BRIEF && count == FEW_CLIMBERS);
    memcpy(point, climbers[0].point, width * sizeof *point);
    void *const used[] = {points.values,        uphills.values,      ascent.trials.values, ascent.gradients.values,
                          ascent.by_pre.values, ascent.by_up.values, ascent.heights.values};
    for (size_t i = 0; i < COUNT_OF(used); i++)
        free(used[i]);
    free(order);
}
