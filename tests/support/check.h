/* cmocka, and what the C tests share. */
#ifndef ACTPREC_TESTS_SUPPORT_CHECK_H
#define ACTPREC_TESTS_SUPPORT_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/number.h"

#include <math.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

/* The same bits, or both NaN. cmocka's own comparison has a tolerance. */
static inline bool identical(double a, double b)
{
    return bits_of(a) == bits_of(b) || (isnan(a) && isnan(b));
}

#define assert_identical(got, want)                                                                                    \
    do {                                                                                                               \
        const double got_value = (got), want_value = (want);                                                           \
        if (!identical(got_value, want_value))                                                                         \
            fail_msg("%s: got %a, want %a", #got, got_value, want_value);                                              \
    } while (0)

#define assert_close(got, want, relative)                                                                              \
    do {                                                                                                               \
        const double got_value = (got), want_value = (want);                                                           \
        if (!(fabs(got_value - want_value) <= fabs(want_value) * (relative)))                                          \
            fail_msg("%s: got %.17g, want %.17g", #got, got_value, want_value);                                        \
    } while (0)

/* A seeded number below `limit`. */
static inline uint64_t random_below(uint64_t *seed, uint64_t limit)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint64_t)(((unsigned __int128)(*seed ^ *seed >> 29) * limit) >> 64);
}

#endif
