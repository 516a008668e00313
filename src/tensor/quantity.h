/* What is stored for each element: x itself, an activation or its derivative. As in a kernel, it is f(x) rounded to
 * fp32, then multiplied in fp32 by a gated unit's g(u), which is mostly u itself, and then by the incoming gradient. */
#ifndef ACTPREC_TENSOR_QUANTITY_H
#define ACTPREC_TENSOR_QUANTITY_H

#include "numerics/catalog/function.h"

enum { HADAMARD_SIZE = 16 };

/* Where the tensors that go with those of x come from. With neither, there are none. */
struct partner_request {
    const char *glob;  /* picks them by name */
    const char *files; /* holds them; with several steps, a comma-separated list */
};

/* The options' texts, NULL where not given. */
struct quantity_request {
    const char *fn, *def, *param, *order, *up, *incoming, *hadamard;
    struct partner_request up_tensors, incoming_tensors;
};

struct quantity {
    struct function_list functions; /* one, or none for x itself */
    enum order order;
    bool paired; /* u varies */
    bool halves; /* x and u are the halves of the last axis */
    float incoming;
    bool rotated;
    char *description; /* "the gradient of gelu"; NULL for x itself */
};

static inline bool partner_given(const struct partner_request *partner)
{
    return partner->glob || partner->files;
}

/* Free the quantity on failure too. */
bool quantity_parse(const struct quantity_request *request, struct quantity *quantity, struct error *error);
void quantity_free(struct quantity *quantity);

/* The factor that depends on x, or on u, as an exact formula whose input is x. Its expr is NULL where the factor is
 * the input itself; otherwise the caller frees that. */
struct formula quantity_factor(const struct quantity *quantity, enum input input);

#endif
