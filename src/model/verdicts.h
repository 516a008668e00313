/* What `actprec model` found: a plain record for the gate and the writers. */
#ifndef ACTPREC_MODEL_VERDICTS_H
#define ACTPREC_MODEL_VERDICTS_H

#include "base/text.h"
#include "model/bounds/allowance.h"
#include "model/stage.h"
#include "numerics/format/format.h"

/* From the best to the worst. */
enum safety { SAFETY_SAFE, SAFETY_OPEN, SAFETY_REACHABLE, SAFETY_COUNT };

extern const char *const safety_names[SAFETY_COUNT];

struct stage_result {
    char *module;        /* the sublayer that it belongs to */
    char *computed_by;   /* the layer within that */
    char *loaded_module; /* that layer, as transformers names it */
    size_t units;
    struct stage_bound bound; /* infinite where nothing could be proved */
    size_t additions;         /* of the residual stream up to here, each of which rounds */
    double reached;           /* with its sign; NaN if no input is known */
    float *witness;           /* the input of the normalisation that gives `reached`, or NULL */
    size_t witness_width;
    size_t *units_over; /* for each format; NULL where units are not counted */
    /* Of q and k: before their own normalisation, if they have one, and as they enter the scores. */
    struct stage_bound unnormed, final;
};

struct block_result {
    struct stage_result *stages[STAGE_COUNT]; /* NULL where the block has no such stage */
    size_t dead_units;
};

struct model_row {
    size_t block;
    enum stage stage;
    size_t format;
    enum safety safety;
};

/* What --fix wrote. */
struct fix_result {
    char *folder; /* NULL if there was no --fix */
    double residual_scale, weight_error;
    struct words changed;
    char *worst_tensor; /* by that error */
    bool widened, untied;
};

struct model_result {
    char *name, *type, *activation;
    char *range; /* of pixels or audio, as it was given; or NULL */
    bool gated, quadratic, quick, has_experts, takes_signals;
    bool replaced; /* the activation is not the model's own */
    size_t width;
    struct format_list formats;
    struct storing storing; /* that the rounded bounds allow for: the finest of the 16-bit formats */
    struct block_result *blocks;
    size_t block_count;
    struct model_row *rows; /* by block, then stage, then format */
    size_t row_count;
    double largest_square;           /* inside any normalisation */
    bool scale_reaches[STAGE_COUNT]; /* --fix can bring the stage down */
    const char *why_stream_is_fixed; /* static; NULL if it can be scaled */
    struct fix_result fix;
};

struct storing storing_for(struct format_list formats);

/* The greatest bound that is safe. */
double safe_limit(const struct format *format);

/* The bound that is held against that: with rounding, in a format of 16 bits. */
double bound_in(const struct model_result *model, struct stage_bound bound, size_t additions,
                const struct format *format);
enum safety safety_of(const struct model_result *model, const struct stage_result *result, const struct format *format);

/* Once every stage has its bound. */
void model_add_rows(struct model_result *model);

const struct stage_result *model_row_result(const struct model_result *model, const struct model_row *row);
const struct format *model_row_format(const struct model_result *model, const struct model_row *row);
double model_row_headroom(const struct model_result *model, const struct model_row *row);

/* The greatest power of two by which the stage can be multiplied and be safe; infinity if it is always zero. */
double model_row_safe_scale(const struct model_result *model, const struct model_row *row);

/* One stage in one format, over all the blocks. */
struct stage_survey {
    size_t blocks, of[SAFETY_COUNT], unbounded;
    /* By verdict, then by what was reached if that overflows, and otherwise by bound. NULL if no block has the stage.
     */
    const struct model_row *worst;
    double largest_bound;
};

void model_survey(const struct model_result *model, size_t format, struct stage_survey surveys[STAGE_COUNT]);
bool model_row_is_worse(const struct model_result *model, const struct model_row *a, const struct model_row *b);

void model_result_free(struct model_result *model);

#endif
