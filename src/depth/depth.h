/* A signal through wide layers at initialisation, with no normalisation or residual path. A layer's inputs are normal,
 * with variance gain * q, where q is the mean square of the layer before. A figure that does not exist is NaN. */
#ifndef ACTPREC_DEPTH_DEPTH_H
#define ACTPREC_DEPTH_DEPTH_H

#include "depth/profile.h"

enum { MAX_LAYERS = 10000 };

/* The options as text, NULL if not given; all is borrowed. */
struct depth_request {
    struct request sweep;
    const char *layers, *gain, *bias, *fan_in, *samples;
};

/* One function in one format. */
struct descent {
    const struct row_spec *spec;
    struct depth_layer *layers; /* after one with no finite result, every figure is NaN */
    /* Layers count from 1; 0 means that there is none. */
    size_t first_unsafe;         /* overflow is more likely than the risk */
    size_t first_input_overflow; /* so is an input beyond the input format */
    size_t first_nonfinite;      /* so is a y that is not finite */
    size_t first_clipped;        /* the earliest of those three; later layers follow only what stays finite */
    size_t first_vanished;       /* the root mean square is below the format's least positive value */
    double steady_gain;          /* the gain at which the first layer leaves q at 1 */
    /* d log(q out) / d log(q in): a steady signal is stable where this is below 1, and runs away where it is above. */
    double steady_slope;
    double least_slope; /* over the scales that the format holds well; each of them is steady for some gain */
};

struct depth {
    struct sweep sweep;
    size_t layer_count;
    double gain, bias;
    uint64_t fan_in, samples; /* 0 if not given */
    double dead_share;
    struct descent *descents; /* one for each row of the sweep */
    size_t count;
};

/* Free the result on failure too. It must not move afterwards. */
bool depth_run(const struct depth_request *request, struct depth *depth, struct error *error);
void depth_free(struct depth *depth);

#endif
