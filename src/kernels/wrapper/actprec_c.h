/* Wraps the C function ACTPREC_FUNCTION. The compiler compares its type with every signature that can be measured.
 * This follows the user's file, whose macros could capture any name that lacks the prefix. */
#include <actprec_abi.h>

/* clang-format off */

/* A match is worth a number whose hexadecimal digits are 1, the lanes (two), the shape, and the types of x and y. */
#define ACTPREC_IF(type, shape, types) \
    __builtin_types_compatible_p(__typeof__(ACTPREC_FUNCTION), type) * (0x100000 + (shape) * 0x100 + (types))
#define ACTPREC_TYPES(lanes, x, y) ((lanes) * 0x1000 + (x) * 0x10 + (y))

#define ACTPREC_SCALARS(X, Y, types) (ACTPREC_IF(Y(X), 0, types) + ACTPREC_IF(Y(X, X), 1, types))
#define ACTPREC_ARRAYS(X, Y, N, types)                                                                      \
    (ACTPREC_IF(void(const X *, Y *, N), 2, types) + ACTPREC_IF(void(X *, Y *, N), 2, types)                \
     + ACTPREC_IF(void(N, Y *, const X *), 3, types) + ACTPREC_IF(void(N, Y *, X *), 3, types)              \
     + ACTPREC_IF(void(Y *, const X *, N), 4, types) + ACTPREC_IF(void(N, const X *, Y *), 5, types)        \
     + ACTPREC_IF(void(const X *, const X *, Y *, N), 6, types)                                             \
     + ACTPREC_IF(void(N, Y *, const X *, const X *), 7, types)                                             \
     + ACTPREC_IF(void(Y *, const X *, const X *, N), 8, types)                                             \
     + __builtin_types_compatible_p(X, Y) * (ACTPREC_IF(void(Y *, N), 9, types) + ACTPREC_IF(void(N, Y *), 10, types)))
#define ACTPREC_ROLES(shape)                                                                                \
    _Generic((char (*)[(shape) + 1])0, char (*)[1]: "xuynp", char (*)[2]: "xuynp", char (*)[3]: "xyn",      \
             char (*)[4]: "nyx", char (*)[5]: "yxn", char (*)[6]: "nxy", char (*)[7]: "xuyn",               \
             char (*)[8]: "nyxu", char (*)[9]: "yxun", char (*)[10]: "yn", char (*)[11]: "ny")

#ifdef __FLT16_MAX__
#define ACTPREC_WITH_HALF(...) __VA_ARGS__
#else
#define ACTPREC_WITH_HALF(...)
#endif
#ifdef __BFLT16_MAX__
#define ACTPREC_WITH_BFLOAT16(...) __VA_ARGS__
#else
#define ACTPREC_WITH_BFLOAT16(...)
#endif

/* As a parameter, such a union matches each of its members. That leaves the compiler a third of the comparisons. */
typedef union { int actprec_a; unsigned actprec_b; } __attribute__((transparent_union)) actprec_int;
typedef union { long actprec_a; unsigned long actprec_b; long long actprec_c; unsigned long long actprec_d; }
    __attribute__((transparent_union)) actprec_long;

#define ACTPREC_ANY_SHAPE(X, Y, types)                                                                      \
    (ACTPREC_SCALARS(X, Y, types) + ACTPREC_ARRAYS(X, Y, actprec_int, types) + ACTPREC_ARRAYS(X, Y, actprec_long, types))
#define ACTPREC_ANY_RESULT(X, x)                                                                            \
    (ACTPREC_ANY_SHAPE(X, float, ACTPREC_TYPES(1, x, ACTPREC_FLOAT))                                        \
     + ACTPREC_ANY_SHAPE(X, double, ACTPREC_TYPES(1, x, ACTPREC_DOUBLE))                                    \
     + ACTPREC_ANY_SHAPE(X, unsigned char, ACTPREC_TYPES(1, x, ACTPREC_BITS8))                              \
     + ACTPREC_ANY_SHAPE(X, unsigned short, ACTPREC_TYPES(1, x, ACTPREC_BITS16))                            \
     + ACTPREC_ANY_SHAPE(X, unsigned, ACTPREC_TYPES(1, x, ACTPREC_BITS32))                                  \
     ACTPREC_WITH_HALF(+ ACTPREC_ANY_SHAPE(X, _Float16, ACTPREC_TYPES(1, x, ACTPREC_HALF)))                 \
     ACTPREC_WITH_BFLOAT16(+ ACTPREC_ANY_SHAPE(X, __bf16, ACTPREC_TYPES(1, x, ACTPREC_BFLOAT16))))

