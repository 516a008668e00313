/* CUDA's qualifiers, built-in variables and float intrinsics, for a host compiler. Every intrinsic is correctly rounded.
 * One that is missing here is the compiler's error. */
#pragma once
#pragma GCC system_header

#include <actprec_cxx.hpp>

#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define __device__
#define __host__
#define __global__
#define __constant__
#define __shared__
#define __grid_constant__
#define __noinline__
#define __launch_bounds__(...)
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))

#define CUDA_VERSION 12080
#define CUDART_VERSION 12080
#define CUDART_INF_F INFINITY
#define CUDART_NAN_F NAN
#define CUDART_PI_F 3.14159265358979323846f

namespace actprec
{

template <class To, class From> To same_bits(From from)
{
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(static_cast<void *>(&to), &from, sizeof to);
    return to;
}

/* A libm's doubles are good to far better than 2^-48. Nearer a tie than that, the wider type decides. */
template <class Function> float correctly_rounded(Function function)
{
    const double value = function(0.0);
    const float low = float(value * (1 - 0x1p-48)), high = float(value * (1 + 0x1p-48));
    return low == high ? low : float(function(0.0L));
}

} // namespace actprec

/* These get other names, because C libraries declare some of them for their own use. */
#define ACTPREC_INTRINSIC(name, ...)                                                                                   \
    inline float actprec_##name(float input)                                                                           \
    {                                                                                                                  \
        return actprec::correctly_rounded([input](auto precision) {                                                    \
            const decltype(precision) x = input;                                                                       \
            return __VA_ARGS__;                                                                                        \
        });                                                                                                            \
    }

ACTPREC_INTRINSIC(expf, exp(x))
ACTPREC_INTRINSIC(exp10f, pow(decltype(x)(10), x))
ACTPREC_INTRINSIC(logf, log(x))
ACTPREC_INTRINSIC(log2f, log2(x))
ACTPREC_INTRINSIC(log10f, log10(x))
ACTPREC_INTRINSIC(sinf, sin(x))
ACTPREC_INTRINSIC(cosf, cos(x))
ACTPREC_INTRINSIC(tanf, tan(x))
ACTPREC_INTRINSIC(tanhf, tanh(x))
ACTPREC_INTRINSIC(rsqrtf, 1 / sqrt(x))
ACTPREC_INTRINSIC(normcdff, erfc(-x / sqrt(decltype(x)(2))) / 2)

inline float actprec_powf(float x, float y)
{
    const float power = y * actprec_log2f(x); /* as nvcc computes it, so a negative x gives NaN */
    return actprec::correctly_rounded([power](auto precision) { return exp2(decltype(precision)(power)); });
}

#define __expf actprec_expf
#define __exp10f actprec_exp10f
#define __logf actprec_logf
#define __log2f actprec_log2f
#define __log10f actprec_log10f
#define __sinf actprec_sinf
#define __cosf actprec_cosf
#define __tanf actprec_tanf
#define __tanhf actprec_tanhf
#define __powf actprec_powf
#define __frsqrt_rn actprec_rsqrtf
#define rsqrtf actprec_rsqrtf
#define rsqrt actprec_rsqrt
#define normcdff actprec_normcdff

/* clang-format off */
inline float actprec_rsqrt(float x) { return rsqrtf(x); }
inline double actprec_rsqrt(double x) { return double(1 / sqrtl(x)); }
inline float normcdf(float x) { return normcdff(x); }
inline double normcdf(double x) { return double(erfcl(-x / sqrtl(2)) / 2); }

inline float __fadd_rn(float a, float b) { return a + b; }
inline float __fsub_rn(float a, float b) { return a - b; }
inline float __fmul_rn(float a, float b) { return a * b; }
inline float __fdiv_rn(float a, float b) { return a / b; }
inline float __fdividef(float a, float b) { return a / b; }
inline float fdividef(float a, float b) { return a / b; }
inline float __frcp_rn(float x) { return 1 / x; }
inline float __fsqrt_rn(float x) { return sqrtf(x); }
inline float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
inline float __saturatef(float x) { return x > 0 ? fminf(x, 1) : 0; }

inline int __float_as_int(float x) { return actprec::same_bits<int>(x); }
inline unsigned __float_as_uint(float x) { return actprec::same_bits<unsigned>(x); }
inline float __int_as_float(int bits) { return actprec::same_bits<float>(bits); }
inline float __uint_as_float(unsigned bits) { return actprec::same_bits<float>(bits); }
inline float __int2float_rn(int n) { return float(n); }
inline int __float2int_rz(float x) { return x == x ? int(fmin(fmax(double(x), INT_MIN), INT_MAX)) : 0; }
inline int __float2int_rn(float x) { return __float2int_rz(rintf(x)); }
inline int __float2int_rd(float x) { return __float2int_rz(floorf(x)); }
inline int __float2int_ru(float x) { return __float2int_rz(ceilf(x)); }
template <class T> T __ldg(const T *address) { return *address; }
template <class T> T __ldcs(const T *address) { return *address; }
template <class T> void __stcs(T *address, T value) { *address = value; }
template <class T> void __stcg(T *address, T value) { *address = value; }

