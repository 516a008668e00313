#include "model/bounds/band_query.h"

#include <math.h>

/* The first of the segments that hold x. */
const struct band_segment *band_segment(const struct activation_band *band, double x)
{
    const struct band_segment *first = band->segments;
    for (size_t count = band->count; count > 1; count -= count / 2)
        first += first[count / 2 - 1].end < x ? count / 2 : 0;
    return first;
}

/* The segment after this one, or NULL if this one ends the interval. */
static const struct band_segment *next_within(const struct band_segment *segment, struct bounds inputs)
{
    return segment->end < inputs.hi ? segment + 1 : NULL;
}

static struct bounds part_within(const struct band_segment *segment, struct bounds inputs)
{
    return (struct bounds){greater(segment->start, inputs.lo), lesser(segment->end, inputs.hi)};
}

static double edge_at(const struct band_segment *segment, enum side side, double x)
{
    return sign_of(side) * segment_value(segment, x) + segment->error;
}

struct bounds band_extent(const struct activation_band *band, struct bounds inputs)
{
    struct bounds values = {INFINITY, -INFINITY};
    for (const struct band_segment *each = band_segment(band, inputs.lo); each; each = next_within(each, inputs)) {
        const struct bounds part = part_within(each, inputs);
        const double first = segment_value(each, part.lo), last = segment_value(each, part.hi);
        values.lo = lesser(values.lo, lesser(first, last) - each->error);
        values.hi = greater(values.hi, greater(first, last) + each->error);
    }
    return values;
}

/* The middle of the band is straight but for its steps between segments, and f is within an error of it at either end.
 */
struct band_change band_change(const struct activation_band *band, struct bounds inputs)
{
    struct band_change change = {.values = band_extent(band, inputs)};
    double error = 0;
    for (const struct band_segment *each = band_segment(band, inputs.lo); each; each = next_within(each, inputs)) {
        change.slope = greater(change.slope, fabs(each->slope));
        error = greater(error, each->error);
        if (next_within(each, inputs))
            change.jumps += fabs(segment_value(each + 1, each->end) - segment_value(each, each->end));
    }
    change.jumps += 2 * error;
    return change;
}

double band_peak(const struct activation_band *band, struct bounds inputs, enum side side)
{
    double peak = inputs.lo, highest = -INFINITY;
    for (const struct band_segment *each = band_segment(band, inputs.lo); each; each = next_within(each, inputs)) {
        const struct bounds part = part_within(each, inputs);
        const double x = sign_of(side) * each->slope > 0 ? part.hi : part.lo;
        const double value = sign_of(side) * segment_value(each, x);
        if (value > highest) {
            highest = value;
            peak = x;
        }
    }
    return peak;
}

static void steepen(struct slopes *slopes, const struct band_segment *segment, struct anchor anchor, double x)
{
    const double rise = edge_at(segment, anchor.side, x) - anchor.height;
    if (x < anchor.x)
        slopes->left = greater(slopes->left, rise / (anchor.x - x));
    if (x > anchor.x)
        slopes->right = greater(slopes->right, rise / (x - anchor.x));
}

/* A line that is over a segment's edge at both ends is over it in between. */
struct slopes band_slopes(const struct activation_band *band, struct bounds inputs, struct anchor anchor)
{
    struct slopes slopes = {-INFINITY, -INFINITY};
    for (const struct band_segment *each = band_segment(band, inputs.lo); each; each = next_within(each, inputs)) {
        const struct bounds part = part_within(each, inputs);
        steepen(&slopes, each, anchor, part.lo);
        steepen(&slopes, each, anchor, part.hi);
    }
    return slopes;
}

static double curvature_at(const struct band_segment *segment, struct anchor anchor, double slope, double x)
{
    const double run = x - anchor.x, excess = edge_at(segment, anchor.side, x) - anchor.height - slope * run;
    return excess > 0 ? excess / (run * run) : 0;
}

/* On a segment the excess over the line is a + b run, and its ratio to run^2 is level only at run = -2a/b. */
double band_curvature(const struct activation_band *band, struct bounds inputs, struct anchor anchor, double slope)
{
    double curvature = 0;
    for (const struct band_segment *each = band_segment(band, inputs.lo); each; each = next_within(each, inputs)) {
        const struct bounds part = part_within(each, inputs);
        const double a = edge_at(each, anchor.side, anchor.x) - anchor.height;
        const double b = sign_of(anchor.side) * each->slope - slope;
        const double level = b == 0 ? part.lo : lesser(greater(anchor.x - 2 * a / b, part.lo), part.hi);
        curvature = greater(curvature, curvature_at(each, anchor, slope, part.lo));
        curvature = greater(curvature, curvature_at(each, anchor, slope, level));
        curvature = greater(curvature, curvature_at(each, anchor, slope, part.hi));
    }
    return curvature;
}
