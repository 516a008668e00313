/* Stands in for the compiler's header, so that the AVX-512 loops run on a processor that lacks those instructions. */
#ifndef ACTPREC_TESTS_SIMDE_IMMINTRIN_H
#define ACTPREC_TESTS_SIMDE_IMMINTRIN_H

#define SIMDE_NO_NATIVE
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

/* Older releases of SIMDe lack these. */
#ifndef _mm512_cvtps_pd
#define _mm512_cvtps_pd(floats) __builtin_convertvector(floats, simde__m512d)
#endif
#ifndef _mm512_cvtpd_ps
#define _mm512_cvtpd_ps(doubles) __builtin_convertvector(doubles, simde__m256)
#endif
#ifndef _mm512_cvtepi32_pd
#define _mm512_cvtepi32_pd(integers)                                                                                   \
    __builtin_convertvector((int32_t __attribute__((vector_size(32))))(integers), simde__m512d)
#endif
#ifndef _mm512_shuffle_f64x2
#define _mm512_shuffle_f64x2(a, b, choice)                                                                             \
    ((simde__m512d){(a)[(choice) % 4 * 2], (a)[(choice) % 4 * 2 + 1], (a)[(choice) / 4 % 4 * 2],                       \
                    (a)[(choice) / 4 % 4 * 2 + 1], (b)[(choice) / 16 % 4 * 2], (b)[(choice) / 16 % 4 * 2 + 1],         \
                    (b)[(choice) / 64 * 2], (b)[(choice) / 64 * 2 + 1]})
#endif

#endif