/* Such as __m256 and float32x4_t. */
#define ACTPREC_FLOATS(lanes) __typeof__(float __attribute__((vector_size((lanes) * sizeof(float)))))
#define ACTPREC_VECTORS(lanes) \
    ACTPREC_SCALARS(ACTPREC_FLOATS(lanes), ACTPREC_FLOATS(lanes), ACTPREC_TYPES(lanes, ACTPREC_FLOAT, ACTPREC_FLOAT))

enum {
    actprec_match = ACTPREC_ANY_RESULT(float, ACTPREC_FLOAT)
                    + ACTPREC_ANY_RESULT(double, ACTPREC_DOUBLE)
                    + ACTPREC_ANY_RESULT(unsigned char, ACTPREC_BITS8)
                    + ACTPREC_ANY_RESULT(unsigned short, ACTPREC_BITS16)
                    + ACTPREC_ANY_RESULT(unsigned, ACTPREC_BITS32)
                    ACTPREC_WITH_HALF(+ ACTPREC_ANY_RESULT(_Float16, ACTPREC_HALF))
                    ACTPREC_WITH_BFLOAT16(+ ACTPREC_ANY_RESULT(__bf16, ACTPREC_BFLOAT16))
                    + ACTPREC_VECTORS(4) + ACTPREC_VECTORS(8) + ACTPREC_VECTORS(16),
    actprec_lanes = actprec_match >> 12 & 0xff,
    actprec_shape = actprec_match >> 8 & 0xf,
    actprec_x_type = actprec_match >> 4 & 0xf,
    actprec_y_type = actprec_match & 0xf,
    actprec_is_scalar = actprec_shape <= 1,
    actprec_has_u = actprec_shape == 1 || (actprec_shape >= 6 && actprec_shape <= 8),
};

_Static_assert(actprec_match >> 20 == 1, ACTPREC_WRONG_SIGNATURE);

/* An array's length carries a number into _Generic, which chooses by type. */
#define ACTPREC_TYPE(element)                                                                               \
    __typeof__(_Generic((char (*)[actprec_lanes > 1 ? 99 : (element)])0,                                    \
                        char (*)[99]: (ACTPREC_FLOATS(actprec_lanes)){0},                                   \
                        char (*)[ACTPREC_FLOAT]: (float)0,                                                  \
                        char (*)[ACTPREC_DOUBLE]: (double)0,                                                \
                        ACTPREC_WITH_HALF(char (*)[ACTPREC_HALF]: *(_Float16 *)0,)                          \
                        ACTPREC_WITH_BFLOAT16(char (*)[ACTPREC_BFLOAT16]: *(__bf16 *)0,)                    \
                        char (*)[ACTPREC_BITS8]: (unsigned char)0,                                          \
                        char (*)[ACTPREC_BITS16]: (unsigned short)0,                                        \
                        char (*)[ACTPREC_BITS32]: (unsigned)0))

/* clang-format on */

typedef ACTPREC_TYPE(actprec_x_type) actprec_input;
typedef ACTPREC_TYPE(actprec_y_type) actprec_output;
typedef actprec_output actprec_unary(actprec_input);
typedef actprec_output actprec_binary(actprec_input, actprec_input);

static void actprec_loop(const actprec_input *actprec_x, const actprec_input *actprec_u, actprec_output *actprec_y,
                         size_t actprec_n, volatile size_t *actprec_position)
{
    void (*const actprec_function)(void) = (void (*)(void))ACTPREC_FUNCTION;
    for (size_t actprec_i = 0; actprec_i * actprec_lanes < actprec_n; actprec_i++) {
        *actprec_position = actprec_i * actprec_lanes;
        if (actprec_has_u)
            actprec_y[actprec_i] = ((actprec_binary *)actprec_function)(actprec_x[actprec_i], actprec_u[actprec_i]);
        else
            actprec_y[actprec_i] = ((actprec_unary *)actprec_function)(actprec_x[actprec_i]);
    }
}

ACTPREC_EXPORTED const struct actprec_wrapper actprec_wrapper = {
    {actprec_x_type, actprec_has_u ? actprec_x_type : ACTPREC_NONE, actprec_y_type, ACTPREC_NONE, ACTPREC_NONE},
    ACTPREC_ROLES(actprec_shape),
    actprec_is_scalar ? (void (*)(void))actprec_loop : (void (*)(void))ACTPREC_FUNCTION};
