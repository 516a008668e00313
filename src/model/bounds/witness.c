#include "model/bounds/witness.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PANEL = 64 };

/* What is left of a unit vector below this length is no direction, only rounding. */
static const double least_remainder = 0x1p-20;

double peak_position(const struct feed_forward *block, size_t unit, enum side side)
{
    const struct unit pre = block->pre.units[unit];
    const double peak = band_peak(&block->activation, unit_extent(pre), side);
    return pre.radius > 0 ? lesser(greater((peak - pre.centre) / pre.radius, -1), 1) : 1;
}

/* Makes the vector a unit one at right angles to the direction; false if too little of it is left. */
static bool turn_across(const struct feed_forward *block, const float *direction, double *vector)
{
    if (block->norm->centred)
        subtract_mean(vector, block->width);
    add_multiple32(vector, -dot_mixed(direction, vector, block->width), direction, block->width);
    return normalise(vector, block->width) > least_remainder;
}

void point_on_sphere(const struct feed_forward *block, const float *direction, double s, const float *toward,
                     double sign, double *point)
{
    const size_t width = block->width;
    double *const across = allocate(width, sizeof *across);
    if (toward)
        add_multiple32(across, 1, toward, width);
    bool found = turn_across(block, direction, across);
    for (size_t axis = 0; !found && axis < width; axis++) {
        memset(across, 0, width * sizeof *across);
        across[axis] = 1;
        found = turn_across(block, direction, across);
    }
    const double rest = sqrt(greater(0, 1 - s * s * dot32(direction, direction, width)));
    for (size_t i = 0; i < width; i++)
        point[i] = s * direction[i] + (found ? sign * rest * across[i] : 0);
    free(across);
}

struct forward_pass {
    const struct feed_forward *block;
    enum stage stage;
    const double *point;
    double *hidden, *outputs;
};

static double project(const struct projection *projection, size_t unit, const double *point)
{
    const double s = dot_mixed(matrix32_row(projection->directions, unit), point, projection->directions.columns);
    return projection->units[unit].centre + projection->units[unit].radius * s;
}

static double unit_value(const struct forward_pass *pass, size_t unit)
{
    const struct feed_forward *const block = pass->block;
    const double input = project(pass->stage == STAGE_UP ? &block->up : &block->pre, unit, pass->point);
    if (pass->stage == STAGE_PRE || pass->stage == STAGE_UP)
        return input;
    const double activation = segment_value(band_segment(&block->activation, input), input);
    return pass->stage == STAGE_ACT || !block->gated
               ? activation
               : activation * gate_factor(block, project(&block->up, unit, pass->point));
}

static void compute_units(void *context, struct matrix_panel units)
{
    const struct forward_pass *const pass = context;
    for (size_t j = units.first; j < units.first + units.count; j++)
        pass->hidden[j] = unit_value(pass, j);
}

static void compute_outputs(void *context, struct matrix_panel channels)
{
    const struct forward_pass *const pass = context;
    const struct feed_forward *const block = pass->block;
    for (size_t k = channels.first; k < channels.first + channels.count; k++)
        pass->outputs[k] = block->out_bias[k] + dot_mixed(matrix32_row(block->out, k), pass->hidden, block->units);
}

double replay(const struct feed_forward *block, enum stage stage, const float *input)
{
    double *const point = norm_point_of(block->norm, input);
    struct forward_pass pass = {block, stage, point, allocate(block->units, sizeof(double)),
                                allocate(block->width, sizeof(double))};
    for_each_panel(block->threads, block->units, PANEL, compute_units, &pass);
    if (stage == STAGE_OUT)
        for_each_panel(block->threads, block->width, PANEL, compute_outputs, &pass);
    const double largest =
        stage == STAGE_OUT ? largest_element(pass.outputs, block->width) : largest_element(pass.hidden, block->units);
    free(pass.outputs);
    free(pass.hidden);
    free(point);
    return largest;
}
