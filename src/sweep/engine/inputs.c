#include "sweep/engine/inputs.h"

#include "base/bounds.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_KEPT = 1 << 20 };

static const double even_enough = 2e-4, linear_enough = 2e-2, straight_enough = 5e-5;

struct inputs *inputs_new(const struct format *format, const struct distribution *distribution,
                          const struct histogram *histogram)
{
    struct inputs *const inputs = allocate(1, sizeof *inputs);
    *inputs = (struct inputs){
        *format, *distribution, histogram, histogram ? histogram->count : format_value_count(format), NULL, NULL};
    inputs_load(inputs);
    return inputs;
}

void inputs_free(struct inputs *inputs)
{
    inputs_unload(inputs);
    free(inputs);
}

bool inputs_are_dense(const struct inputs *inputs)
{
    return !inputs->histogram && inputs->count > MOST_KEPT;
}

bool inputs_are_symmetric(const struct inputs *inputs)
{
    for (uint64_t i = 0; inputs->weights && i < inputs->count; i++)
        if (fabs(inputs->weights[i] - inputs->weights[inputs->count - 1 - i]) > 1e-9 * inputs->weights[i])
            return false;
    return inputs->weights != NULL;
}

void inputs_load(struct inputs *inputs)
{
    if (inputs->values || inputs->histogram || inputs_are_dense(inputs))
        return;
    inputs->values = allocate(inputs->count + LANE_ARRAY, sizeof *inputs->values);
    inputs->weights = allocate(inputs->count, sizeof *inputs->weights);
    for (uint64_t i = 0; i < inputs->count; i++) {
        inputs->values[i] = format_value(&inputs->format, i);
        inputs->weights[i] = inputs_mass(inputs, (struct span){i, i});
    }
}

void inputs_unload(struct inputs *inputs)
{
    free(inputs->values);
    free(inputs->weights);
    inputs->values = inputs->weights = NULL;
}

double inputs_value(const struct inputs *inputs, uint64_t position)
{
    if (inputs->values)
        return inputs->values[position];
    return inputs->histogram ? inputs->histogram->values[position] : format_value(&inputs->format, position);
}

/* How many positions come before a rank of the format. */
static uint64_t before_rank(const struct inputs *inputs, uint64_t rank)
{
    if (!inputs->histogram)
        return rank;
    struct bisection search = {0, inputs->count};
    while (search.lo < search.hi)
        bisection_halve(&search,
                        format_rank(&inputs->format, inputs->histogram->values[bisection_middle(search)]) < rank);
    return search.lo;
}

uint64_t inputs_below(const struct inputs *inputs, double limit)
{
    return before_rank(inputs, format_count_below(&inputs->format, limit));
}

bool inputs_within(const struct inputs *inputs, double lo, double hi, struct span *span)
{
    const uint64_t first = inputs_below(inputs, lo), end = inputs_below(inputs, nextafter(hi, INFINITY));
    *span = (struct span){first, end - 1};
    return first < end;
}

struct span inputs_binade(const struct inputs *inputs, uint64_t position)
{
    const struct span ranks =
        format_binade(&inputs->format, format_rank(&inputs->format, inputs_value(inputs, position)));
    return (struct span){before_rank(inputs, ranks.first), before_rank(inputs, ranks.last + 1) - 1};
}

const double *inputs_block(const struct inputs *inputs, const struct lanes *lanes, uint64_t first, size_t n,
                           double *buffer)
{
    if (inputs->values)
        return inputs->values + first;
    const double start = inputs_value(inputs, first);
    if (!inputs->histogram)
        lanes->ramp(buffer, start, format_spacing(&inputs->format, start), n);
    for (size_t i = 0; inputs->histogram && i < n; i++)
        buffer[i] = inputs->histogram->values[first + i];
    return buffer;
}

