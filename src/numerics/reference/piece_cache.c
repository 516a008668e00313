#include "numerics/reference/piece_cache.h"

#include "base/memory.h"
#include "numerics/exact/doubles.h"

#include <float.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    WIDEST_CELL = 1 << -LEAST_PIECE_DEPTH, /* binades */
    WIDEST_CELLS = 3,                      /* of one sign, from 2^-256 to 2^128 */
    LAST_WIDE_DEPTH = -2,                  /* a piece for two binades would save no more than its failures cost */
    FEWEST_INPUT_BITS = 4,                 /* a piece costs about as much as 2^4 inputs given to MPFR, */
    LONG_INPUT_BITS = 13,                  /* or 2^13 given to ball arithmetic */
    MAX_BRANCHES = 128000,                 /* 35 MB */
};

struct piece_node {
    struct piece piece;
    _Atomic(struct piece_node *) half[2];
};

struct piece_cache {
    struct formula formula;
    struct piece_caches *owner;
    _Atomic(struct piece_node *) widest[2][WIDEST_CELLS];
};

struct piece_caches {
    struct piece_cache **items;
    size_t count;
    struct piece_cache *functions[OP_COUNT];
    atomic_size_t branches;
};

struct piece_caches *piece_caches_new(void)
{
    struct piece_caches *const caches = allocate(1, sizeof *caches);
    struct expr *const expr = expr_new(KEEP_REPEATS);
    for (enum op op = 0; op < OP_COUNT; op++)
        if (is_smooth_function(op))
            caches->functions[op] =
                piece_caches_get(caches, exact_formula(expr, expr_op1(expr, op, expr_input(expr, INPUT_X))));
    expr_free(expr);
    return caches;
}

static void free_branch(struct piece_node *branch)
{
    for (int i = 0; branch && i < 2; i++)
        free_branch(branch->half[i]);
    free(branch);
}

void piece_caches_release(struct piece_caches *caches)
{
    for (size_t i = 0; i < caches->count; i++)
        for (int k = 0; k < 2 * WIDEST_CELLS; k++)
            free_branch(atomic_exchange(&caches->items[i]->widest[k % 2][k / 2], NULL));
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

struct piece_cache *piece_cache_of_function(const struct piece_cache *cache, enum op function)
{
    return cache->owner->functions[function];
}

/* Another thread may have built the same branch meanwhile; either serves. NULL if there is no room. */
static struct piece_node *keep(struct piece_cache *cache, _Atomic(struct piece_node *) *slot, const struct piece *piece)
{
    if (!slot || atomic_fetch_add(&cache->owner->branches, 1) >= MAX_BRANCHES)
        return NULL;
    struct piece_node *const branch = allocate(1, sizeof *branch), *earlier = NULL;
    branch->piece = *piece;
    if (atomic_compare_exchange_strong(slot, &earlier, branch))
        return branch;
    free(branch);
    return earlier;
}

static struct piece build_at(struct cursor *cursor, struct piece_builder *builder, struct piece_cell cell, int depth)
{
    double *const failed_at = &cursor->failed_at[depth - LEAST_PIECE_DEPTH];
    if (*failed_at == cell.far || (depth > LAST_WIDE_DEPTH && depth < 0))
        return piece_over(cell);
    const struct piece piece = piece_build(builder, cursor->formula, cursor->place, cell);
    if (piece.kind == PIECE_NONE && !piece.final)
        *failed_at = cell.far;
    return piece;
}

/* Which half of its cell holds x: the next bit of its exponent, or else of its fraction. */
static bool half_of(double x, int depth)
{
    return depth < 0 ? exponent_of(x) >> (-depth - 1) & 1 : bits_of(x) >> (DOUBLE_FRACTION_BITS - 1 - depth) & 1;
}

static const struct piece *descend(struct cursor *cursor, struct piece_builder *builder, double x, int deepest)
{
    struct piece_cache *const cache = cursor->cache;
    const int precision = cache ? FLT_MANT_DIG : cursor->inputs->precision;
    _Atomic(struct piece_node *) *slot =
        cache ? &cache->widest[x < 0][(exponent_of(x) + 2 * WIDEST_CELL) / WIDEST_CELL] : NULL;
    const bool same_binade = deepest >= 0 && cursor->binade && piece_covers(&cursor->binade->piece, x, x);
    for (int depth = same_binade ? 0 : LEAST_PIECE_DEPTH;; depth++) {
        struct piece_node *branch = slot ? atomic_load(slot) : NULL;
        if (depth == 0 && same_binade)
            branch = cursor->binade;
        if (!branch) {
            cursor->spare = build_at(cursor, builder, piece_cell_at(x, depth, precision), depth);
            branch = keep(cache, slot, &cursor->spare);
        }
        const struct piece *const piece = branch ? &branch->piece : &cursor->spare;
        if (depth == 0)
            cursor->binade = branch;
        if (piece->kind != PIECE_NONE || piece->final || depth == deepest)
            return piece;
        slot = branch ? &branch->half[half_of(x, depth)] : NULL;
    }
}

static int deepest_for(const struct cursor *cursor, double x)
{
    if (cursor->long_only && !cursor->cache)
        return LAST_WIDE_DEPTH;
    const int deepest = cursor->inputs->frac_bits - (cursor->long_only ? LONG_INPUT_BITS : FEWEST_INPUT_BITS);
    const int subnormal_loss = cursor->inputs->emin - exponent_of(x);
    if (deepest < 0 || subnormal_loss <= 0)
        return deepest;
    /* All inputs of a run of binades must find its piece, or results would depend on the order of searches. */
    return deepest < subnormal_loss ? -1 : deepest - subnormal_loss;
}

void cursor_fix(struct cursor *cursor, const double input[INPUT_COUNT])
{
    memcpy(cursor->place.value, input, sizeof cursor->place.value);
    memset(cursor->failed_at, 0, sizeof cursor->failed_at);
    cursor->piece = NULL;
}

struct cursor *cursor_informed(struct cursor *cursor, const struct cursor *other)
{
    for (int depth = LEAST_PIECE_DEPTH; depth <= LAST_WIDE_DEPTH; depth++)
        cursor->failed_at[depth - LEAST_PIECE_DEPTH] = other->failed_at[depth - LEAST_PIECE_DEPTH];
    return cursor;
}

const struct piece *cursor_find(struct cursor *cursor, struct piece_builder *builder, double x)
{
    if (cursor->piece && piece_covers(cursor->piece, x, x))
        return cursor->piece;
    if (!(fabs(x) >= FLT_TRUE_MIN && fabs(x) <= FLT_MAX)) {
        cursor->spare = (struct piece){.lo = x, .hi = x};
        return cursor->piece = &cursor->spare;
    }
    const int deepest = deepest_for(cursor, x);
    cursor->piece = deepest >= LEAST_PIECE_DEPTH ? descend(cursor, builder, x, deepest) : NULL;
    /* Another binade of the same cell may be searched more deeply. */
    if (deepest < 0 && (!cursor->piece || cursor->piece->kind == PIECE_NONE)) {
        cursor->spare = piece_over(piece_cell_at(x, 0, FLT_MANT_DIG));
        cursor->piece = &cursor->spare;
    }
    return cursor->piece;
}
