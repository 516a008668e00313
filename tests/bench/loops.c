#include "bench/loops.h"

#include <math.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

#include <mpfr.h>

const char *const loop_names[LOOP_COUNT] = {"SiLU MPFR loop", "GELU MPFR loop", "scalar SiLU loop", "scalar tanh loop"};

/* One transcendental step at fp32's precision, for the result; and the reference at 64 bits. */
static mpfr_t step, operand, reference, minus_root_half;
static volatile double worst_error;

static double error_in_ulps(float computed, double exact)
{
    const int exponent = fabs(exact) < 0x1p-126 ? -126 : ilogb(exact);
    return ldexp(fabs(computed - exact), 23 - exponent);
}

static double silu_by_mpfr(float x)
{
    mpfr_set_flt(operand, -x, MPFR_RNDN);
    mpfr_exp(step, operand, MPFR_RNDN);
    const float computed = x / (1 + mpfr_get_flt(step, MPFR_RNDN));
    mpfr_exp(reference, operand, MPFR_RNDN);
    mpfr_add_ui(reference, reference, 1, MPFR_RNDN);
    mpfr_d_div(reference, x, reference, MPFR_RNDN);
    return error_in_ulps(computed, mpfr_get_d(reference, MPFR_RNDN));
}

static double gelu_by_mpfr(float x)
{
    mpfr_set_flt(operand, x * (float)M_SQRT1_2, MPFR_RNDN);
    mpfr_erf(step, operand, MPFR_RNDN);
    const float computed = x * 0.5F * (1 + mpfr_get_flt(step, MPFR_RNDN));
    mpfr_mul_d(reference, minus_root_half, x, MPFR_RNDN);
    mpfr_erfc(reference, reference, MPFR_RNDN);
    mpfr_mul_d(reference, reference, 0.5 * x, MPFR_RNDN);
    return error_in_ulps(computed, mpfr_get_d(reference, MPFR_RNDN));
}

static double silu_by_doubles(float x)
{
    const double wide = x;
    return error_in_ulps(x / (1 + expf(-x)), wide / (1 + exp(-wide)));
}

static double tanh_by_doubles(float x)
{
    return error_in_ulps(tanhf(x), tanh((double)x));
}

double time_loop(enum loop loop)
{
    static double (*const error_at[LOOP_COUNT])(float) = {silu_by_mpfr, gelu_by_mpfr, silu_by_doubles, tanh_by_doubles};
    mpfr_init2(step, 24);
    mpfr_inits2(64, operand, reference, minus_root_half, (mpfr_ptr)NULL);
    mpfr_set_d(minus_root_half, 0.5, MPFR_RNDN);
    mpfr_sqrt(minus_root_half, minus_root_half, MPFR_RNDN);
    mpfr_neg(minus_root_half, minus_root_half, MPFR_RNDN);
    double worst = 0, inputs = 0;
    const clock_t start = clock();
    for (uint64_t code = 0; code <= UINT32_MAX; code += loop <= LOOP_GELU_MPFR ? 4099 : 127) {
        float x;
        memcpy(&x, &(uint32_t){(uint32_t)code}, sizeof x);
        if (isfinite(x)) {
            worst = fmax(worst, error_at[loop](x));
            inputs++;
        }
    }
    const double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    worst_error = worst;
    mpfr_clears(step, operand, reference, minus_root_half, (mpfr_ptr)NULL);
    return 1e9 * seconds / inputs;
}
