/* A row's figures by band of input, for --by-range. */
#ifndef ACTPREC_ANALYSIS_SWEEP_BREAKDOWN_H
#define ACTPREC_ANALYSIS_SWEEP_BREAKDOWN_H

#include "analysis/sweep/sweep.h"

/* Call before the row runs. A narrow range is cut into equal parts; anything else goes by binades. */
void breakdown_prepare(const struct sweep *sweep, struct row *row);
/* The bands, with binades that are alike joined. The caller frees them. */
struct band *breakdown_bands(const struct row *row, size_t *count);

/* Whether a --range is short enough to be read on a linear scale. */
bool sweep_range_is_narrow(const struct sweep *sweep);

#endif
