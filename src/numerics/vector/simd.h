/* A vector of doubles as wide as the file's instruction set allows, and the few operations that C lacks for it. */
#ifndef ACTPREC_NUMERICS_VECTOR_SIMD_H
#define ACTPREC_NUMERICS_VECTOR_SIMD_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if defined(__AVX512DQ__)
#include <immintrin.h>
#define WIDTH 8
#define X86(name) _mm512_##name##_pd
#elif defined(__AVX2__)
#include <immintrin.h>
#define WIDTH 4
#define X86(name) _mm256_##name##_pd
#elif defined(__SSE2__)
#include <emmintrin.h>
#define WIDTH 2
#define X86(name) _mm_##name##_pd
#else
#define WIDTH 2
#endif

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

enum { CHAINS = 4 }; /* vectors to work on at once, where each step must wait for the last */

typedef double vec __attribute__((vector_size(8 * WIDTH)));
typedef float vec_float __attribute__((vector_size(4 * WIDTH)));
typedef int32_t vec_int __attribute__((vector_size(4 * WIDTH)));
typedef int64_t bits __attribute__((vector_size(8 * WIDTH))); /* also a comparison's result: all ones, or none */

INLINE vec splat(double value)
{
    return value - (vec){0};
}

INLINE vec load(const double *from)
{
    vec v;
    memcpy(&v, from, sizeof v);
    return v;
}

/* 0, 1, 2 and so on. */
INLINE vec lane_numbers(void)
{
    static const double counting[] = {0, 1, 2, 3, 4, 5, 6, 7};
    return load(counting);
}

INLINE void store(double *to, vec v)
{
    memcpy(to, &v, sizeof v);
}

INLINE vec_float load_floats(const float *from)
{
    vec_float v;
    memcpy(&v, from, sizeof v);
    return v;
}

#if defined(X86) && WIDTH == 2
/* SSE2 has no register of two floats, and gcc would take them one by one. */
INLINE __m128 padded_floats(vec_float v)
{
    return _mm_castpd_ps(_mm_set_sd(((union {
                                        vec_float floats;
                                        double both;
                                    }){v})
                                        .both));
}

INLINE vec_float low_floats(__m128 v)
{
    return ((union {
               double both;
               vec_float floats;
           }){_mm_cvtsd_f64(_mm_castps_pd(v))})
        .floats;
}
#endif

/* gcc would convert a wide vector by halves. */
INLINE vec as_doubles(vec_float v)
{
#if WIDTH == 8
    return _mm512_cvtps_pd(v);
#elif WIDTH == 4
    return _mm256_cvtps_pd(v);
#elif defined(X86)
    return _mm_cvtps_pd(padded_floats(v));
#else
    return __builtin_convertvector(v, vec);
#endif
}

INLINE void store_floats(float *to, vec v)
{
    const vec_float floats = __builtin_convertvector(v, vec_float);
    memcpy(to, &floats, sizeof floats);
}

INLINE vec from_integers(vec_int integers)
{
#if WIDTH == 8
    return _mm512_cvtepi32_pd((__m256i)integers);
#elif WIDTH == 4
    return _mm256_cvtepi32_pd((__m128i)integers);
#else
    return __builtin_convertvector(integers, vec);
#endif
}

/* Each lane's own row of four entries. */
INLINE void load_rows(const double *const row[WIDTH], vec column[4])
{
#if WIDTH == 8
    vec both[4];
    UNROLLED
    for (size_t i = 0; i < 4; i++) {
        const double *const *const pair = row + i % 2 + i / 2 * 4;
        both[i] = _mm512_insertf64x4(_mm512_castpd256_pd512(_mm256_loadu_pd(pair[0])), _mm256_loadu_pd(pair[2]), 1);
    }
    const vec even[] = {_mm512_unpacklo_pd(both[0], both[1]), _mm512_unpacklo_pd(both[2], both[3])},
              odd[] = {_mm512_unpackhi_pd(both[0], both[1]), _mm512_unpackhi_pd(both[2], both[3])};
    column[0] = _mm512_shuffle_f64x2(even[0], even[1], 0x88);
    column[1] = _mm512_shuffle_f64x2(odd[0], odd[1], 0x88);
    column[2] = _mm512_shuffle_f64x2(even[0], even[1], 0xDD);
    column[3] = _mm512_shuffle_f64x2(odd[0], odd[1], 0xDD);
#elif WIDTH == 4
    UNROLLED
    for (size_t k = 0; k < 4; k += 2) {
        const vec even = _mm256_loadu2_m128d(row[2] + k, row[0] + k), odd = _mm256_loadu2_m128d(row[3] + k, row[1] + k);
        column[k] = _mm256_unpacklo_pd(even, odd);
        column[k + 1] = _mm256_unpackhi_pd(even, odd);
    }
#else
    UNROLLED
    for (size_t k = 0; k < 4; k++)
        column[k] = (vec){row[0][k], row[1][k]};
#endif
}

INLINE vec pick(bits condition, vec then, vec otherwise)
{
#if WIDTH == 4
    return _mm256_blendv_pd(otherwise, then, (vec)condition);
#else
    return (vec)((condition & (bits)then) | (~condition & (bits)otherwise));
#endif
}

