#include "sweep/rescale.h"

#include "base/bounds.h"

#include <math.h>

/* The distribution, widened, and then a factor for all of its values. */
struct rescaled {
    struct distribution distribution;
    double factor;
};

static struct rescaled rescale(const struct row *row, enum rescaling how, double factor)
{
    const struct distribution *const given = &row->spec->inputs->distribution;
    return how == SCALE_ALL ? (struct rescaled){*given, factor}
                            : (struct rescaled){distribution_widened(given, factor), 1};
}

static double mass_between(const struct rescaled *rescaled, double lo, double hi)
{
    return distribution_mass(&rescaled->distribution, lo / rescaled->factor, hi / rescaled->factor);
}

static double span_mass(const struct row *row, const struct rescaled *rescaled, struct span span)
{
    const struct format *const in = &row->spec->inputs->format;
    return mass_between(rescaled, format_edge(in, span.first), format_edge(in, span.last + 1));
}

static double strips_probability(const struct row *row, const struct rescaled *rescaled)
{
    double sum = 0, weight[INPUT_COUNT - 1] = {1, 1};
    for (size_t i = 0; i < row->overflows.count; i++) {
        const struct strip *const strip = &row->overflows.items[i];
        for (int k = 0; k < row->spec->input_count - 1; k++)
            if (i == 0 || strip->position[k] != strip[-1].position[k])
                weight[k] = span_mass(row, rescaled, (struct span){strip->position[k], strip->position[k]});
        if (weight[0] * weight[1] > 0)
            sum += weight[0] * weight[1] * span_mass(row, rescaled, (struct span){strip->first, strip->last});
    }
    return sum;
}

double row_probability_at(const struct row *row, enum input_class kind, enum rescaling how, double factor)
{
    const struct runs *const runs = &row->tally.runs[kind];
    if (row->spec->inputs->histogram || row->spec->samples || runs->count > runs->kept)
        return NAN;
    const struct rescaled rescaled = rescale(row, how, factor);
    if (row->spec->input_count > 1)
        return kind == CLASS_OVERFLOW ? fmin(strips_probability(row, &rescaled), 1) : NAN;
    double sum = 0;
    for (size_t i = 0; i < runs->kept; i++)
        sum += span_mass(row, &rescaled, runs->spans[i]);
    return fmin(sum, 1);
}

static double distance_from(double pivot, const struct row *row, uint64_t first, uint64_t last)
{
    const struct format *const in = &row->spec->inputs->format;
    return fmax(0, fmax(format_edge(in, first) - pivot, pivot - format_edge(in, last + 1)));
}

/* Nothing overflows unless some input is at least this far from the pivot. */
static double overflow_radius(const struct row *row, double pivot)
{
    const struct runs *const runs = &row->tally.runs[CLASS_OVERFLOW];
    double radius = INFINITY;
    for (size_t i = 0; i < runs->kept; i++)
        radius = fmin(radius, distance_from(pivot, row, runs->spans[i].first, runs->spans[i].last));
    for (size_t i = 0; i < row->overflows.count; i++) {
        const struct strip *const strip = &row->overflows.items[i];
        double largest = distance_from(pivot, row, strip->first, strip->last);
        for (int k = 0; k < row->spec->input_count - 1; k++)
            largest = fmax(largest, distance_from(pivot, row, strip->position[k], strip->position[k]));
        radius = fmin(radius, largest);
    }
    return radius;
}

/* A factor above `factor` worth trying. The probability need not rise steadily, so the steps are short, and none
 * passes over a factor that puts the distribution's centre in a run. */
static double next_factor(const struct row *row, enum rescaling how, double factor)
{
    const double centre = distribution_centre(&row->spec->inputs->distribution);
    const struct runs *const runs = &row->tally.runs[CLASS_OVERFLOW];
    double next = factor * (row->spec->input_count > 1 ? 1.25 : 1.05);
    for (size_t i = 0; how == SCALE_ALL && i < runs->kept; i++) {
        const double hit =
            (row_x(row->spec, runs->spans[i].first) + row_x(row->spec, runs->spans[i].last)) / 2 / centre;
        next = hit > factor && hit < next ? hit : next;
    }
    return next;
}

/* At least the chance that some input lies further than `radius` from the pivot. */
static double chance_outside(const struct row *row, const struct rescaled rescaled, double pivot, double radius)
{
    return row->spec->input_count *
           (mass_between(&rescaled, -INFINITY, pivot - radius) + mass_between(&rescaled, pivot + radius, INFINITY));
}

double row_factor_at_risk(const struct row *row, enum rescaling how, double risk)
{
    const double pivot = how == SCALE_ALL ? 0 : distribution_centre(&row->spec->inputs->distribution);
    const double least = 0x1p-1000, radius = overflow_radius(row, pivot);
    if (isinf(radius) || isnan(row_probability_at(row, CLASS_OVERFLOW, how, 1)))
        return NAN;
    if (row_probability_at(row, CLASS_OVERFLOW, how, least) >= risk)
        return 0;
    double below = least;
    while (below < 1 / least && radius > 0 && chance_outside(row, rescale(row, how, 2 * below), pivot, radius) < risk)
        below *= 2;
    const double max = row->spec->inputs->format.max;
    double above = next_factor(row, how, below);
    while (row_probability_at(row, CLASS_OVERFLOW, how, above) < risk) {
        /* Once nearly all the inputs are beyond the format's largest value, nothing changes. */
        const struct rescaled rescaled = rescale(row, how, above);
        if (above > 1 / least || mass_between(&rescaled, -max, max) < 1e-9 * risk)
            return NAN;
        below = above;
        above = next_factor(row, how, above);
    }
    struct bounds factor = {below, above};
    while (factor.hi - factor.lo > 1e-10 * factor.hi)
        bounds_halve(&factor, row_probability_at(row, CLASS_OVERFLOW, how, bounds_middle(factor)) < risk);
    return factor.hi;
}
