/* The smooth functions of balls: by a Taylor series near zero, by a limit far from it, and between the two by the
 * function's own pieces, which the emulation shares. So a new function needs nothing here. */
#ifndef ACTPREC_NUMERICS_REFERENCE_BALL_FUNCTIONS_H
#define ACTPREC_NUMERICS_REFERENCE_BALL_FUNCTIONS_H

#include "numerics/reference/ball/strip.h"
#include "numerics/reference/piece_cache.h"

struct ball_functions;

/* `neighbour` is any cache among those that hold the functions' pieces. */
struct ball_functions *ball_functions_new(const struct piece_cache *neighbour, const struct strip_loops *loops,
                                          struct piece_builder *builder);
void ball_functions_free(struct ball_functions *functions);

/* Each returns the lanes that certainly have no value. `out` is not an operand. */
lane_set ball_function(struct ball_functions *functions, enum op op, const struct ball_strip *a, struct ball_strip *out,
                       size_t n);
/* As exp(exponent * log|base|), with the sign that a whole exponent gives. */
lane_set ball_power(struct ball_functions *functions, const struct ball_strip *base, const struct ball_strip *exponent,
                    struct ball_strip *out, size_t n);

#endif
