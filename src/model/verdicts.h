/* What `actprec model` found: a plain record for the gate and the writers. */
#ifndef ACTPREC_MODEL_VERDICTS_H
#define ACTPREC_MODEL_VERDICTS_H

#include "numerics/format/format.h"

enum stage { STAGE_NORM, STAGE_PRE, STAGE_UP, STAGE_ACT, STAGE_PRODUCT, STAGE_OUT, STAGE_COUNT };
/* From the best to the worst. */
enum safety { SAFETY_SAFE, SAFETY_OPEN, SAFETY_REACHABLE, SAFETY_COUNT };

extern const char *const stage_names[STAGE_COUNT];
extern const char *const safety_names[SAFETY_COUNT];

struct stage_result {
    char *module; /* the one that computes it */
    size_t units;
    double bound;
    double reached; /* with its sign; NaN if nothing was searched for */
    float *witness; /* the input of the normalisation that gives `reached`, or NULL */
};

struct block_result {
    char *module;
    struct stage_result stages[STAGE_COUNT]; /* zeroed where the block has no such stage */
    size_t dead_units;
};

struct model_row {
    size_t block;
    enum stage stage;
    const struct format *format;
    enum safety safety;
    size_t units_over; /* only where stage_counts_units */
};

struct model_result {
    char *name, *type, *activation;
    bool gated, quadratic, quick;
    bool replaced; /* the activation is not the model's own */
    size_t width, units;
    struct format_list formats;
    struct block_result *blocks;
    size_t block_count;
    struct model_row *rows; /* by block, then stage, then format */
    size_t row_count;
};

bool has_stage(const struct model_result *model, enum stage stage);
bool stage_counts_units(enum stage stage);
/* The greatest bound that is safe: the rest is left for the rounding of a real computation. */
double safe_limit(const struct format *format);
enum safety safety_of(const struct stage_result *result, const struct format *format);

const struct model_row *model_row_at(const struct model_result *model, size_t block, enum stage stage,
                                     const struct format *format);
const struct stage_result *model_row_result(const struct model_result *model, const struct model_row *row);
double model_row_headroom(const struct model_result *model, const struct model_row *row);
/* The greatest power of two by which the stage can be multiplied and be safe; infinity if it is always zero. */
double model_row_safe_scale(const struct model_result *model, const struct model_row *row);
/* By verdict, then by what was reached if that overflows, and otherwise by bound. */
bool model_row_is_worse(const struct model_result *model, const struct model_row *a, const struct model_row *b);
const struct model_row *block_worst_row(const struct model_result *model, size_t block, const struct format *format);
void model_result_free(struct model_result *model);

#endif
