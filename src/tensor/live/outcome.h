/* From a watch's counts to each row's figures, and to whether it counts against a format. */
#ifndef ACTPREC_TENSOR_LIVE_OUTCOME_H
#define ACTPREC_TENSOR_LIVE_OUTCOME_H

#include "tensor/analysis.h"
#include "tensor/live/file.h"

/* Whether histograms can answer the request. */
bool live_check_request(const struct tensor_analysis *analysis, struct error *error);

/* Fills in the figures of a result that has none yet. */
bool live_cast(const struct tensor_analysis *analysis, const struct recorded_tensor *tensor,
               struct tensor_result *result, struct error *error);

/* Once every row is read: excuses those that do not count. */
bool live_excuse(struct tensor_analysis *analysis, struct error *error);

/* Whether a format is one that recipes apply to the inputs of linear layers alone. */
static inline bool is_for_linear_layers(const struct format *format)
{
    return format_width(format) <= 8;
}

#endif
