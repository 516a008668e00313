#include "model/bounds/channels.h"

#include "base/memory.h"
#include "model/bounds/drift.h"

#include <stdlib.h>

/* A table's value is stored, and so are the factor and their product. */
enum { TABLE_ROUNDINGS = 3 };

struct channel *table_channels(const struct slice *table, double factor, struct storing storing)
{
    struct channel *const channels = equal_channels((struct channel){{INFINITY, -INFINITY}, 0}, table->columns);
    float *const row = allocate(table->columns, sizeof *row);
    for (size_t r = 0; r < table->rows; r++) {
        slice_read(table, r, 1, row);
        for (size_t k = 0; k < table->columns; k++)
            channels[k].values =
                (struct bounds){lesser(channels[k].values.lo, row[k]), greater(channels[k].values.hi, row[k])};
    }
    for (struct channel *channel = channels; channel < channels + table->columns; channel++) {
        const double size = factor * bounds_magnitude(channel->values);
        channel->values = (struct bounds){-rounded_up(-factor * channel->values.lo, size),
                                          rounded_up(factor * channel->values.hi, size)};
        channel->drift = roundings(storing.unit, TABLE_ROUNDINGS) * (size + factor * storing.floor);
    }
    free(row);
    return channels;
}

struct channel *layer_channels(const struct stored_layer *layer, const struct channel *inputs, size_t count,
                               struct storing storing)
{
    const size_t columns = layer->weight.columns, taps = columns / count;
    struct channel *const channels = allocate(layer->weight.rows, sizeof *channels);
    struct row_inputs drifts = row_inputs_new(storing, columns);
    double *const biases = slice_vector(&layer->bias, layer->weight.rows, 0);
    float *const row = allocate(columns, sizeof *row);
    for (size_t j = 0; j < columns; j++)
        row_inputs_set(&drifts, storing, j, bounds_magnitude(inputs[j / taps].values), inputs[j / taps].drift);
    for (size_t k = 0; k < layer->weight.rows; k++) {
        slice_read(&layer->weight, k, 1, row);
        double lo = biases[k], hi = biases[k], mass = fabs(biases[k]);
        for (size_t j = 0; j < columns; j++) {
            const struct bounds input = inputs[j / taps].values;
            lo += lesser(row[j] * input.lo, row[j] * input.hi);
            hi += greater(row[j] * input.lo, row[j] * input.hi);
            mass += fabsf(row[j]) * bounds_magnitude(input);
        }
        /* The sum may be stored before its bias is added. */
        const struct bounds values = {-rounded_up(-lo, mass), rounded_up(hi, mass)};
        const double unbiased = bounds_magnitude((struct bounds){lo - biases[k], hi - biases[k]});
        channels[k] = (struct channel){values, row_drift(&drifts, row, biases[k]) +
                                                   greater(0, unbiased - bounds_magnitude(values))};
    }
    free(row);
    free(biases);
    free(drifts.weights);
    return channels;
}

struct channel *unit_channels(const struct unit *units, size_t count)
{
    struct channel *const channels = allocate(count, sizeof *channels);
    for (size_t i = 0; i < count; i++)
        channels[i] =
            (struct channel){unit_extent(units[i]), unit_bound(units[i]).rounded - unit_bound(units[i]).exact};
    return channels;
}

struct channel *norm_channels(const struct normalisation *norm)
{
    struct channel *const channels = allocate(norm->width, sizeof *channels);
    for (size_t i = 0; i < norm->width; i++)
        channels[i] = norm_channel(norm, i);
    return channels;
}

struct channel *equal_channels(struct channel channel, size_t count)
{
    struct channel *const channels = allocate(count, sizeof *channels);
    for (size_t i = 0; i < count; i++)
        channels[i] = channel;
    return channels;
}

struct channel *channels_hull(struct channel *a, struct channel *b, size_t count)
{
    if (!a || !b)
        return a ? a : b;
    for (size_t i = 0; i < count; i++)
        a[i] = channel_hull(a[i], b[i]);
    free(b);
    return a;
}
