/* What a compiled wrapper exports. The files of this folder are embedded in actprec, and are compiled with a user's
 * source by the user's compiler. */
#ifndef ACTPREC_ABI_H
#define ACTPREC_ABI_H

#include <stddef.h>

enum actprec_element {
    ACTPREC_NONE,
    ACTPREC_FLOAT,
    ACTPREC_DOUBLE,
    ACTPREC_HALF,
    ACTPREC_BFLOAT16,
    ACTPREC_BITS8,
    ACTPREC_BITS16,
    ACTPREC_BITS32,
};

struct actprec_types {
    enum actprec_element x, u, y;   /* u is ACTPREC_NONE for a function of one input */
    enum actprec_element g, stored; /* a backward pass's incoming gradient and saved value, if it takes them */
};

/* Exported as `actprec_wrapper`. `roles` has a letter for each of the function's arguments: the arrays x, u, g, s
 * (stored) and y; the count n; and p, which points to a size_t in which a loop over a scalar function says how far it
 * is. With no x, the function works in place on y. */
struct actprec_wrapper {
    struct actprec_types types;
    const char *roles;
    void (*function)(void);
};

#define ACTPREC_EXPORTED __attribute__((visibility("default")))

#define ACTPREC_WRONG_SIGNATURE                                                                                        \
    "a kernel takes one or two scalars, or arrays as (in, out, n) or (n, out, in), of a float type or of unsigned "    \
    "bit patterns. For other parameters, write the call, as in --source FILE:name(x, 1.0f), in quotes"

/* For a call that the user wrote. An integer would most likely be a bit pattern, which must not pass for a number. */
#define ACTPREC_INTEGER_FROM_CALL "the call gives an integer; to measure bit patterns, name the function alone"
#ifdef __cplusplus
#define ACTPREC_RETURN_NUMBER(...)                                                                                     \
    static_assert(!std::is_integral<std::decay_t<decltype(__VA_ARGS__)>>::value, ACTPREC_INTEGER_FROM_CALL);           \
    return (double)(__VA_ARGS__)
#else
#define ACTPREC_RETURN_NUMBER(...)                                                                                     \
    _Static_assert(__builtin_classify_type(__VA_ARGS__) != __builtin_classify_type(0), ACTPREC_INTEGER_FROM_CALL);     \
    return (double)(__VA_ARGS__)
#endif

#endif