uint64_t inputs_elements(const struct inputs *inputs, struct span span)
{
    const struct histogram *const histogram = inputs->histogram;
    return histogram ? histogram->before[span.last + 1] - histogram->before[span.first] : span_length(span);
}

double inputs_scaled_mass(const struct inputs *inputs, struct span span, double factor)
{
    return distribution_mass(&inputs->distribution, format_edge(&inputs->format, span.first) / factor,
                             format_edge(&inputs->format, span.last + 1) / factor);
}

double inputs_mass(const struct inputs *inputs, struct span span)
{
    if (inputs->histogram)
        return (double)inputs_elements(inputs, span) / (double)inputs->histogram->before[inputs->count];
    return inputs_scaled_mass(inputs, span, 1);
}

double inputs_positive_share(const struct inputs *inputs, struct span span)
{
    const double first = inputs_value(inputs, span.first), whole = inputs_mass(inputs, span);
    if (first != 0 || signbit(first) || whole == 0)
        return first > 0;
    /* Data has true zeros, and a format with one zero gives it the small negative reals too. */
    if (inputs->histogram)
        return 1 - inputs_mass(inputs, (struct span){span.first, span.first}) / whole;
    return distribution_mass(&inputs->distribution, 0, format_edge(&inputs->format, span.last + 1)) / whole;
}

double inputs_mass_beyond_end(const struct inputs *inputs, bool positive)
{
    const double edge = inputs->format.max + format_spacing(&inputs->format, inputs->format.max) / 2;
    if (inputs->histogram)
        return 0;
    return positive ? distribution_mass(&inputs->distribution, edge, INFINITY)
                    : distribution_mass(&inputs->distribution, -INFINITY, -edge);
}

double inputs_mass_beyond(const struct inputs *inputs)
{
    return inputs_mass_beyond_end(inputs, false) + inputs_mass_beyond_end(inputs, true);
}

bool inputs_reach(const struct inputs *inputs, struct span span)
{
    return inputs->histogram || distribution_reaches(&inputs->distribution, format_edge(&inputs->format, span.first),
                                                     format_edge(&inputs->format, span.last + 1));
}

/* Whether the weights follow a straight line whose ends differ by at most `slack`. The densities have one peak, so a
 * bend between the ends shows in the total. */
static bool is_straight(const struct inputs *inputs, struct span span, double slack, double *first, double *last)
{
    const double mean = inputs_mass(inputs, span) / (double)span_length(span);
    *first = *last = 0;
    if (mean == 0)
        return true;
    *first = inputs_mass(inputs, (struct span){span.first, span.first});
    *last = inputs_mass(inputs, (struct span){span.last, span.last});
    const double underflow = 1e-320;
    return fabs(*first - *last) <= slack * mean + underflow &&
           fabs((*first + *last) / 2 - mean) <= straight_enough * mean + underflow;
}

double inputs_even_weight(const struct inputs *inputs, struct span span)
{
    double first, last;
    return !inputs->weights && !inputs->histogram && is_straight(inputs, span, even_enough, &first, &last)
               ? (first + last) / 2
               : NAN;
}

double inputs_weigh(const struct inputs *inputs, const struct lanes *lanes, uint64_t first, const double *errors,
                    size_t n)
{
    if (inputs->weights)
        return lanes->dot(inputs->weights + first, errors, n);
    double weights[LANE_ARRAY], start, end;
    if (inputs->histogram || n <= 2) {
        for (size_t i = 0; i < n; i++)
            weights[i] = inputs_mass(inputs, (struct span){first + i, first + i});
    } else if (is_straight(inputs, (struct span){first, first + n - 1}, linear_enough, &start, &end)) {
        lanes->ramp(weights, start, (end - start) / (double)(n - 1), n);
    } else {
        return inputs_weigh(inputs, lanes, first, errors, n / 2) +
               inputs_weigh(inputs, lanes, first + n / 2, errors + n / 2, n - n / 2);
    }
    return lanes->dot(weights, errors, n);
}
