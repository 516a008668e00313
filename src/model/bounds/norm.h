/* A normalisation, and a matrix that it feeds. Whatever enters it, its z is sqrt(width) t for a point t of the unit
 * ball, so each row of the matrix gives an affine function of t. */
#ifndef ACTPREC_MODEL_BOUNDS_NORM_H
#define ACTPREC_MODEL_BOUNDS_NORM_H

#include "model/bounds/allowance.h"
#include "model/checkpoint/network.h"

struct normalisation {
    size_t width;
    bool centred;
    double epsilon;
    double *gain, *shift;
    struct storing storing;
    /* Rounding moves an output by a few units of its gain's size times |z|, plus its shift's size. */
    double *gain_size, *shift_size;
};

/* Its output is multiplied by `factor`. */
struct normalisation norm_read(const struct stored_norm *stored, double factor, struct storing storing);
void norm_free(struct normalisation *norm);

struct channel norm_channel(const struct normalisation *norm, size_t index);

/* `point` gets the point of the unit sphere at which the bound is reached. */
struct stage_bound norm_bound(const struct normalisation *norm, double *point);

/* On the length of its whole output. */
struct stage_bound norm_length(const struct normalisation *norm);

/* The input that it turns into this point, in floats that fp16 can hold too. The caller frees it. */
float *norm_witness(const struct normalisation *norm, const double *point);

/* Its z for that input, over sqrt(width). The caller frees it. */
double *norm_point_of(const struct normalisation *norm, const float *input);

/* The output of the greatest magnitude, with its sign. */
double norm_replay(const struct normalisation *norm, const float *input);

/* A row's result is within `error` of centre + radius s, where s = direction . t is in [-1, 1]. */
struct unit {
    double centre, radius, error;
    double drift; /* how far the model's own rounding can move it */
    double bias;  /* the part of the centre that may be added after the sum is stored */
};

static inline struct bounds unit_extent(struct unit unit)
{
    return (struct bounds){unit.centre - unit.radius - unit.error, unit.centre + unit.radius + unit.error};
}

struct stage_bound unit_bound(struct unit unit);

/* `direction` gets a vector of length 1 or 0. */
struct unit norm_fold(const struct normalisation *norm, const float *weights, double bias, double *direction);

/* Gets each panel of a layer's rows, on any thread. */
typedef void fold_visitor(void *context, struct matrix_panel rows, struct matrix directions, const struct unit *units);

/* Folds a layer, `panel` rows at a time. The visitor may be NULL. The caller frees the units. */
struct unit *norm_fold_layer(const struct normalisation *norm, const struct stored_layer *layer, size_t panel,
                             size_t threads, fold_visitor *visit, void *context);

/* The largest of a layer's results, and the input of the normalisation that reaches it. */
struct layer_peak {
    struct stage_bound bound;
    double reached;
    float *witness;
};

struct layer_peak norm_layer_peak(const struct normalisation *norm, const struct stored_layer *layer,
                                  const struct unit *units);

#endif
