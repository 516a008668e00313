/* The pieces of a one-input formula, built as they are first needed and shared between threads and rows. Runs of
 * binades, and then each binade, are halved until a piece holds, so an input's piece depends only on the formula. */
#ifndef ACTPREC_NUMERICS_REFERENCE_PIECE_CACHE_H
#define ACTPREC_NUMERICS_REFERENCE_PIECE_CACHE_H

#include "numerics/reference/piece_builder.h"

struct piece_node;
struct piece_cache;
struct piece_caches;

struct piece_caches *piece_caches_new(void);
void piece_caches_free(struct piece_caches *caches);
/* Frees every piece, and keeps the formulas. No cursor may be in use. */
void piece_caches_release(struct piece_caches *caches);
/* The cache of a formula from exact_formula, which it takes over. Not for use from several threads at once. */
struct piece_cache *piece_caches_get(struct piece_caches *caches, struct formula formula);
const struct formula *piece_cache_formula(const struct piece_cache *cache);
/* Among the same caches, that of a smooth function of x. */
struct piece_cache *piece_cache_of_function(const struct piece_cache *cache, enum op function);

/* One thread's place among a formula's pieces. Start it with the first four or five fields. */
struct cursor {
    const struct formula *formula;
    struct piece_cache *cache; /* NULL to keep nothing */
    struct place place;
    const struct format *inputs; /* halving stops where pieces would hold too few of its values to pay */
    bool long_only;              /* it stops sooner, where ball arithmetic would be cheaper */
    const struct piece *piece;
    struct piece_node *binade; /* the last one searched */
    /* For when there is no cache, or the caches have used up their memory. */
    struct piece spare;
    double failed_at[MAX_PIECE_DEPTH - LEAST_PIECE_DEPTH];
};

/* Starts afresh, with new values for the inputs that do not range. */
void cursor_fix(struct cursor *cursor, const double input[INPUT_COUNT]);
/* Tells a cursor where another of the same formula and place has failed, and returns it. */
struct cursor *cursor_informed(struct cursor *cursor, const struct cursor *other);
/* The piece that holds x, which may be PIECE_NONE. It lasts until the cursor's next search. */
const struct piece *cursor_find(struct cursor *cursor, struct piece_builder *builder, double x);

static inline bool piece_covers(const struct piece *piece, double lo, double hi)
{
    return piece->lo <= lo && hi <= piece->hi;
}

/* How many leading values lie in the piece, counting the first in any case. */
static inline size_t piece_reach(const struct piece *piece, const double *x, size_t n)
{
    size_t count = 1;
    while (count < n && piece_covers(piece, x[count], x[count]))
        count++;
    return count;
}

#endif
