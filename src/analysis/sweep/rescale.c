#include "analysis/sweep/rescale.h"

#include <math.h>

static double strips_probability(const struct row *row, double factor)
{
    double sum = 0, weight[INPUT_COUNT - 1] = {1, 1};
    for (size_t i = 0; i < row->overflows.count; i++) {
        const struct strip *const strip = &row->overflows.items[i];
        for (int k = 0; k < row->spec->input_count - 1; k++)
            if (i == 0 || strip->position[k] != strip[-1].position[k])
                weight[k] = inputs_scaled_mass(row->spec->inputs, (struct span){strip->position[k], strip->position[k]},
                                               factor);
        if (weight[0] * weight[1] > 0)
            sum += weight[0] * weight[1] *
                   inputs_scaled_mass(row->spec->inputs, (struct span){strip->first, strip->last}, factor);
    }
    return sum;
}

double row_probability_at(const struct row *row, enum input_class kind, double factor)
{
    const struct runs *const runs = &row->tally.runs[kind];
    if (row->spec->inputs->histogram || row->spec->samples || runs->count > runs->kept)
        return NAN;
    if (row->spec->input_count > 1)
        return kind == CLASS_OVERFLOW ? fmin(strips_probability(row, factor), 1) : NAN;
    double sum = 0;
    for (size_t i = 0; i < runs->kept; i++)
        sum += inputs_scaled_mass(row->spec->inputs, runs->spans[i], factor);
    return fmin(sum, 1);
}

static double distance_from_zero(const struct row *row, uint64_t first, uint64_t last)
{
    return fmax(
        0, fmax(format_edge(&row->spec->inputs->format, first), -format_edge(&row->spec->inputs->format, last + 1)));
}

/* Nothing overflows unless some input is at least this large. */
static double overflow_radius(const struct row *row)
{
    const struct runs *const runs = &row->tally.runs[CLASS_OVERFLOW];
    double radius = INFINITY;
    for (size_t i = 0; i < runs->kept; i++)
        radius = fmin(radius, distance_from_zero(row, runs->spans[i].first, runs->spans[i].last));
    for (size_t i = 0; i < row->overflows.count; i++) {
        const struct strip *const strip = &row->overflows.items[i];
        double largest = distance_from_zero(row, strip->first, strip->last);
        for (int k = 0; k < row->spec->input_count - 1; k++)
            largest = fmax(largest, distance_from_zero(row, strip->position[k], strip->position[k]));
        radius = fmin(radius, largest);
    }
    return radius;
}

/* A factor above `factor` worth trying. The probability need not rise steadily, so the steps are short, and none
 * passes over a factor that puts the distribution's centre in a run. */
static double next_factor(const struct row *row, double factor)
{
    const struct distribution *const distribution = &row->spec->inputs->distribution;
    const double centre = distribution->kind == DIST_UNIFORM     ? distribution->location / 2 + distribution->scale / 2
                          : distribution->kind == DIST_LOGNORMAL ? exp(distribution->location)
                                                                 : distribution->location;
    const struct runs *const runs = &row->tally.runs[CLASS_OVERFLOW];
    double next = factor * (row->spec->input_count > 1 ? 1.25 : 1.05);
    for (size_t i = 0; i < runs->kept; i++) {
        const double hit =
            (row_x(row->spec, runs->spans[i].first) + row_x(row->spec, runs->spans[i].last)) / 2 / centre;
        next = hit > factor && hit < next ? hit : next;
    }
    return next;
}

double row_scale_at_risk(const struct row *row, double risk)
{
    const struct distribution *const distribution = &row->spec->inputs->distribution;
    const double least = 0x1p-1000, radius = overflow_radius(row);
    if (isinf(radius) || isnan(row_probability_at(row, CLASS_OVERFLOW, 1)))
        return NAN;
    if (row_probability_at(row, CLASS_OVERFLOW, least) >= risk)
        return 0;
    double below = least;
    while (below < 1 / least && radius > 0 &&
           row->spec->input_count * (distribution_mass(distribution, -INFINITY, -radius / below / 2) +
                                     distribution_mass(distribution, radius / below / 2, INFINITY)) <
               risk)
        below *= 2;
    /* Once nearly all the inputs are beyond the format's largest value, nothing changes. */
    const double max = row->spec->inputs->format.max;
    double above = next_factor(row, below);
    while (row_probability_at(row, CLASS_OVERFLOW, above) < risk) {
        if (above > 1 / least || distribution_mass(distribution, -max / above, max / above) < 1e-9 * risk)
            return NAN;
        below = above;
        above = next_factor(row, above);
    }
    while (above - below > 1e-10 * above) {
        const double middle = (below + above) / 2;
        *(row_probability_at(row, CLASS_OVERFLOW, middle) < risk ? &below : &above) = middle;
    }
    return above;
}

struct overflow_growth row_overflow_growth(const struct row *row)
{
    static const double multiples[OVERFLOW_SHARES] = {1, 2, 8};
    const struct row_spec *const spec = row->spec;
    const struct distribution *const distribution = &spec->inputs->distribution;
    const double size = distribution_size(distribution), start = exp2(ceil(log2(row->safe_scale * size)));
    const double positive = distribution_mass(distribution, 0, INFINITY);
    struct overflow_growth growth = {
        .of_quadratic_branch = spec->function->activation && spec->function->activation->quadratic &&
                               spec->order == ORDER_VALUE && positive > 0 &&
                               row->tally.totals.extent[CLASS_OVERFLOW].first > inputs_below(spec->inputs, 0)};
    for (int i = 0; i < OVERFLOW_SHARES; i++) {
        growth.size[i] = start * multiples[i];
        growth.share[i] = row_probability_at(row, CLASS_OVERFLOW, growth.size[i] / size) /
                          (growth.of_quadratic_branch ? positive : 1);
    }
    return growth;
}
