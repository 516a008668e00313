/* The factors that make a checkpoint fit a format, and leave it the same network. */
#ifndef ACTPREC_MODEL_FIX_PLAN_H
#define ACTPREC_MODEL_FIX_PLAN_H

#include "model/checkpoint/checkpoint.h"
#include "model/verdicts.h"

/* A packed tensor holds q, k and v at most. */
enum { MAX_SCALED_PARTS = 3 };

struct tensor_scaling {
    struct scaled_part {
        struct slice slice;
        double factor;
    } parts[MAX_SCALED_PARTS];
    size_t count; /* 0 if the tensor stays as it is */
    bool one_plus;
};

struct fix_plan {
    int stream_power;
    struct tensor_scaling *scalings; /* for each tensor of the file */
    /* A tied head may have to get weights of its own. */
    const struct stored_head *untied;
    struct tensor_scaling new_head; /* of the embedding's tensor, if the file holds none for the head */
};

/* `model` has the checkpoint's bounds, in the one format. */
struct fix_plan fix_plan_for(const struct checkpoint *checkpoint, const struct model_result *model);
void fix_plan_free(struct fix_plan *plan);

#endif
