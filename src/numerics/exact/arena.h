/* Short-lived numbers at one precision. They are never freed singly, so arithmetic on them can read as mathematics. */
#ifndef ACTPREC_NUMERICS_EXACT_ARENA_H
#define ACTPREC_NUMERICS_EXACT_ARENA_H

#include <stddef.h>
#include <stdint.h>

#include <mpfr.h>

struct arena {
    mpfr_prec_t precision;
    char **pages;
    size_t page_count, page, used;
    mpq_ptr *rationals;
    size_t rational_count, rationals_used;
};

/* Forgets every number. A zeroed arena is ready for this. */
void arena_reset(struct arena *arena, mpfr_prec_t precision);
void arena_free(struct arena *arena);

void *arena_bytes(struct arena *arena, size_t size);
/* Sets up `number` as zero, with its digits in the arena. */
void arena_real(struct arena *arena, mpfr_ptr number, mpfr_prec_t precision);
mpq_ptr arena_rational(struct arena *arena);

#endif
