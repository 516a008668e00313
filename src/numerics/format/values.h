/* The values of a format, by bit pattern and by rank. Ranks number the finite values from 0 in increasing order,
 * with -0 before +0. Modifiers play no part here. */
#ifndef ACTPREC_NUMERICS_FORMAT_VALUES_H
#define ACTPREC_NUMERICS_FORMAT_VALUES_H

#include "base/number.h"
#include "numerics/format/format.h"

#include <stdint.h>

/* Consecutive ranks, both ends included. */
struct span {
    uint64_t first, last;
};

static inline uint64_t span_length(struct span span)
{
    return span.last - span.first + 1;
}

double format_decode(const struct format *format, uint32_t code);
/* For a value that the format has, infinities and NaN included. */
uint32_t format_encode(const struct format *format, double value);

uint64_t format_value_count(const struct format *format);
double format_value(const struct format *format, uint64_t rank);
/* For a finite value that the format has. */
uint64_t format_rank(const struct format *format, double value);
/* How many values are less than `limit`. */
uint64_t format_count_below(const struct format *format, double limit);
/* The ranks that share this one's sign and exponent field. Their values are evenly spaced. */
struct span format_binade(const struct format *format, uint64_t rank);
/* The reals between edge(rank) and edge(rank + 1) round to that rank; the outermost edges are infinite. */
double format_edge(const struct format *format, uint64_t rank);

/* The fewest digits that tell a value from its neighbours, for people to read. Short exact values stay exact. */
struct digits format_digits(const struct format *format, double value);

#endif
