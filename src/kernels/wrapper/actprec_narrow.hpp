/* What CUDA's half and bfloat16 share. Each operation is done on doubles, and then rounded to the type. With at most 11
 * bits in the result, that gives the correctly rounded sum, product, quotient or root; the tests try the other
 * functions on every input. */
#pragma once
#pragma GCC system_header

#include <actprec_cuda.hpp>

#include <limits>

namespace actprec
{

template <class Integer> Integer saturated(float value)
{
    using limits = std::numeric_limits<Integer>;
    if (value != value)
        return sizeof(Integer) == 8 ? Integer(1ULL << 63) : 0;
    if (value <= float(limits::min()))
        return limits::min();
    return value >= float(limits::max()) ? limits::max() : Integer(value);
}

template <int FRACTION_BITS, int BIAS> struct narrow {
    enum : unsigned short { SIGN = 0x8000, NOT_A_NUMBER = 0x7fff, INFINITE = (2 * BIAS + 1) << FRACTION_BITS };

    unsigned short __x;

    narrow() = default;
    template <class T, class = std::enable_if_t<std::is_arithmetic<T>::value>> narrow(T value) : __x(encode(value))
    {
    }

    operator float() const
    {
        const int magnitude = __x & ~SIGN, field = magnitude >> FRACTION_BITS, exponent = field ? field : 1;
        if (magnitude > INFINITE)
            return NAN;
        const int units = magnitude - ((exponent - 1) << FRACTION_BITS);
        const float size = magnitude == INFINITE ? INFINITY : float(ldexp(units, exponent - BIAS - FRACTION_BITS));
        return __x & SIGN ? -size : size;
    }

    /* As the toolkit's do, these saturate; and they leave exp(half) ambiguous, as nvcc finds it. */
    /* clang-format off */
    operator bool() const { return __x & ~SIGN; }
    operator signed char() const { return saturated<signed char>(*this); }
    operator unsigned char() const { return saturated<unsigned char>(*this); }
    operator char() const { return saturated<char>(*this); }
    operator short() const { return saturated<short>(*this); }
    operator unsigned short() const { return saturated<unsigned short>(*this); }
    operator int() const { return saturated<int>(*this); }
    operator unsigned() const { return saturated<unsigned>(*this); }
    operator long() const { return saturated<long>(*this); }
    operator unsigned long() const { return saturated<unsigned long>(*this); }
    operator long long() const { return saturated<long long>(*this); }
    operator unsigned long long() const { return saturated<unsigned long long>(*this); }
    /* clang-format on */

    static unsigned short encode(double value, bool toward_zero = false)
    {
        if (value != value)
            return NOT_A_NUMBER;
        const unsigned short sign = signbit(value) ? SIGN : 0;
        if (isinf(value))
            return sign | INFINITE;
        const int exponent = max(ilogb(value), 1 - BIAS);
        const double units = ldexp(fabs(value), FRACTION_BITS - exponent);
        const int magnitude = ((exponent + BIAS - 1) << FRACTION_BITS) + int(toward_zero ? units : rint(units));
        return sign | min(magnitude, INFINITE - toward_zero);
    }
};

/* a*b + c for narrow operands, rounded to odd, so that a second rounding gives the correctly rounded result. */
inline double fused(double a, double b, double c)
{
    const double product = a * b, sum = product + c, part = sum - product;
    const double lost = (product - (sum - part)) + (c - part);
    if (!isfinite(sum) || lost == 0 || same_bits<uint64_t>(sum) & 1)
        return sum;
    return nextafter(sum, copysign(HUGE_VAL, lost));
}

/* These drop a NaN, and put -0 below +0. */
inline double greater(double a, double b)
{
    if (a == b)
        return signbit(a) ? b : a;
    return fmax(a, b);
}

inline double lesser(double a, double b)
{
    return -greater(-a, -b);
}

} // namespace actprec

/* clang-format off */

/* A function of T, and its twin that works on each half of a pair. In `value`, the operands a, b and c are doubles. */
#define ACTPREC_UNARY(T, name, twin, value)                                                                           \
    inline T name(T x) { const double a = x; return value; }                                                          \
    inline T##2 twin(T##2 p) { return {name(p.x), name(p.y)}; }
#define ACTPREC_BINARY(T, name, twin, value)                                                                          \
    inline T name(T x, T y) { const double a = x, b = y; return value; }                                              \
    inline T##2 twin(T##2 p, T##2 q) { return {name(p.x, q.x), name(p.y, q.y)}; }
