/* A row's figures by band of input, for --by-range. */
#ifndef ACTPREC_SWEEP_BREAKDOWN_H
#define ACTPREC_SWEEP_BREAKDOWN_H

#include "sweep/sweep.h"

/* Call before the rows run. A narrow range is cut into equal parts if `wanted` allows; anything else goes by binades.
 */
void breakdown_prepare(struct sweep *sweep, enum breakdown wanted);
/* The row's bands, joined into the equal parts, or where binades are alike. */
struct bands breakdown_of(const struct sweep *sweep, const struct row *row);

/* Whether a --range is short enough to be read on a linear scale. */
bool sweep_range_is_narrow(const struct sweep *sweep);

#endif
