#include "numerics/exact/arena.h"

#include "base/memory.h"

#include <stdlib.h>

enum { PAGE_BYTES = 64 * 1024 };

void arena_reset(struct arena *arena, mpfr_prec_t precision)
{
    arena->precision = precision;
    arena->page = arena->used = arena->rationals_used = 0;
}

void arena_free(struct arena *arena)
{
    for (size_t i = 0; i < arena->page_count; i++)
        free(arena->pages[i]);
    for (size_t i = 0; i < arena->rational_count; i++) {
        mpq_clear(arena->rationals[i]);
        free(arena->rationals[i]);
    }
    free(arena->pages);
    free(arena->rationals);
    *arena = (struct arena){0};
}

void *arena_bytes(struct arena *arena, size_t size)
{
    size = (size + sizeof(mp_limb_t) - 1) / sizeof(mp_limb_t) * sizeof(mp_limb_t);
    if (arena->used + size > PAGE_BYTES) {
        arena->page++;
        arena->used = 0;
    }
    if (arena->page == arena->page_count)
        APPEND(arena->pages, arena->page_count, allocate(PAGE_BYTES, 1));
    arena->used += size;
    return arena->pages[arena->page] + arena->used - size;
}

void arena_real(struct arena *arena, mpfr_ptr number, mpfr_prec_t precision)
{
    void *const digits = arena_bytes(arena, mpfr_custom_get_size(precision));
    mpfr_custom_init_set(number, MPFR_ZERO_KIND, 0, precision, digits);
}

mpq_ptr arena_rational(struct arena *arena)
{
    if (arena->rationals_used == arena->rational_count) {
        mpq_ptr rational = allocate(1, sizeof(mpq_t));
        mpq_init(rational);
        arena->rationals = grow(arena->rationals, arena->rational_count, sizeof(mpq_ptr));
        arena->rationals[arena->rational_count++] = rational;
    }
    return arena->rationals[arena->rationals_used++];
}
