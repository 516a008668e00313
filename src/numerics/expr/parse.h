/* Reads a formula, as typed or as pasted from Python, Triton, C or CUDA. Code means what its own language says, or is
 * refused. src/syntax parses the text, and expr/lower turns the tree into nodes. */
#ifndef ACTPREC_NUMERICS_EXPR_PARSE_H
#define ACTPREC_NUMERICS_EXPR_PARSE_H

#include "numerics/expr/expr.h"
#include "numerics/syntax/user_parameters.h"

struct binding {
    const char *name;
    node_id node;
};

enum { MAX_CALL_PARAMETERS = 5 };

/* What the layers above know. */
struct reading_hooks {
    /* Adds " NAME?" for each parameter of a catalogue function of one input; false if there is no such function. */
    bool (*parameters_of)(const char *function, struct text *names);
    /* A parameter that is NO_NODE has its default. */
    node_id (*call)(struct expr *expr, const char *function, node_id a, const node_id parameters[MAX_CALL_PARAMETERS]);
    node_id (*approximate)(struct expr *expr, node_id a, node_id relative, node_id absolute, node_id ulps,
                           struct error *error);
    /* Of an exact constant; NaN if it is not known. */
    double (*value_of)(const struct expr *expr, node_id id);
};

struct reading {
    const struct binding *names; /* the inputs, y and the function's parameters */
    size_t name_count;
    struct user_parameters parameters;
    const struct reading_hooks *hooks; /* NULL for the program's own formulas, which call none of that */
    bool as_mathematics;               /* declarations then round nothing */
    bool for_autograd;                 /* an autograd function's `backward` is read too */
    node_id incoming, stored;          /* the g and y of a call that names its arguments; NO_NODE in a value's code */
};

/* What a reading had to choose. */
struct reading_choices {
    char input[INPUT_COUNT][80]; /* what the code calls each input, cut short if need be; or empty */
    uint64_t parameters_used;    /* a bit for each */
    bool is_triton, has_own_backward, takes_incoming;
};

/* Adds the code to `expr`. NO_NODE on failure. */
node_id expr_read(struct expr *expr, const char *source, const struct reading *reading, struct reading_choices *choices,
                  struct error *error);
/* The same for a formula in the given names alone. */
node_id expr_parse(struct expr *expr, const char *source, const struct binding *names, size_t name_count,
                   struct error *error);

#endif
