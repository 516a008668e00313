/* Bounds, witnesses and verdicts for every block of a checkpoint, one block in memory at a time. */
#ifndef ACTPREC_MODEL_ANALYSIS_H
#define ACTPREC_MODEL_ANALYSIS_H

#include "base/parallel.h"
#include "model/checkpoint/checkpoint.h"
#include "model/verdicts.h"

struct model_request {
    const char *name;       /* of the model, as the user gave it */
    const char *activation; /* NULL for the model's own */
    struct format_list formats;
    bool quick;
    size_t threads;
    struct progress *progress; /* may be NULL */
};

/* Free the report on failure too. */
bool model_analyse(const struct checkpoint *checkpoint, const struct model_request *request, struct model_result *model,
                   struct error *error);

#endif
