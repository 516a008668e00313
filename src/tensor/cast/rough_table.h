/* The rough cells of one function under one scale, made as they are first met. A size is |a| after scaling. */
#ifndef ACTPREC_TENSOR_CAST_ROUGH_TABLE_H
#define ACTPREC_TENSOR_CAST_ROUGH_TABLE_H

#include "tensor/activator.h"
#include "tensor/cast/cast.h"

#include <float.h>

/* An estimated size is good to this share of itself if it is surely lost. Else it is good to this share of the format's
 * relative spacing, times itself. Either may be off by the table's `negligible` more. */
#define ROUGH_ACCURACY 0x1p-17

enum { BINADE_CELLS = 1 << (FLT_MANT_DIG - 1 - OFFSET_BITS) };

struct rough_table {
    struct activator *activator;
    const struct cast_format *format;
    double multiplier, least_magnitude;
    float negligible;
    bool binade_met[CELLS / BINADE_CELLS], met[CELLS];
    struct rough_cell cells[CELLS]; /* most of it is never touched */
};

/* A cell decides nothing if it has results below `least_magnitude` that are not zero. The caller frees the table. */
struct rough_table *rough_table_new(struct activator *activator, const struct cast_format *format, double multiplier,
                                    double least_magnitude);
/* Makes the cell of x. Returns whether it was new. */
bool rough_table_meet(struct rough_table *table, float x);

#endif
