/* Which statements of a Python module or class give a name its value. Nothing is run, so any doubt counts as one. */
#ifndef ACTPREC_NUMERICS_SYNTAX_BINDINGS_H
#define ACTPREC_NUMERICS_SYNTAX_BINDINGS_H

#include "numerics/syntax/tree.h"

struct binder {
    const struct syntax *statement;
    const struct syntax *outermost; /* the statement of the block itself that holds it */
    bool plain;                     /* it is a definition, an import or an assignment with "=" */
};

struct binders {
    struct binder *items; /* the caller frees it */
    size_t count;
};

/* The name "*" finds each `from ... import *`. */
struct binders binders_of(const struct syntax *block, const char *name);

#endif
