/* Bounds, witnesses and verdicts for every stage of a checkpoint, one sublayer in memory at a time. */
#ifndef ACTPREC_MODEL_ANALYSIS_H
#define ACTPREC_MODEL_ANALYSIS_H

#include "base/parallel.h"
#include "model/checkpoint/checkpoint.h"
#include "model/verdicts.h"

enum model_effort {
    EFFORT_QUICK,  /* no product of matrices */
    EFFORT_BOUNDS, /* no search and no tightening, so every bound scales with the weights */
    EFFORT_FULL
};

struct model_request {
    const char *name;       /* of the model, as the user gave it */
    const char *activation; /* NULL for the model's own */
    const char *range;      /* of pixels or audio, as --range has it; may be NULL */
    struct format_list formats;
    enum model_effort effort;
    size_t threads;
    struct progress *progress; /* may be NULL */
};

/* Free the result on failure too. */
bool model_analyse(const struct checkpoint *checkpoint, const struct model_request *request, struct model_result *model,
                   struct error *error);

#endif
