/* Exponentials, logarithms and other functions as symbols of an algebra, at one place. The identities between them
 * hold exactly, so terms cancel before anything is rounded. Whatever has no certain value there fails the algebra. */
#ifndef ACTPREC_NUMERICS_EXACT_SYMBOLS_H
#define ACTPREC_NUMERICS_EXACT_SYMBOLS_H

#include "numerics/exact/evaluate.h"
#include "numerics/exact/fraction.h"

enum symbol_kind {
    SYMBOL_OPAQUE,
    SYMBOL_SMALL_EXP, /* exp(-argument) */
    SYMBOL_LOGARITHM, /* log(argument) */
};

struct symbol {
    enum symbol_kind kind;
    node_id node;
    struct fraction argument;
};

struct symbols {
    struct algebra algebra;
    struct expr *expr; /* where symbols and fractions are written out */
    struct evaluator *evaluator;
    const struct place *place;
    struct symbol items[MAX_SYMBOLS]; /* the first is the ranging input */
    int count;
    /* A new small exponential is this root of the exponential that needs it. Meeting exp(x/2) after exp(x) raises it,
     * and fails. */
    int root_degree;
};

struct symbols symbols_start(struct expr *expr, struct evaluator *evaluator, const struct place *place,
                             int root_degree);

/* Writes the fraction as its limit plus the rest, in which no large terms cancel. */
node_id symbols_write(struct symbols *symbols, struct fraction a);
/* All three if they are not known. */
unsigned symbols_signs(struct symbols *symbols, struct fraction a);

/* A node that was written into the symbols' graph: its rational value if it has one, or else a symbol. */
struct fraction symbols_opaque(struct symbols *symbols, node_id node);
struct fraction symbols_divide(struct symbols *symbols, struct fraction a, struct fraction b);
struct fraction symbols_whole_power(struct symbols *symbols, struct fraction a, int exponent);
struct fraction symbols_exp(struct symbols *symbols, struct fraction a);
struct fraction symbols_log(struct symbols *symbols, struct fraction a);

enum { MAX_WHOLE_POWER = 24 };
/* Whether the rational is an integer no larger than that. */
bool is_modest_integer(mpq_srcptr value, int *integer);

#endif
