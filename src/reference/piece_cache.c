#include "reference/piece_cache.h"

#include "base/memory.h"
#include "exact/doubles.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    LOWEST_EXPONENT = -149,
    BINADES = 128 - LOWEST_EXPONENT,
    FEWEST_INPUT_BITS = 4, /* a piece costs about as much as 2^4 inputs given to MPFR */
    MAX_BRANCHES = 150000, /* 35 MB */
};

struct branch {
    struct piece piece;
    _Atomic(struct branch *) half[2];
};

struct piece_cache {
    struct formula formula;
    struct piece_caches *owner;
    _Atomic(struct branch *) binade[2][BINADES];
};

struct piece_caches {
    struct piece_cache **items;
    size_t count;
    atomic_size_t branches;
};

struct piece_caches *piece_caches_new(void)
{
    return allocate(1, sizeof(struct piece_caches));
}

static void free_branch(struct branch *branch)
{
    for (int i = 0; branch && i < 2; i++)
        free_branch(branch->half[i]);
    free(branch);
}

void piece_caches_release(struct piece_caches *caches)
{
    for (size_t i = 0; i < caches->count; i++)
        for (int k = 0; k < 2 * BINADES; k++)
            free_branch(atomic_exchange(&caches->items[i]->binade[k % 2][k / 2], NULL));
    caches->branches = 0;
}

void piece_caches_free(struct piece_caches *caches)
{
    if (caches)
        piece_caches_release(caches);
    for (size_t i = 0; caches && i < caches->count; i++) {
        expr_free(caches->items[i]->formula.expr);
        free(caches->items[i]);
    }
    if (caches)
        free(caches->items);
    free(caches);
}

struct piece_cache *piece_caches_get(struct piece_caches *caches, struct formula formula)
{
    for (size_t i = 0; i < caches->count; i++) {
        if (formula_equal(&caches->items[i]->formula, &formula)) {
            expr_free(formula.expr);
            return caches->items[i];
        }
    }
    struct piece_cache *const cache = allocate(1, sizeof *cache);
    cache->formula = formula;
    cache->owner = caches;
    caches->items = grow(caches->items, caches->count, sizeof(struct piece_cache *));
    return caches->items[caches->count++] = cache;
}

const struct formula *piece_cache_formula(const struct piece_cache *cache)
{
    return &cache->formula;
}

/* The extent of the piece that holds x after `depth` halvings of its binade, with nothing else filled in. */
static struct piece cell_of(double x, int depth)
{
    const int exponent = exponent_of(x);
    const double width = power_of_two(exponent - depth), spacing = fmax(power_of_two(exponent - 23), 0x1p-149);
    const double near = truncated_to(x, depth), far = near + copysign(width - spacing, x);
    return (struct piece){.lo = fmin(near, far),
                          .hi = fmax(near, far),
                          .centre = near + copysign(width / 2, x),
                          .inverse_step = 2 / width};
}

/* Another thread may have built the same branch meanwhile; either serves. NULL if there is no room. */
static struct branch *keep(struct piece_cache *cache, _Atomic(struct branch *) *slot, const struct piece *piece)
{
    if (!slot || atomic_fetch_add(&cache->owner->branches, 1) >= MAX_BRANCHES)
        return NULL;
    struct branch *const branch = allocate(1, sizeof *branch), *earlier = NULL;
    branch->piece = *piece;
    if (atomic_compare_exchange_strong(slot, &earlier, branch))
        return branch;
    free(branch);
    return earlier;
}

static const struct piece *descend(struct cursor *cursor, struct piece_builder *builder, double x, int deepest)
{
    struct piece_cache *const cache = cursor->cache;
    _Atomic(struct branch *) *slot = cache ? &cache->binade[x < 0][exponent_of(x) - LOWEST_EXPONENT] : NULL;
    for (int depth = 0;; depth++) {
        struct branch *branch = slot ? atomic_load(slot) : NULL;
        if (!branch) {
            const struct piece cell = cursor->spare = cell_of(x, depth);
            if (cursor->failed_centre[depth] != cell.centre)
                cursor->spare = piece_build(builder, cursor->formula, cursor->place, cell.lo, cell.hi, cell.centre,
                                            1 / cell.inverse_step);
            if (cursor->spare.kind == PIECE_NONE)
                cursor->failed_centre[depth] = cell.centre;
            branch = keep(cache, slot, &cursor->spare);
        }
        const struct piece *const piece = branch ? &branch->piece : &cursor->spare;
        if (piece->kind != PIECE_NONE || depth == deepest)
            return piece;
        slot = branch ? &branch->half[fabs(x) >= fabs(piece->centre)] : NULL;
    }
}

const struct piece *cursor_find(struct cursor *cursor, struct piece_builder *builder, double x)
{
    if (cursor->piece && piece_covers(cursor->piece, x, x))
        return cursor->piece;
    const int subnormal_loss = cursor->inputs->emin - exponent_of(x);
    const int deepest = cursor->inputs->frac_bits - (subnormal_loss > 0 ? subnormal_loss : 0) - FEWEST_INPUT_BITS;
    if (deepest >= 0 && isfinite(x))
        return cursor->piece = descend(cursor, builder, x, deepest);
    cursor->spare = (struct piece){.lo = x, .hi = x};
    return cursor->piece = &cursor->spare;
}
