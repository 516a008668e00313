/* For each format: which tensors fare worst in it, and which recipe to choose. */
#ifndef ACTPREC_TENSOR_RANK_H
#define ACTPREC_TENSOR_RANK_H

#include "tensor/analysis.h"

/* A named tensor in all the steps that have it, or an unnamed one in its one file. */
struct layer {
    const struct tensor_result *first, *last;
    const struct tensor_result *peak;      /* the step with the largest magnitude */
    const struct tensor_result *nonfinite; /* the first that holds an infinity or a NaN; or NULL */
};

static inline const struct tensor_result *layer_next(const struct tensor_result *result)
{
    return result->name ? result->later : NULL;
}

/* The value furthest from zero that a figure takes, and where; 0 and NULL if it is zero or absent everywhere. */
struct extreme {
    double value;
    const struct tensor_result *at;
};

/* A storage at its worst over some layers. */
struct assessment {
    size_t storage;
    size_t held;                   /* how many of the layers, in every step */
    struct extreme relative_error; /* infinite if an element is broken */
    struct extreme bias, saturated_share, lost_share, lost_mass, broken;
};

struct ranked_layer {
    const struct layer *layer;
    struct assessment shown, best;
    bool overflows; /* without scaling */
    bool chosen_holds;
};

struct format_ranking {
    const struct format *format;
    struct assessment *recipes; /* over all the layers, in the order given */
    size_t recipe_count;
    const struct assessment *shown; /* `none` if that was tried, else the first */
    /* The cheapest that holds every finite layer; failing that, the one that holds most, with the least error. */
    const struct assessment *chosen;
    /* Nobody scales a 16-bit forward pass: the layers that overflow it run in a wider format. */
    bool keeps_wide;
    bool takes_loss_scale;       /* 16-bit gradients that need a scale, and that one scale suits */
    struct ranked_layer *layers; /* worst first */
    size_t overflowing;
    const struct tensor_result *first_saturated; /* under `shown`, if the tensors have steps; or NULL */
    struct bounds window;                        /* that suits every gradient; if there is none, every tensor */
};

struct tensor_rankings {
    struct layer *layers;
    size_t layer_count, finite_layers, nonfinite_layers, gradient_layers;
    bool has_nonzeros;
    const struct tensor_result *peak;           /* the largest magnitude of all */
    const struct tensor_result *first_overflow; /* in any format without scaling, or not finite; or NULL */
    struct layer trend; /* the tensor, named or not, that reaches furthest in several steps; zeroed if none has them */
    struct format_ranking *formats;
    size_t format_count;
};

struct tensor_rankings tensor_rankings_of(const struct tensor_analysis *analysis);
void tensor_rankings_free(struct tensor_rankings *rankings);

#endif
