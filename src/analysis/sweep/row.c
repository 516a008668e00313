#include "analysis/sweep/row.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

void row_free_segments(struct row *row)
{
    for (size_t i = 0; i < row->segment_count; i++) {
        tally_free(&row->segments[i].tally);
        free(row->segments[i].strips.items);
        free(row->segments[i].cells);
    }
    free(row->segments);
    row->segments = NULL;
    row->segment_count = 0;
}

void row_free(struct row *row)
{
    implementation_free(&row->implementation);
    row_free_segments(row);
    tally_free(&row->tally);
    free(row->cuts);
    free(row->bands);
    free(row->map);
    free(row->overflows.items);
}

void row_add_cut(struct row *row, uint64_t position)
{
    size_t place = row->cut_count;
    APPEND(row->cuts, row->cut_count, position);
    for (; place > 0 && row->cuts[place - 1] > position; place--)
        row->cuts[place] = row->cuts[place - 1];
    row->cuts[place] = position;
    row->wants_bands = true;
}

void row_cut_around(struct row *row, double lo, double hi)
{
    row_add_cut(row, inputs_below(row->inputs, lo));
    row_add_cut(row, inputs_below(row->inputs, nextafter(hi, INFINITY)));
}

void row_list_specials(struct row *row)
{
    const enum specials specials = row->inputs->format.specials;
    row->special_count = 0;
    if (row->input_count > 1 || specials == SPECIALS_NONE)
        return;
    if (specials == SPECIALS_IEEE) {
        row->special[row->special_count++] = (struct special){.x = INFINITY};
        row->special[row->special_count++] = (struct special){.x = -INFINITY};
    }
    row->special[row->special_count++] = (struct special){.x = NAN};
}

struct span row_extent(const struct row *row)
{
    return row->samples ? (struct span){0, row->samples - 1} : row->span;
}

double row_x(const struct row *row, uint64_t position)
{
    return inputs_value(row->inputs, position);
}

uint64_t totals_faults(const struct totals *totals)
{
    return totals->classes[CLASS_SPURIOUS_NONFINITE].count + totals->classes[CLASS_SPURIOUS_ZERO].count +
           totals->classes[CLASS_WRONG_SIGN].count;
}

bool row_class_is_possible(const struct row *row, enum input_class kind)
{
    const struct totals *const totals = &row->tally.totals;
    const struct runs *const runs = &row->tally.runs[kind];
    if (totals->classes[kind].count == 0 || totals->classes[kind].probability > 0)
        return totals->classes[kind].count > 0;
    if (row->input_count > 1)
        return row->inputs->distribution.kind != DIST_UNIFORM && inputs_reach(row->inputs, totals->extent[kind]);
    for (size_t i = 0; i < runs->kept; i++)
        if (inputs_reach(row->inputs, runs->spans[i]))
            return true;
    return runs->count > runs->kept &&
           inputs_reach(row->inputs, (struct span){totals->extent[kind].last, totals->extent[kind].last});
}

static double strips_probability(const struct row *row, double factor)
{
    double sum = 0, weight[INPUT_COUNT - 1] = {1, 1};
    for (size_t i = 0; i < row->overflows.count; i++) {
        const struct strip *const strip = &row->overflows.items[i];
        for (int k = 0; k < row->input_count - 1; k++)
            if (i == 0 || strip->position[k] != strip[-1].position[k])
                weight[k] =
                    inputs_scaled_mass(row->inputs, (struct span){strip->position[k], strip->position[k]}, factor);
        if (weight[0] * weight[1] > 0)
            sum += weight[0] * weight[1] *
                   inputs_scaled_mass(row->inputs, (struct span){strip->first, strip->last}, factor);
    }
    return sum;
}

double row_probability_at(const struct row *row, enum input_class kind, double factor)
{
    const struct runs *const runs = &row->tally.runs[kind];
    if (row->inputs->histogram || row->samples || runs->count > runs->kept)
        return NAN;
    if (row->input_count > 1)
        return kind == CLASS_OVERFLOW ? fmin(strips_probability(row, factor), 1) : NAN;
    double sum = 0;
    for (size_t i = 0; i < runs->kept; i++)
        sum += inputs_scaled_mass(row->inputs, runs->spans[i], factor);
    return fmin(sum, 1);
}

static double distance_from_zero(const struct row *row, uint64_t first, uint64_t last)
{
    return fmax(0, fmax(format_edge(&row->inputs->format, first), -format_edge(&row->inputs->format, last + 1)));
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
        for (int k = 0; k < row->input_count - 1; k++)
            largest = fmax(largest, distance_from_zero(row, strip->position[k], strip->position[k]));
        radius = fmin(radius, largest);
    }
    return radius;
}

/* A factor above `factor` worth trying. The probability need not rise steadily, so the steps are short, and none
 * passes over a factor that puts the distribution's centre in a run. */
static double next_factor(const struct row *row, double factor)
{
    const struct distribution *const distribution = &row->inputs->distribution;
    const double centre = distribution->kind == DIST_UNIFORM     ? distribution->location / 2 + distribution->scale / 2
                          : distribution->kind == DIST_LOGNORMAL ? exp(distribution->location)
                                                                 : distribution->location;
    const struct runs *const runs = &row->tally.runs[CLASS_OVERFLOW];
    double next = factor * (row->input_count > 1 ? 1.25 : 1.05);
    for (size_t i = 0; i < runs->kept; i++) {
        const double hit = (row_x(row, runs->spans[i].first) + row_x(row, runs->spans[i].last)) / 2 / centre;
        next = hit > factor && hit < next ? hit : next;
    }
    return next;
}

double row_scale_at_risk(const struct row *row, double risk)
{
    const struct distribution *const distribution = &row->inputs->distribution;
    const double least = 0x1p-1000, radius = overflow_radius(row);
    if (isinf(radius) || isnan(row_probability_at(row, CLASS_OVERFLOW, 1)))
        return NAN;
    if (row_probability_at(row, CLASS_OVERFLOW, least) >= risk)
        return 0;
    double below = least;
    while (below < 1 / least && radius > 0 &&
           row->input_count * (distribution_mass(distribution, -INFINITY, -radius / below / 2) +
                               distribution_mass(distribution, radius / below / 2, INFINITY)) <
               risk)
        below *= 2;
    /* Once nearly all the inputs are beyond the format's largest value, nothing changes. */
    const double max = row->inputs->format.max;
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

bool map_part(struct span whole, size_t index, struct span *part)
{
    const uint64_t length = span_length(whole), parts = length < MAP_CELLS ? length : MAP_CELLS;
    *part = (struct span){whole.first + length * index / parts, whole.first + length * (index + 1) / parts - 1};
    return index < parts;
}
