/* The candidates for one target, each with its grades on the sample, and on every input once it is checked. */
#ifndef ACTPREC_FIX_POOL_H
#define ACTPREC_FIX_POOL_H

#include "fix/search/probe.h"

enum { SAMPLE_WORDS = MOST_SAMPLES / 64, MOST_OPERATIONS = 96 };

struct sample_set {
    uint64_t words[SAMPLE_WORDS];
};

static inline bool set_has(const struct sample_set *set, size_t sample)
{
    return set->words[sample / 64] >> sample % 64 & 1;
}

static inline void set_add(struct sample_set *set, size_t sample)
{
    set->words[sample / 64] |= UINT64_C(1) << sample % 64;
}

/* Where a candidate came from. */
struct origin {
    const struct candidate *parent; /* NULL for one that is the function itself */
    bool is_identity;               /* it equals its parent */
    const char *why;                /* as in struct rewrite_rule */
    bool is_fitted;
    double centre; /* of a fitted polynomial */
};

struct candidate {
    term_id term;
    node_id root;
    struct origin origin;
    size_t number;
    int cost, depth;
    int oddity; /* what it costs a reader, beyond its operations */
    bool leads; /* it was the best at some input when it was found */
    bool is_expanded;
    struct sample_set holds; /* where it is, or may be, the function as mathematics */
    int held, passed;        /* how many samples that is, and how many are within the budget */
    grade *checked;          /* for each input; NULL until pool_check */
    bool is_sure;            /* that has been done in full */
    grade grades[];
};

struct pool {
    const struct target *target;
    struct steps *steps;
    struct probe *on_sample, *on_all;
    struct candidate **items;
    size_t count;
    bool *is_tried; /* by node */
    size_t node_count;
    int best[MOST_SAMPLES]; /* the least of grade * MOST_OPERATIONS + cost */
    size_t checked_count;
    uint64_t work;
};

struct pool pool_new(const struct target *target, struct steps *steps);
void pool_free(struct pool *pool);

/* Whether it has taken all the memory that a search may. */
bool pool_is_full(const struct pool *pool);

/* NULL if it is there already, is too large, or holds nowhere. */
struct candidate *pool_add(struct pool *pool, term_id term, int schedule, struct origin origin);
/* Adds the term in every order of operations that suits the arithmetic. Only the first may be rewritten. */
void pool_add_in_each_order(struct pool *pool, term_id term, struct origin origin);

/* Grades it on one input in 17, and the next time on every input. A sample next to a failure that the sample missed
 * gets that grade. */
void pool_check(struct pool *pool, struct candidate *candidate);

#endif
