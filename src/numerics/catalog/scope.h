/* A graph with a function's inputs and parameters in it, into which that function's formulas are read. */
#ifndef ACTPREC_NUMERICS_CATALOG_SCOPE_H
#define ACTPREC_NUMERICS_CATALOG_SCOPE_H

#include "numerics/catalog/function.h"
#include "numerics/expr/parse.h"

struct scope {
    struct expr *expr; /* the caller frees it */
    struct binding names[INPUT_COUNT + MAX_PARAMETERS + 1];
    size_t count;
    node_id u, up;            /* the input u, and what --up puts in its place */
    node_id incoming, stored; /* as in struct reading */
    bool for_autograd;
    const struct function *function;
    struct reading_choices choices; /* those made in reading the last formula */
};

struct scope scope_open(const struct function *function);
node_id scope_parse(struct scope *scope, const char *source, struct error *error);
/* A definition that has been checked before, read as mathematics. */
node_id scope_parse_definition(struct scope *scope, const char *source);
/* Applies --up to everything read so far, and returns what became of `root`. */
node_id scope_apply_up(struct scope *scope, node_id root);

/* The formula's result times u, as a new string. */
char *times_up(const char *formula);

#endif
