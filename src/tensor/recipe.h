/* Scaling recipes: how the scale of a tensor or a block follows from its largest magnitude. */
#ifndef ACTPREC_TENSOR_RECIPE_H
#define ACTPREC_TENSOR_RECIPE_H

#include "format/format.h"

#include <stdint.h>

/* In order of what they cost to store and to compute. */
enum recipe_kind { RECIPE_NONE, RECIPE_TENSOR, RECIPE_DELAYED, RECIPE_BLOCK, RECIPE_MX, RECIPE_MX_CEIL, RECIPE_NVFP4 };

struct recipe {
    char name[48]; /* as it was typed */
    enum recipe_kind kind;
    uint64_t block;   /* how many elements share a scale; 0 for the whole tensor */
    uint64_t history; /* for delayed scaling, how many steps it remembers */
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
/* `amax` is the block's largest magnitude, and `tensor_amax` the tensor's; for delayed scaling, its history's. */
struct scaling recipe_scaling(const struct recipe *recipe, const struct format *element_format, float amax,
                              float tensor_amax);

#endif
