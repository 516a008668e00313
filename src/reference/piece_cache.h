/* The pieces of a one-input formula, built as they are first needed and shared between threads and rows. Each binade
 * is halved until a piece holds, so the piece for an input depends on nothing but the formula. */
#ifndef ACTPREC_REFERENCE_PIECE_CACHE_H
#define ACTPREC_REFERENCE_PIECE_CACHE_H

#include "reference/piece_builder.h"

enum { MAX_PIECE_DEPTH = 23 };

struct piece_cache;
struct piece_caches;

struct piece_caches *piece_caches_new(void);
void piece_caches_free(struct piece_caches *caches);
/* Frees every piece, and keeps the formulas. No cursor may be in use. */
void piece_caches_release(struct piece_caches *caches);
/* The cache of a formula from exact_formula, which it takes over. Not for use from several threads at once. */
struct piece_cache *piece_caches_get(struct piece_caches *caches, struct formula formula);
const struct formula *piece_cache_formula(const struct piece_cache *cache);

/* One thread's place among a formula's pieces. Start it with the first four fields. */
struct cursor {
    const struct formula *formula;
    struct piece_cache *cache; /* NULL to keep nothing */
    struct place place;
    const struct format *inputs; /* halving stops where pieces would hold too few of its values to pay */
    const struct piece *piece;
    /* For when there is no cache, or the caches have used up their memory. */
    struct piece spare;
    double failed_centre[MAX_PIECE_DEPTH];
};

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
