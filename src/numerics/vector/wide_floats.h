/* A whole register of floats, for loops that need no doubles. It has twice the lanes of simd.h's vectors. */
#ifndef ACTPREC_NUMERICS_VECTOR_WIDE_FLOATS_H
#define ACTPREC_NUMERICS_VECTOR_WIDE_FLOATS_H

#include "numerics/vector/simd.h"

#if WIDTH == 8
#define X86_FLOATS(name) _mm512_##name##_ps
#elif WIDTH == 4
#define X86_FLOATS(name) _mm256_##name##_ps
#elif defined(X86)
#define X86_FLOATS(name) _mm_##name##_ps
#endif

enum { WIDE = 2 * WIDTH, FLOAT_EXPONENT_MASK = 0x7F800000 }; /* which are the bits of infinity */

typedef float wide __attribute__((vector_size(4 * WIDE)));
typedef int32_t wide_int __attribute__((vector_size(4 * WIDE)));
typedef uint32_t wide_bits __attribute__((vector_size(4 * WIDE)));

INLINE wide load_wide(const float *from)
{
    wide v;
    memcpy(&v, from, sizeof v);
    return v;
}

INLINE void store_wide(float *to, wide v)
{
    memcpy(to, &v, sizeof v);
}

INLINE wide wide_magnitude(wide v)
{
    return (wide)((wide_int)v & INT32_MAX);
}

/* These two give b if either is NaN. */
INLINE wide greater_wide(wide a, wide b)
{
#ifdef X86
    return X86_FLOATS(max)(a, b);
#else
    return (wide)(((a > b) & (wide_int)a) | (~(a > b) & (wide_int)b));
#endif
}

INLINE wide lesser_wide(wide a, wide b)
{
#ifdef X86
    return X86_FLOATS(min)(a, b);
#else
    return (wide)(((a < b) & (wide_int)a) | (~(a < b) & (wide_int)b));
#endif
}

#ifdef X86
/* Every fourth row, side by side. */
INLINE wide load_fourth_rows(const float *const *row)
{
#if WIDTH == 8
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu2_m128(row[4], row[0])),
                              _mm256_loadu2_m128(row[12], row[8]), 1);
#elif WIDTH == 4
    return _mm256_loadu2_m128(row[4], row[0]);
#else
    return load_wide(row[0]);
#endif
}
#endif

/* Each lane's own row of four entries. */
INLINE void load_wide_rows(const float *const row[WIDE], wide column[4])
{
#ifdef X86
    const wide a = load_fourth_rows(row), b = load_fourth_rows(row + 1), c = load_fourth_rows(row + 2),
               d = load_fourth_rows(row + 3);
    column[0] = X86_FLOATS(shuffle)(X86_FLOATS(unpacklo)(a, b), X86_FLOATS(unpacklo)(c, d), 0x44);
    column[1] = X86_FLOATS(shuffle)(X86_FLOATS(unpacklo)(a, b), X86_FLOATS(unpacklo)(c, d), 0xEE);
    column[2] = X86_FLOATS(shuffle)(X86_FLOATS(unpackhi)(a, b), X86_FLOATS(unpackhi)(c, d), 0x44);
    column[3] = X86_FLOATS(shuffle)(X86_FLOATS(unpackhi)(a, b), X86_FLOATS(unpackhi)(c, d), 0xEE);
#else
    UNROLLED
    for (size_t k = 0; k < 4; k++)
        column[k] = (wide){row[0][k], row[1][k], row[2][k], row[3][k]};
#endif
}

/* For lanes that are not NaN. */
INLINE float greatest_wide_lane(wide v)
{
    UNROLLED
    for (int half = WIDE / 2; half > 0; half /= 2) {
        wide other = v;
        UNROLLED
        for (int i = 0; i < WIDE; i++)
            other[i] = v[i ^ half];
        v = greater_wide(other, v);
    }
    return v[0];
}

/* How often a comparison held, given the sum of its results. */
INLINE size_t wide_times_true(wide_int sum)
{
    int32_t total = 0;
    for (int i = 0; i < WIDE; i++)
        total -= sum[i];
    return (size_t)total;
}

#endif
