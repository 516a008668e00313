/* The calls in a formula that need more than its syntax: a catalogue function by name, and `approx`. */
#ifndef ACTPREC_NUMERICS_CATALOG_CALL_H
#define ACTPREC_NUMERICS_CATALOG_CALL_H

#include "numerics/catalog/catalog.h"
#include "numerics/expr/expr.h"

/* A function of one input as a framework runs it: one operation, computed in fp32 and stored once, with a gradient of
 * its own. As mathematics it is the definition. A parameter that is NO_NODE has its default. */
node_id catalog_call(struct expr *expr, const struct activation *activation, node_id a,
                     const node_id parameters[MAX_PARAMETERS]);
/* Each bound is a constant of 0 or more, or NO_NODE. NO_NODE on failure. */
node_id catalog_approx(struct expr *expr, node_id a, node_id relative, node_id absolute, node_id ulps,
                       struct error *error);

#endif
