/* Formulas as graphs. Nodes sit in one array with operands before their users, so a loop is a traversal and no
 * formula is deep enough to exhaust the stack. */
#ifndef ACTPREC_EXPR_EXPR_H
#define ACTPREC_EXPR_EXPR_H

#include "expr/op.h"
#include "format/format.h"

#include <gmp.h>
#include <stdint.h>

enum input { INPUT_X, INPUT_U, INPUT_V, INPUT_COUNT };
enum { DEPENDS_ON_SEED = 1 << INPUT_COUNT, MAX_OPERANDS = 3 };

extern const char *const input_names[INPUT_COUNT];

typedef int32_t node_id;
enum { NO_NODE = -1 };

struct node {
    enum op op;
    node_id operand[MAX_OPERANDS]; /* NO_NODE where unused */
    int32_t detail;                /* which input, number or cast */
    unsigned depends;              /* a bit for each input; 0 in a constant */
    int32_t offset;                /* where it stands in the text it was read from */
};

struct number {
    mpq_t value;
    char *spelling;
};

struct expr {
    struct node *nodes;
    size_t count;
    struct number *numbers;
    size_t number_count;
    struct format *casts;
    size_t cast_count;
    node_id *index; /* a hash table of the nodes, when equal ones are shared */
    size_t index_size;
};

/* One result of a graph, which it owns. */
struct formula {
    struct expr *expr;
    node_id root;
};

/* Sharing saves work, but changes the order in which autograd sums, so typed formulas keep every node. */
enum sharing { KEEP_REPEATS, SHARE_REPEATS };

struct expr *expr_new(enum sharing sharing);
void expr_free(struct expr *expr);

node_id expr_input(struct expr *expr, enum input input);
node_id expr_number(struct expr *expr, mpq_srcptr value, const char *spelling);
node_id expr_fraction(struct expr *expr, long numerator, unsigned long denominator);
node_id expr_cast(struct expr *expr, const struct format *format, node_id a);
node_id expr_op0(struct expr *expr, enum op op);
node_id expr_op1(struct expr *expr, enum op op, node_id a);
node_id expr_op2(struct expr *expr, enum op op, node_id a, node_id b);
node_id expr_op3(struct expr *expr, enum op op, node_id a, node_id b, node_id c);

/* Adds a copy of one node of `from`, with the given operands. */
node_id expr_copy_node(struct expr *expr, const struct expr *from, node_id id, const node_id operand[MAX_OPERANDS]);
/* Makes the node of `to` that stands for node `id` of `from`, whose operands became `operand`. */
typedef node_id rewriter(struct expr *to, const struct expr *from, node_id id, const node_id operand[MAX_OPERANDS]);
/* Rewrites `root` and all that it uses into `to`. With expr_copy_node, that is a plain copy. */
node_id expr_rewrite(struct expr *to, const struct expr *from, node_id root, rewriter *rewrite);
/* The same for every node. Returns what each became; the caller frees it. */
node_id *expr_rewrite_all(struct expr *to, const struct expr *from, rewriter *rewrite);

/* Makes every user of node `old` use the earlier node `replacement`. Not for graphs that share repeats. */
void expr_substitute(struct expr *expr, node_id old, node_id replacement);
/* Whether two formulas were built alike, node for node. */
bool formula_equal(const struct formula *a, const struct formula *b);

/* For each node up to `root`, how often `root` uses it; `root` itself counts once. The caller frees it. */
uint32_t *expr_uses(const struct expr *expr, node_id root);
/* Whether the node is a number as typed, perhaps negated. */
bool expr_literal(const struct expr *expr, node_id id, mpq_ptr value);

#endif
