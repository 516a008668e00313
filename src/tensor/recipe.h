/* Scaling recipes. A recipe is the shape of the block that shares a scale, and a rule that makes the scale from the
 * block's largest magnitude. */
#ifndef ACTPREC_TENSOR_RECIPE_H
#define ACTPREC_TENSOR_RECIPE_H

#include "numerics/format/format.h"

#include <stdint.h>

/* In order of what they cost to store and to compute. */
enum recipe_kind {
    RECIPE_NONE,
    RECIPE_STATIC,
    RECIPE_TENSOR,
    RECIPE_DELAYED,
    RECIPE_ROW,
    RECIPE_TILE,
    RECIPE_BLOCK,
    RECIPE_MX,
    RECIPE_MX_CEIL,
    RECIPE_NVFP4,
    RECIPE_KINDS
};

/* Where the largest magnitude of the whole tensor comes from, if the rule needs it. */
enum tensor_amax { TENSOR_AMAX_UNUSED, TENSOR_AMAX_CURRENT, TENSOR_AMAX_REMEMBERED };

#define WHOLE_ROW UINT64_MAX

struct recipe {
    char name[48]; /* as it was typed */
    enum recipe_kind kind;
    uint64_t height, width; /* of a block, on the last two axes; 0 if the tensor has one scale */
    enum tensor_amax tensor_amax;
    uint64_t history; /* how many steps it remembers */
    float multiplier; /* if it is fixed */
    bool adjustable;  /* it takes :pow2, and a formula in place of its rule */
    bool pow2;
};

/* An element a is stored as q = cast(a*multiplier), the product being in fp32, and stands for q*unit. */
struct scaling {
    float multiplier;
    double unit;
};

bool recipe_parse(const char *text, struct recipe *recipe, struct error *error);
/* The recipes that suit a format, comma-separated. */
const char *recipes_suiting(const struct format *format, bool several_steps);
/* The format that elements are cast to. */
struct format recipe_element_format(const struct recipe *recipe, const struct format *format);
/* `amax` is the block's largest magnitude; with one scale for the tensor, it is `tensor_amax` again. */
struct scaling recipe_scaling(const struct recipe *recipe, const struct format *element_format, float amax,
                              float tensor_amax);
/* For a multiplier that a formula gave, which may be anything. */
struct scaling recipe_scaling_by(const struct recipe *recipe, float multiplier);

#endif
