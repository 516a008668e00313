/* A formula of several inputs that is f(the others) * g(the ranging input), such as x*sigmoid(u). Each factor is
 * evaluated once for each of its own inputs, and only the product is formed for every pair. */
#ifndef ACTPREC_REFERENCE_PRODUCT_H
#define ACTPREC_REFERENCE_PRODUCT_H

#include "vector/lanes.h"

struct product;

/* NULL unless the formula has that shape, and g has a modest value at every value of the format. */
struct product *product_new(struct evaluator *evaluator, const struct formula *formula, enum input ranging,
                            const struct format *inputs);
void product_free(struct product *product);

/* Sets the other inputs. False if f has no modest value there. */
bool product_fix(struct product *product, struct evaluator *evaluator, struct place place);
/* Gives each input a struct truth, which is certain where `margin` is not negative, and is within 2^-50 of r in any
 * case. Returns a number no greater than any margin. */
double product_run(struct product *product, const struct lanes *lanes, const double *x, size_t n, double *value,
                   double *rest, double *margin);

#endif
