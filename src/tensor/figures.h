/* From a tensor's sums to its figures, and to the judgement whether a storage holds it. */
#ifndef ACTPREC_TENSOR_FIGURES_H
#define ACTPREC_TENSOR_FIGURES_H

#include "tensor/analysis.h"

/* They follow from what the format does to a plain Gaussian. */
struct held_limits held_limits_for(const struct storage *storage);

/* Fills in a result whose `elements` and `estimated` are set. `sums` has an item for each storage, and `bins` is needed
 * for the recipe `none` and for a picture. */
void tensor_figures_derive(const struct tensor_analysis *analysis, const struct moments *moments,
                           const struct cast_sums *sums, const struct bins *bins, struct tensor_result *result);
/* Whether a derived result would get the same verdicts from any figures that a rough cast's bounds allow. */
bool tensor_verdicts_are_firm(const struct tensor_analysis *analysis, const struct cast_sums *sums,
                              const struct tensor_result *result);

#endif
