/* A watch of a live model as a report. */
#ifndef ACTPREC_TENSOR_LIVE_REPORT_H
#define ACTPREC_TENSOR_LIVE_REPORT_H

#include "tensor/live/kinds.h"
#include "tensor/words/report.h"

/* All that is said, and the picture if it is wanted. */
void live_report(const struct tensor_study *study, struct report *report);

/* The parts of that. There is a survey for each of the first `count` storages. */
void live_summarise(const struct tensor_study *study, const struct live_survey *surveys, size_t count,
                    struct report *report);
struct chart live_chart(const struct tensor_study *study, const struct live_survey *survey);

/* "fp16", or "e4m3 with tensor scaling". */
struct phrase live_storage_name(const struct tensor_study *study, size_t storage);

#endif