INLINE vec only_if(bits condition, vec then)
{
    return (vec)(condition & (bits)then);
}

INLINE bits is_nan(vec v)
{
    return ~(v <= INFINITY);
}

INLINE vec magnitude(vec v)
{
    return (vec)((bits)v & INT64_MAX);
}

/* Flips the sign of `v` where `sign` is negative. */
INLINE vec signed_by(vec v, vec sign)
{
    return (vec)((bits)v ^ ((bits)sign & INT64_MIN));
}

/* 2^floor(log2 |v|): the exponent field alone, which is where infinity has its bits. */
INLINE vec binade(vec v)
{
    return (vec)((bits)v & (bits)splat(INFINITY));
}

/* The spacing of the doubles at a normal v. */
INLINE vec last_place(vec v)
{
    return binade(v) * 0x1p-52;
}

/* 1/v for a power of two, by negating its exponent. */
INLINE vec reciprocal_of_power(vec v)
{
    return (vec)((bits)splat(0x1p1023) - (bits)v);
}

/* The nearest number with so many significant bits; a tie goes away from zero. */
INLINE vec rounded_to_bits(vec v, int precision)
{
    const int64_t unit = INT64_C(1) << (53 - precision);
    return (vec)(((bits)v + unit / 2) & -unit);
}

/* For two lanes that are equal: the same value, which is -0 only if both are. */
INLINE vec common_bits(vec a, vec b)
{
    return (vec)((bits)a & (bits)b);
}

/* These two give b if either is NaN. */
INLINE vec greater(vec a, vec b)
{
#ifdef X86
    return X86(max)(a, b);
#else
    return pick(a > b, a, b);
#endif
}

INLINE vec lesser(vec a, vec b)
{
#ifdef X86
    return X86(min)(a, b);
#else
    return pick(a < b, a, b);
#endif
}

/* The same for floats, which take half the effort. */
INLINE vec_float greater_floats(vec_float a, vec_float b)
{
#if WIDTH == 8
    return _mm256_max_ps(a, b);
#elif WIDTH == 4
    return _mm_max_ps(a, b);
#elif defined(X86)
    return low_floats(_mm_max_ps(padded_floats(a), padded_floats(b)));
#else
    return (vec_float)(((a > b) & (vec_int)a) | (~(a > b) & (vec_int)b));
#endif
}

INLINE vec_float lesser_floats(vec_float a, vec_float b)
{
#if WIDTH == 8
    return _mm256_min_ps(a, b);
#elif WIDTH == 4
    return _mm_min_ps(a, b);
#elif defined(X86)
    return low_floats(_mm_min_ps(padded_floats(a), padded_floats(b)));
#else
    return (vec_float)(((a < b) & (vec_int)a) | (~(a < b) & (vec_int)b));
#endif
}

INLINE vec_float float_magnitude(vec_float v)
{
    return (vec_float)((vec_int)v & INT32_MAX);
}

INLINE vec square_root(vec v)
{
#ifdef X86
    return X86(sqrt)(v);
#else
    return (vec){sqrt(v[0]), sqrt(v[1])};
#endif
}

INLINE vec through_float(vec v)
{
#if WIDTH == 8
    return _mm512_cvtps_pd(_mm512_cvtpd_ps(v));
#elif WIDTH == 4
    return _mm256_cvtps_pd(_mm256_cvtpd_ps(v));
#elif defined(X86)
    return _mm_cvtps_pd(_mm_cvtpd_ps(v));
#else
    return __builtin_convertvector(__builtin_convertvector(v, vec_float), vec);
#endif
}

/* a*b + c, where the product is exact, so that fusing changes no bit. With b = 1 it is a sum that is done by the
 * multipliers, which relieves the adders of processors that have them apart. */
INLINE vec exact_product_plus(vec a, vec b, vec c)
{
#if WIDTH == 8
    return _mm512_fmadd_pd(a, b, c);
#else
    return a * b + c;
#endif
}

/* By Horner's rule, which is unrolled if `terms` is a constant. */
INLINE vec polynomial(const double *coefficient, int terms, vec t)
{
    vec sum = splat(coefficient[terms - 1]);
    UNROLLED
    for (int k = terms - 2; k >= 0; k--)
        sum = sum * t + coefficient[k];
    return sum;
}

INLINE double greatest_lane(vec v)
{
    double most = v[0];
    for (int i = 1; i < WIDTH; i++)
        most = v[i] > most ? v[i] : most;
    return most;
}

INLINE double least_lane(vec v)
{
    return -greatest_lane(-v);
}

/* How often a comparison held, given the sum of its results. */
INLINE size_t times_true(bits sum)
{
    int64_t total = 0;
    for (int i = 0; i < WIDTH; i++)
        total -= sum[i];
    return (size_t)total;
}

INLINE size_t int_times_true(vec_int sum)
{
    return times_true(__builtin_convertvector(sum, bits));
}

INLINE bool all_true(bits condition)
{
#if defined(X86) && WIDTH < 8
    return X86(movemask)((vec)condition) == (1 << WIDTH) - 1;
#else
    return times_true(condition) == WIDTH;
#endif
}

#endif
