/* Bounds a function on whole ranges of inputs by interval arithmetic, so that most of a tensor's elements need no
 * closer look. */
#ifndef ACTPREC_TENSOR_CEILING_H
#define ACTPREC_TENSOR_CEILING_H

#include "base/bounds.h"
#include "numerics/exact/evaluate.h"

/* The floats that share so many leading bits have one height. */
enum { RUNG_BITS = 13 };

/* Start it with its formula, of x, and zeros. */
struct ceiling {
    const struct formula *formula;
    struct evaluator evaluator;
    bool is_known[1 << RUNG_BITS];
    float height[1 << RUNG_BITS];
};

/* For inputs of one sign, or zero alone: bounds that fp32 rounds as it does the least and the greatest magnitude that
 * the formula may have. NaN if it has no value on any of them. */
struct bounds ceiling_magnitudes(struct ceiling *ceiling, struct bounds inputs);
/* No float from zero to x has a finite result of greater magnitude. */
float ceiling_height(struct ceiling *ceiling, float x);

#endif
