/* Encloses a formula, read as exact mathematics, at a point or over a range of one input. */
#ifndef ACTPREC_NUMERICS_EXACT_EVALUATE_H
#define ACTPREC_NUMERICS_EXACT_EVALUATE_H

#include "numerics/exact/functions.h"
#include "numerics/exact/lower.h"

/* Whether the operation is lowered to others, or can be enclosed. */
bool exact_has_rule(enum op op);
/* The signs of a - b for which the comparison holds. */
unsigned signs_that_satisfy(enum op comparison);

/* Where to evaluate: at `value`, except that the input `ranging` covers all of `range` if that is given. */
struct place {
    double value[INPUT_COUNT];
    enum input ranging;
    interval range;
};

struct node_state {
    uint64_t epoch; /* the state is that of the last evaluation only if this is the evaluator's */
    enum value_status status;
    struct enclosure value;
    node_id choice; /* the operand that a branch resolved to, or NO_NODE */
    bool varies;    /* false if the branches taken leave no input in it */
    bool kinked;    /* a min or max whose branch is not settled */
    bool small_exp_known;
    const struct small_exp *small_exp; /* exp(-|value|) */
};

/* The working memory of one thread. A zeroed one is ready. */
struct evaluator {
    struct arena arena;
    struct domain domain;
    struct node_state *states;
    node_id *stack;
    size_t capacity;
    uint64_t epoch;
    node_id last_root;
};

void evaluator_free(struct evaluator *evaluator);
/* Starts afresh at a precision. A place's range is made in the evaluator's arena after this. */
void evaluator_reset(struct evaluator *evaluator, mpfr_prec_t precision);
/* Starts on another graph or place, and keeps the arena's numbers. */
void evaluator_forget(struct evaluator *evaluator);
/* Visits only the branches that are taken, and only the nodes not yet evaluated, so a graph may grow between calls.
 * The value lasts until the next reset, even if the graph is freed. */
const struct node_state *evaluate(struct evaluator *evaluator, const struct formula *formula,
                                  const struct place *place);

#endif
