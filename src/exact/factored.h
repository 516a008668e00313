/* A value as a power of one decay times an enclosure. An enclosure alone keeps no small term beside exp(x), so it
 * cannot tell how far exp(x)/(1 + exp(x)) is from 1; here that divisor is exp(x) * (1 + exp(-x)). */
#ifndef ACTPREC_EXACT_FACTORED_H
#define ACTPREC_EXACT_FACTORED_H

#include "exact/functions.h"

struct factored {
    struct factor outer; /* its power is 0 where there is none */
    struct enclosure inner;
};

/* An arithmetic operation, power or logarithm; a unary one ignores b. False where the factors tell nothing new. */
bool factored_operation(const struct domain *domain, enum op op, const struct factored *a, const struct factored *b,
                        struct factored *result);
bool factored_has_function(enum op op);
/* Such a function of a large argument, which has this decay. False unless it grows or decays exponentially. */
bool factored_function(const struct domain *domain, enum op op, const struct decay *decay, bool negative,
                       struct factored *result);
struct enclosure factored_value(const struct domain *domain, const struct factored *a);

#endif
