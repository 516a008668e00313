/* Formulas as graphs. Nodes sit in one array with operands before their users, so a loop is a traversal and no
 * formula is deep enough to exhaust the stack. */
#ifndef ACTPREC_NUMERICS_EXPR_EXPR_H
#define ACTPREC_NUMERICS_EXPR_EXPR_H

#include "numerics/expr/op.h"
#include "numerics/format/format.h"

#include <gmp.h>
#include <stdint.h>

enum input { INPUT_X, INPUT_U, INPUT_V, INPUT_COUNT };
enum { MAX_OPERANDS = 3 };

/* What keeps a node from being an exact constant. Input k has the bit 1 << k. */
enum {
    DEPENDS_ON_INPUTS = (1 << INPUT_COUNT) - 1,
    DEPENDS_ON_SEED = 1 << INPUT_COUNT,
    DEPENDS_ON_TYPE = DEPENDS_ON_SEED << 1,
    DEPENDS_ON_INFINITY = DEPENDS_ON_SEED << 2,
};

extern const char *const input_names[INPUT_COUNT];

typedef int32_t node_id;
enum { NO_NODE = -1 };

struct node {
    enum op op;
    node_id operand[MAX_OPERANDS]; /* NO_NODE where unused */
    int32_t detail;                /* which input, number, format or annotation; or a mark, as below */
    unsigned depends;              /* 0 in an exact constant */
    int32_t offset;                /* where it stands in the text it was read from */
};

static inline bool node_reads(const struct node *node, enum input input)
{
    return node->depends >> input & 1;
}

struct number {
    mpq_t value;
    char *spelling;
};

/* The derivative at this node's kink is that of the constant branch, whatever the rest of the formula does. */
enum { FLAT_KINK = 1 };
/* In a sum or a comparison, PyTorch's CPU first rounds a constant to the tensor's type, and its GPU may not. */
enum { CPU_ROUNDS_CONSTANT = 2 };
/* That of a quotient that is PyTorch's reciprocal, which has a rule of its own in autograd. */
enum { RECIPROCAL = 3 };

/* A result may lie this far from a: relative * |a| + absolute + ulps spacings. */
struct tolerance {
    double relative, absolute, ulps;
};

/* What a call or an approximate step knows beside its operands. */
struct annotation {
    const char *name;                  /* static */
    const struct intrinsic *intrinsic; /* supplies the tolerance, if not NULL */
    struct tolerance tolerance;
};

struct expr {
    struct node *nodes;
    size_t count;
    struct number *numbers;
    size_t number_count;
    struct format *casts;
    size_t cast_count;
    struct annotation *annotations;
    size_t annotation_count;
    node_id *index; /* a hash table of the nodes, when equal ones are shared */
    size_t index_size;
};

/* One result of a graph, which it owns. */
struct formula {
    struct expr *expr;
    node_id root;
};

/* Sharing saves work, but changes the order in which autograd sums, so formulas that are read keep every node. */
enum sharing { KEEP_REPEATS, SHARE_REPEATS };

struct expr *expr_new(enum sharing sharing);
void expr_free(struct expr *expr);

node_id expr_input(struct expr *expr, enum input input);
node_id expr_number(struct expr *expr, mpq_srcptr value, const char *spelling);
node_id expr_fraction(struct expr *expr, long numerator, unsigned long denominator);
node_id expr_cast(struct expr *expr, const struct format *format, node_id a);
/* `format` may be fp64. Unlike a cast, this gives a type to the result and to what is computed from it. */
node_id expr_convert(struct expr *expr, const struct format *format, node_id a);
node_id expr_annotated(struct expr *expr, enum op op, const struct annotation *annotation, node_id a, node_id b,
                       node_id c);
node_id expr_op0(struct expr *expr, enum op op);
node_id expr_op1(struct expr *expr, enum op op, node_id a);
node_id expr_op2(struct expr *expr, enum op op, node_id a, node_id b);
node_id expr_op3(struct expr *expr, enum op op, node_id a, node_id b, node_id c);

/* 1 or 0. Any operand but zero is true. */
node_id expr_and(struct expr *expr, node_id a, node_id b);
node_id expr_or(struct expr *expr, node_id a, node_id b);
node_id expr_not(struct expr *expr, node_id a);

/* Adds a copy of one node of `from`, with the given operands. */
node_id expr_copy_node(struct expr *expr, const struct expr *from, node_id id, const node_id operand[MAX_OPERANDS]);
/* Makes the node of `to` that stands for node `id` of `from`, whose operands became `operand`. */
typedef node_id rewriter(struct expr *to, const struct expr *from, node_id id, const node_id operand[MAX_OPERANDS]);
/* Rewrites `root` and all that it uses into `to`. With expr_copy_node, that is a plain copy. */
node_id expr_rewrite(struct expr *to, const struct expr *from, node_id root, rewriter *rewrite);
/* The same for every node. Returns what each became; the caller frees it. */
node_id *expr_rewrite_all(struct expr *to, const struct expr *from, rewriter *rewrite);

/* A value whose gradient is the code's own: `gradient` is what `input` receives when the value receives `incoming`, a
 * node of OP_SEED. Whatever `value` passes back itself is added to that. */
node_id expr_own_gradient(struct expr *expr, node_id value, node_id input, node_id incoming, node_id gradient);
/* That gradient of such a node, for another incoming one. */
node_id expr_own_gradient_for(struct expr *expr, node_id id, node_id incoming);
/* Makes every user of node `old` use the earlier node `replacement`. Not for graphs that share repeats. */
void expr_substitute(struct expr *expr, node_id old, node_id replacement);
/* Whether two formulas were built alike, node for node. */
bool formula_equal(const struct formula *a, const struct formula *b);

/* For each node up to `root`, how often `root` uses it; `root` itself counts once. The caller frees it. */
uint32_t *expr_uses(const struct expr *expr, node_id root);
/* The same, counting only the uses of a node's value in an emulation, and not those of its type or its derivative. */
uint32_t *expr_emulated_uses(const struct expr *expr, node_id root);
/* Whether the node is a number as typed, perhaps negated. */
bool expr_literal(const struct expr *expr, node_id id, mpq_ptr value);

#endif
