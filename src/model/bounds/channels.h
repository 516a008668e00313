/* Bounds, channel by channel, on what no normalisation feeds: tables, and layers whose inputs lie in intervals. The
 * caller frees what these return. */
#ifndef ACTPREC_MODEL_BOUNDS_CHANNELS_H
#define ACTPREC_MODEL_BOUNDS_CHANNELS_H

#include "model/bounds/norm.h"

/* Of any one row of the table, times `factor`. */
struct channel *table_channels(const struct slice *table, double factor, struct storing storing);

/* Each input has as many columns of the layer, side by side, as a convolution has taps. */
struct channel *layer_channels(const struct stored_layer *layer, const struct channel *inputs, size_t count,
                               struct storing storing);

struct channel *unit_channels(const struct unit *units, size_t count);
struct channel *norm_channels(const struct normalisation *norm);

/* The same interval for every channel. */
struct channel *equal_channels(struct channel channel, size_t count);

/* Either may be NULL, and both are taken. */
struct channel *channels_hull(struct channel *a, struct channel *b, size_t count);

#endif