#define ACTPREC_TERNARY(T, name, twin, value)                                                                         \
    inline T name(T x, T y, T z) { const double a = x, b = y, c = z; return value; }                                  \
    inline T##2 twin(T##2 p, T##2 q, T##2 r) { return {name(p.x, q.x, r.x), name(p.y, q.y, r.y)}; }

#define ACTPREC_FUNCTION_OF(T, name, value) ACTPREC_UNARY(T, h##name, h2##name, value)
#define ACTPREC_OPERATOR(T, symbol, name, twin)                                                                       \
    ACTPREC_BINARY(T, name, twin, a symbol b)                                                                         \
    inline T operator symbol(const T &a, const T &b) { return name(a, b); }                                           \
    inline T##2 operator symbol(const T##2 &a, const T##2 &b) { return twin(a, b); }                                  \
    inline T &operator symbol##=(T &a, const T &b) { return a = name(a, b); }                                         \
    inline T##2 &operator symbol##=(T##2 &a, const T##2 &b) { return a = twin(a, b); }
#define ACTPREC_ROUNDED_OPERATOR(T, symbol, name)                                                                     \
    ACTPREC_OPERATOR(T, symbol, name, name##2)                                                                        \
    ACTPREC_BINARY(T, name##_rn, name##2_rn, a symbol b)                                                              \
    ACTPREC_BINARY(T, name##_sat, name##2_sat, __saturatef(name(x, y)))
/* The intrinsic is false for a NaN. On pairs it gives 1 or 0 in each half. */
#define ACTPREC_COMPARISON(T, symbol, name)                                                                           \
    inline bool operator symbol(const T &a, const T &b) { return float(a) symbol float(b); }                          \
    inline bool name(T a, T b) { return !__hisnan(a) && !__hisnan(b) && a symbol b; }                                 \
    inline T##2 name##2(T##2 a, T##2 b) { return {name(a.x, b.x), name(a.y, b.y)}; }

#define ACTPREC_ARITHMETIC(T)                                                                                         \
    inline bool __hisnan(T a) { return isnan(float(a)); }                                                             \
    inline int __hisinf(T a) { return isinf(float(a)) ? int(copysignf(1, a)) : 0; }                                   \
    ACTPREC_ROUNDED_OPERATOR(T, +, __hadd)                                                                            \
    ACTPREC_ROUNDED_OPERATOR(T, -, __hsub)                                                                            \
    ACTPREC_ROUNDED_OPERATOR(T, *, __hmul)                                                                            \
    ACTPREC_OPERATOR(T, /, __hdiv, __h2div)                                                                           \
    ACTPREC_COMPARISON(T, ==, __heq)                                                                                  \
    ACTPREC_COMPARISON(T, !=, __hne)                                                                                  \
    ACTPREC_COMPARISON(T, <, __hlt)                                                                                   \
    ACTPREC_COMPARISON(T, <=, __hle)                                                                                  \
    ACTPREC_COMPARISON(T, >, __hgt)                                                                                   \
    ACTPREC_COMPARISON(T, >=, __hge)                                                                                  \
    ACTPREC_UNARY(T, __hneg, __hneg2, -a)                                                                             \
    ACTPREC_UNARY(T, __habs, __habs2, fabs(a))                                                                        \
    inline T operator+(const T &a) { return a; }                                                                      \
    inline T operator-(const T &a) { return __hneg(a); }                                                              \
    inline T##2 operator-(const T##2 &a) { return __hneg2(a); }                                                       \
    ACTPREC_BINARY(T, __hmax, __hmax2, actprec::greater(a, b))                                                        \
    ACTPREC_BINARY(T, __hmin, __hmin2, actprec::lesser(a, b))                                                         \
    ACTPREC_BINARY(T, __hmax_nan, __hmax2_nan, isunordered(a, b) ? NAN : actprec::greater(a, b))                      \
    ACTPREC_BINARY(T, __hmin_nan, __hmin2_nan, isunordered(a, b) ? NAN : actprec::lesser(a, b))                       \
    ACTPREC_TERNARY(T, __hfma, __hfma2, actprec::fused(a, b, c))                                                      \
    ACTPREC_TERNARY(T, __hfma_sat, __hfma2_sat, __saturatef(__hfma(x, y, z)))                                         \
    ACTPREC_TERNARY(T, __hfma_relu, __hfma2_relu, __hmax_nan(__hfma(x, y, z), T(0)))                                  \
    ACTPREC_FUNCTION_OF(T, exp, exp(a))                                                                               \
    ACTPREC_FUNCTION_OF(T, exp2, exp2(a))                                                                             \
    ACTPREC_FUNCTION_OF(T, exp10, pow(10, a))                                                                         \
    ACTPREC_FUNCTION_OF(T, log, log(a))                                                                               \
    ACTPREC_FUNCTION_OF(T, log2, log2(a))                                                                             \
    ACTPREC_FUNCTION_OF(T, log10, log10(a))                                                                           \
    ACTPREC_FUNCTION_OF(T, sin, sin(a))                                                                               \
    ACTPREC_FUNCTION_OF(T, cos, cos(a))                                                                               \
    ACTPREC_FUNCTION_OF(T, tanh, tanh(a))                                                                             \
    ACTPREC_FUNCTION_OF(T, tanh_approx, tanh(a))                                                                      \
    ACTPREC_FUNCTION_OF(T, sqrt, sqrt(a))                                                                             \
    ACTPREC_FUNCTION_OF(T, rcp, 1 / a)                                                                                \
    ACTPREC_FUNCTION_OF(T, floor, floor(a))                                                                           \
    ACTPREC_FUNCTION_OF(T, ceil, ceil(a))                                                                             \
    ACTPREC_FUNCTION_OF(T, trunc, trunc(a))                                                                           \
    ACTPREC_FUNCTION_OF(T, rint, rint(a))                                                                             \
    ACTPREC_UNARY(T, hrsqrt, h2rsqrt, 1 / sqrt(a))

/* T and its pair, where `name` is how CUDA's conversions spell it. */
#define ACTPREC_NARROW_TYPE(T, name, fraction_bits, bias, type)                                                       \
    struct T##_raw { unsigned short x; };                                                                             \
    struct T##2_raw { unsigned short x, y; };                                                                         \
    struct T : actprec::narrow<fraction_bits, bias> {                                                                 \
        using narrow::narrow;                                                                                         \
        T() = default;                                                                                                \
        T(T##_raw raw) { __x = raw.x; }                                                                               \
        operator T##_raw() const { return {__x}; }                                                                    \
    };                                                                                                                \
    struct alignas(4) T##2 { T x, y; T##2() = default; T##2(T x, T y) : x(x), y(y) {} };                              \
    template <> inline constexpr actprec_element actprec::element<T> = type;                                          \
    template <> inline constexpr actprec_element actprec::element<T##2> = type;                                       \
    inline T __ushort_as_##name(unsigned short bits) { return actprec::same_bits<T>(bits); }                          \
    inline T __short_as_##name(short bits) { return actprec::same_bits<T>(bits); }                                    \
    inline unsigned short __##name##_as_ushort(T a) { return a.__x; }                                                 \
    inline short __##name##_as_short(T a) { return short(a.__x); }                                                    \
    inline T __float2##name(float a) { return a; }                                                                    \
    inline T __float2##name##_rn(float a) { return a; }                                                               \
    inline T __float2##name##_rz(float a) { return __ushort_as_##name(T::encode(a, true)); }                          \
    inline T __double2##name(double a) { return a; }                                                                  \
    inline T __int2##name##_rn(int a) { return a; }                                                                   \
    inline float __##name##2float(T a) { return a; }                                                                  \
    inline int __##name##2int_rn(T a) { return __float2int_rn(a); }                                                   \
    inline int __##name##2int_rz(T a) { return __float2int_rz(a); }                                                   \
    inline T##2 make_##name##2(T x, T y) { return {x, y}; }                                                           \
    inline T##2 __halves2##name##2(T x, T y) { return {x, y}; }                                                       \
    inline T##2 __##name##2##name##2(T a) { return {a, a}; }                                                          \
    inline T##2 __float2##name##2_rn(float a) { return {a, a}; }                                                      \
    inline T##2 __floats2##name##2_rn(float x, float y) { return {x, y}; }                                            \
    inline T##2 __float22##name##2_rn(float2 p) { return {p.x, p.y}; }                                                \
    inline float2 __##name##22float2(T##2 p) { return {p.x, p.y}; }                                                   \
    inline T __low2##name(T##2 p) { return p.x; }                                                                     \
    inline T __high2##name(T##2 p) { return p.y; }                                                                    \
    inline float __low2float(T##2 p) { return p.x; }                                                                  \
    inline float __high2float(T##2 p) { return p.y; }                                                                 \
    ACTPREC_ARITHMETIC(T)

/* clang-format on */