/* As on a GPU, these drop a NaN. */
#define ACTPREC_MIN_MAX(A, B, least, greatest)                                    \
    inline auto min(A a, B b) { return decltype(a + b)(least); }                  \
    inline auto max(A a, B b) { return decltype(a + b)(greatest); }
ACTPREC_MIN_MAX(float, float, fminf(a, b), fmaxf(a, b))
ACTPREC_MIN_MAX(float, double, fmin(a, b), fmax(a, b))
ACTPREC_MIN_MAX(double, float, fmin(a, b), fmax(a, b))
ACTPREC_MIN_MAX(double, double, fmin(a, b), fmax(a, b))
ACTPREC_MIN_MAX(int, int, a < b ? a : b, a > b ? a : b)
ACTPREC_MIN_MAX(int, unsigned, a < b ? a : b, a > b ? a : b)
ACTPREC_MIN_MAX(unsigned, int, a < b ? a : b, a > b ? a : b)
ACTPREC_MIN_MAX(unsigned, unsigned, a < b ? a : b, a > b ? a : b)
ACTPREC_MIN_MAX(long, long, a < b ? a : b, a > b ? a : b)
ACTPREC_MIN_MAX(unsigned long, unsigned long, a < b ? a : b, a > b ? a : b)

#define ACTPREC_VECTOR_TYPES(name, T)                                             \
    struct alignas(2 * sizeof(T)) name##2 { T x, y; };                            \
    struct name##3 { T x, y, z; };                                                \
    struct alignas(4 * sizeof(T)) name##4 { T x, y, z, w; };                      \
    inline name##2 make_##name##2(T x, T y) { return {x, y}; }                    \
    inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
ACTPREC_VECTOR_TYPES(float, float)
ACTPREC_VECTOR_TYPES(double, double)
ACTPREC_VECTOR_TYPES(char, signed char)
ACTPREC_VECTOR_TYPES(uchar, unsigned char)
ACTPREC_VECTOR_TYPES(short, short)
ACTPREC_VECTOR_TYPES(ushort, unsigned short)
ACTPREC_VECTOR_TYPES(long, long)
ACTPREC_VECTOR_TYPES(ulong, unsigned long)
ACTPREC_VECTOR_TYPES(longlong, long long)
ACTPREC_VECTOR_TYPES(ulonglong, unsigned long long)
ACTPREC_VECTOR_TYPES(int, int)
ACTPREC_VECTOR_TYPES(uint, unsigned)
template <> inline constexpr actprec_element actprec::element<float2> = ACTPREC_FLOAT;
template <> inline constexpr actprec_element actprec::element<float4> = ACTPREC_FLOAT;

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};
inline constexpr uint3 blockIdx = {0, 0, 0};
inline constexpr dim3 gridDim;
inline constexpr struct { const unsigned &x; unsigned y, z; } blockDim = {actprec::block.count, 1, 1};
inline uint3 actprec_thread_index() { actprec::block.asked = true; return {actprec::block.index, 0, 0}; }
#define threadIdx actprec_thread_index()
constexpr int warpSize = 32;
/* clang-format on */

/* Only declared, so that a file's other functions compile. If the one that is measured calls these, it does not link. */
typedef struct CUstream_st *cudaStream_t;
typedef enum cudaError { cudaSuccess } cudaError_t;
enum cudaMemcpyKind { cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };
template <class T> cudaError_t cudaMalloc(T **address, size_t size);
cudaError_t cudaFree(void *address);
cudaError_t cudaMemcpy(void *to, const void *from, size_t size, cudaMemcpyKind kind);
cudaError_t cudaMemset(void *address, int byte, size_t size);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaDeviceSynchronize();
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaGetLastError();
cudaError_t cudaPeekAtLastError();
const char *cudaGetErrorString(cudaError_t error);
void __syncthreads();
void __syncwarp(unsigned mask = ~0u);
void __trap();
template <class T> T __shfl_sync(unsigned mask, T value, int lane, int width = warpSize);
template <class T> T __shfl_xor_sync(unsigned mask, T value, int lanes, int width = warpSize);
template <class T> T __shfl_down_sync(unsigned mask, T value, unsigned lanes, int width = warpSize);
template <class T, class V> T atomicAdd(T *address, V value);
