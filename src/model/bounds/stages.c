#include "model/bounds/stages.h"

#include "model/bounds/drift.h"
#include "model/bounds/product.h"
#include "model/bounds/witness.h"

#include <math.h>
#include <string.h>

enum { PANEL = 64 };

/* Far below the least value of any format. */
static const double lowest_floor = 0x1p-160;

struct bounds stage_extent(const struct feed_forward *block, enum stage stage, size_t unit)
{
    if (stage == STAGE_ACT)
        return block->activations[unit];
    return unit_extent((stage == STAGE_UP ? block->up : block->pre).units[unit]);
}

static size_t largest_unit(const struct feed_forward *block, enum stage stage, double *bound)
{
    size_t largest = 0;
    for (size_t j = 1; j < block->units; j++)
        if (bounds_magnitude(stage_extent(block, stage, j)) > bounds_magnitude(stage_extent(block, stage, largest)))
            largest = j;
    const double magnitude = fabs(bounds_magnitude(stage_extent(block, stage, largest)));
    *bound = rounded_up(magnitude, magnitude);
    return largest;
}

static double bound_projection(const struct feed_forward *block, enum stage stage, double *point)
{
    const struct projection projection = stage == STAGE_UP ? block->up : block->pre;
    double bound;
    const size_t j = largest_unit(block, stage, &bound);
    point_on_sphere(block, matrix32_row(projection.directions, j), projection.units[j].centre < 0 ? -1 : 1, NULL, 1,
                    point);
    return bound;
}

static void enclose_activations(void *context, struct matrix_panel units)
{
    const struct feed_forward *const block = context;
    for (size_t j = units.first; j < units.first + units.count; j++)
        block->hidden[j] = block->activations[j] = band_extent(&block->activation, unit_extent(block->pre.units[j]));
}

static double bound_activation(struct feed_forward *block, double *point)
{
    for_each_panel(block->threads, block->units, PANEL, enclose_activations, block);
    double bound;
    const size_t j = largest_unit(block, STAGE_ACT, &bound);
    const enum side side = block->activations[j].hi >= -block->activations[j].lo ? SIDE_POSITIVE : SIDE_NEGATIVE;
    point_on_sphere(block, matrix32_row(block->pre.directions, j), peak_position(block, j, side), NULL, 1, point);
    return bound;
}

/* The floor at which the band's error is negligible beside `act`, and beside `product`, which need be less sharp. */
static double floor_needed(const struct feed_forward *block, const double bounds[STAGE_OUT])
{
    double floor = bounds[STAGE_ACT] > 0 ? bounds[STAGE_ACT] : INFINITY;
    if (block->gated && bounds[STAGE_PRODUCT] > 0)
        floor = lesser(floor, 32 * bounds[STAGE_PRODUCT] / gate_factor(block, bounds[STAGE_UP]));
    return greater(floor, lowest_floor);
}

bool bound_stages(struct feed_forward *block, const struct formula *activation, double bounds[STAGE_OUT],
                  struct matrix points, struct error *error)
{
    bounds[STAGE_PRE] = bound_projection(block, STAGE_PRE, matrix_row(points, STAGE_PRE));
    if (block->gated)
        bounds[STAGE_UP] = bound_projection(block, STAGE_UP, matrix_row(points, STAGE_UP));
    double reach = 2 * bounds[STAGE_PRE];
    for (size_t j = 0; j < block->units; j++)
        reach = greater(reach, bounds_magnitude(drifted_inputs(block, j)));
    double floor = bounds[STAGE_PRE] > 0 ? greater(lesser(2, bounds[STAGE_PRE] / 4), lowest_floor) : 2;
    do {
        if (!band_cover(&block->activation, activation, reach, floor, error))
            return false;
        bounds[STAGE_ACT] = bound_activation(block, matrix_row(points, STAGE_ACT));
        if (block->gated)
            bounds[STAGE_PRODUCT] = bound_product(block, matrix_row(points, STAGE_PRODUCT));
        floor = floor_needed(block, bounds);
    } while (block->activation.floor > floor);
    return true;
}

size_t count_dead_units(const struct feed_forward *block)
{
    size_t count = 0;
    for (size_t j = 0; j < block->units; j++)
        count += bounds_magnitude(block->activations[j]) == 0;
    return count;
}
