#include "model/bounds/majorant.h"

#include <math.h>
#include <stdlib.h>

enum { PANEL = 64 };

/* How many of the band's errors an anchor stands clear of it. A step between two segments is then no steep slope. */
static const double wedge_clearance = 2, parabola_clearance = 32;

struct fitting {
    const struct feed_forward *block;
    struct majorant *majorant;
    struct weighting constant, slope;
};

static double clear_of_band(const struct activation_band *band, double height, double clearance)
{
    return height + clearance * BAND_TOLERANCE * greater(fabs(height), band->floor);
}

static struct anchor anchor_at_centre(const struct activation_band *band, struct unit unit, enum side side,
                                      double clearance)
{
    const struct bounds value = band_extent(band, (struct bounds){unit.centre, unit.centre});
    return (struct anchor){side, unit.centre, clear_of_band(band, extent_end(value, side), clearance)};
}

/* The constant also takes what the unit's error can add, and the rounding of the slope's and the bend's terms. */
static void record(const struct fitting *fitting, struct anchor anchor, size_t j, double slope, double bend)
{
    const struct unit unit = fitting->block->pre.units[j];
    const bool squared = fitting->majorant->shape == SHAPE_PARABOLA;
    const double steepest = fabs(slope) + bend * (squared ? 2 * (unit.radius + unit.error) : 1);
    fitting->constant.factors[anchor.side][j] =
        anchor.height + steepest * unit.error + ROUNDING * (fabs(anchor.height) + steepest * unit.radius);
    fitting->slope.factors[anchor.side][j] = slope * unit.radius;
    fitting->majorant->bend.factors[anchor.side][j] = bend * unit.radius * (squared ? unit.radius : 1);
}

static void fit_wedge(const struct fitting *fitting, size_t j, enum side side)
{
    const struct activation_band *const band = &fitting->block->activation;
    const struct unit unit = fitting->block->pre.units[j];
    const struct anchor anchor = anchor_at_centre(band, unit, side, wedge_clearance);
    const struct slopes slopes = band_slopes(band, unit_extent(unit), anchor);
    if (unit.error == 0) /* a unit of zeros, which has no slopes */
        record(fitting, anchor, j, 0, 0);
    else
        record(fitting, anchor, j, (slopes.right - slopes.left) / 2, greater(0, (slopes.right + slopes.left) / 2));
}

static void fit_parabola(const struct fitting *fitting, size_t j, enum side side)
{
    const struct activation_band *const band = &fitting->block->activation;
    const struct unit unit = fitting->block->pre.units[j];
    const struct anchor anchor = anchor_at_centre(band, unit, side, parabola_clearance);
    const double slope = sign_of(side) * band_segment(band, unit.centre)->slope;
    record(fitting, anchor, j, slope, band_curvature(band, unit_extent(unit), anchor, slope));
}

/* f(a) is within `height` of k a, for some k from -falling to rising. */
static void fit_gated(const struct fitting *fitting, size_t j)
{
    const struct activation_band *const band = &fitting->block->activation;
    const struct unit pre = fitting->block->pre.units[j], up = fitting->block->up.units[j];
    const struct bounds inputs = unit_extent(pre);
    const double height =
        clear_of_band(band, bounds_magnitude(band_extent(band, (struct bounds){0, 0})), wedge_clearance);
    const struct slopes over = band_slopes(band, inputs, (struct anchor){SIDE_POSITIVE, 0, height});
    const struct slopes under = band_slopes(band, inputs, (struct anchor){SIDE_NEGATIVE, 0, height});
    const double rising = greater(0, greater(over.right, under.left));
    const double falling = greater(0, greater(under.right, over.left));
    const double most_up = bounds_magnitude(unit_extent(up));
    const double errors = pre.error * most_up + up.error * bounds_magnitude(inputs);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        fitting->constant.factors[side][j] = height * most_up + 2 * greater(rising, falling) * errors;
        fitting->majorant->bend.factors[side][j] = side == SIDE_POSITIVE ? rising : falling;
        fitting->majorant->opposed.factors[side][j] = side == SIDE_POSITIVE ? falling : rising;
    }
}

static void fit_units(void *context, struct matrix_panel units)
{
    const struct fitting *const fitting = context;
    for (size_t j = units.first; j < units.first + units.count; j++) {
        switch (fitting->majorant->shape) {
        case SHAPE_WEDGE:
            fit_wedge(fitting, j, SIDE_POSITIVE);
            fit_wedge(fitting, j, SIDE_NEGATIVE);
            break;
        case SHAPE_PARABOLA:
            fit_parabola(fitting, j, SIDE_POSITIVE);
            fit_parabola(fitting, j, SIDE_NEGATIVE);
            break;
        case SHAPE_GATED:
            fit_gated(fitting, j);
            break;
        }
    }
}

struct majorant majorant_new(const struct feed_forward *block, enum shape shape)
{
    struct majorant majorant = {shape, weighting_new(block), weighting_new(block), NULL};
    struct fitting fitting = {block, &majorant, weighting_new(block), weighting_new(block)};
    for_each_panel(block->threads, block->units, PANEL, fit_units, &fitting);
    majorant.base = biased_sums(block, fitting.constant);
    if (shape != SHAPE_GATED) {
        double *const lengths = linear_sums(block, fitting.slope);
        add_multiple(majorant.base, 1, lengths, output_count(block));
        free(lengths);
    }
    weighting_free(fitting.constant);
    weighting_free(fitting.slope);
    return majorant;
}

void majorant_free(struct majorant *majorant)
{
    weighting_free(majorant->bend);
    weighting_free(majorant->opposed);
    free(majorant->base);
    *majorant = (struct majorant){0};
}
