/* Doubles to and from text, and to and from their bits. */
#ifndef ACTPREC_BASE_NUMBER_H
#define ACTPREC_BASE_NUMBER_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Returned by value, so that `digits_exact(x).text` can be an argument of printf. */
struct digits {
    char text[40];
};

/* The shortest decimal that reads back as the same double; or "inf", "-inf", "nan". */
struct digits digits_exact(double value);
/* At most `significant` digits, with a bare exponent: 1.5e-7. */
struct digits digits_rounded(double value, int significant);
/* With thousands separators: 65,280. */
struct digits digits_grouped(uint64_t count);

/* The whole string as the nearest double. Takes hex floats and "inf", but not "nan". */
bool number_parse(const char *string, double *value);
/* The whole string as decimal digits. */
bool count_parse(const char *string, uint64_t *count);

/* 2^64 over the golden ratio: multiplying by it spreads near keys over the high bits (Fibonacci hashing). */
#define HASH_MULTIPLIER UINT64_C(0x9E3779B97F4A7C15)

static inline uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double double_of(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* For -1022 <= exponent <= 1023. */
static inline double power_of_two(int exponent)
{
    return double_of((uint64_t)(exponent + 1023) << 52);
}

/* floor(log2 |value|) for a normal double; -1023 for zero. */
static inline int exponent_of(double value)
{
    return (int)(bits_of(value) >> 52 & 0x7FF) - 1023;
}

/* Equality under which the two zeros are equal, and so are two NaNs. */
static inline bool same_value(double a, double b)
{
    return a == b || (a != a && b != b);
}

#endif
