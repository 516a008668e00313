/* Formulas as algebra: sums and products are flat, sorted and collected, so that equal terms have one number. A term
 * says nothing about the order of its operations. Its constants are doubles, and nothing here needs to be exact,
 * since whatever is made from a term is then tried on every input. */
#ifndef ACTPREC_FIX_TERMS_H
#define ACTPREC_FIX_TERMS_H

#include "numerics/expr/expr.h"

typedef int32_t term_id;

enum {
    NO_TERM = -1,
    TERM_INVALID, /* has no value, or is too large; so is whatever is made from it */
    TERM_ONE,
    TERM_ZERO,
    TERM_X,
    TERM_VARIABLES, /* the first of a rule's a, b and c */
    MAX_ITEMS = 12,
};

/* A coefficient in a sum, a whole power in a product, and 1 for an operand. */
struct item {
    term_id term;
    double weight;
};

/* OP_ADD is a sum and OP_MUL a product. A number is a multiple of TERM_ONE, the empty product, and a multiple of
 * anything is a sum of one item. */
struct term {
    enum op op;
    int count;
    bool is_transcendental; /* somewhere inside */
    uint32_t visit;         /* term_replace's memory: its number, and what it made of this term */
    term_id became;
    struct item items[];
};

struct terms {
    struct term **at;
    size_t count;
    term_id *index;
    size_t index_size;
    uint32_t visit;
    uint64_t work; /* how many terms were asked for */
};

struct terms terms_new(void);
void terms_free(struct terms *terms);

/* The operation in double precision. */
double operation_value(enum op op, double a, double b, double c);

term_id term_number(struct terms *terms, double value);
/* p*a + q*b */
term_id term_sum(struct terms *terms, double p, term_id a, double q, term_id b);
term_id term_scaled(struct terms *terms, double factor, term_id a);
/* a * b^power */
term_id term_product(struct terms *terms, term_id a, term_id b, int power);
/* For every operation but those two. */
term_id term_apply(struct terms *terms, enum op op, const term_id operand[MAX_OPERANDS]);
/* The same operation as `like`, with these terms in its items. */
term_id term_rebuilt(struct terms *terms, term_id like, const term_id *items);

/* As a factor times a term that has none. */
struct item term_split(struct terms *terms, term_id a);
bool term_is_number(const struct terms *terms, term_id a, double *value);

/* Puts `to` wherever `from` occurs, as a whole term, or as some of the items of a sum or a product. */
term_id term_replace(struct terms *terms, term_id root, term_id from, term_id to);

#endif
