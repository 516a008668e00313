/* libactprec: rounding to narrow formats, correctly rounded activations, and the sweep of a kernel over every input.
 *
 * Build with `pkg-config --cflags --libs actprec`. Any function may be called from several threads at once. None prints
 * or exits, and each leaves the caller's floating-point environment, locale and MPFR settings as they were. Like GMP,
 * the library aborts if memory runs out. */
#ifndef ACTPREC_ACTPREC_H
#define ACTPREC_ACTPREC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define ACTPREC_API __attribute__((visibility("default")))
#else
#define ACTPREC_API
#endif

/* Later releases may add values: take any but ACTPREC_OK as a failure. */
enum actprec_status {
    ACTPREC_OK = 0,
    ACTPREC_BAD_INPUT = 2, /* an unknown name, a malformed formula, an empty range, a missing argument */
    ACTPREC_FAILED = 3     /* a kernel left out a result, or the reference could not be settled */
};

/* The release, such as "0.1.0". */
ACTPREC_API const char *actprec_version(void);

/* Why this thread's last failed call failed, or "". It lasts until the thread's next failure. */
ACTPREC_API const char *actprec_error(void);

/* Rounds x, once, to a format such as "bf16" or "e4m3:sat". */
ACTPREC_API enum actprec_status actprec_round(const char *format, double x, double *rounded);

/* Each string is read as the program's option of that name, and NULL means its default. Start from
 * ACTPREC_REQUEST_INIT: `size` lets later releases add members at the end. */
struct actprec_request {
    size_t size;
    const char *fn;    /* a catalogue function, such as "gelu" or "softplus:beta=2"; or else */
    const char *def;   /* a function of your own, as exact mathematics */
    const char *up;    /* a gated unit's second input: a number, or "x" */
    const char *order; /* "value" (the default), "grad", "grad2" or "grad_up" */
    const char *fmt;   /* the one format that results are stored in; required */
    /* The rest are for sweeps only. */
    const char *in;    /* the format of the inputs (default: fmt without modifiers) */
    const char *range; /* "LO:HI" (default: every finite input) */
    const char *dist;  /* what inputs weigh (default: "normal:0,1") */
    size_t threads;    /* above 1, the kernel is called from that many threads at once; else only from yours */
};

/* clang-format off */
#define ACTPREC_REQUEST_INIT {sizeof(struct actprec_request), NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0}
/* clang-format on */

/* Sets correct[i] to the exact result at x[i], rounded once to `fmt`; the arrays may be the same. At an infinity that
 * is the limit. It is NaN where the function has no real value, or no known limit. */
ACTPREC_API enum actprec_status actprec_reference(const struct actprec_request *request, const float *x, float *correct,
                                                  size_t n);

/* The inputs that have something in common. */
struct actprec_class {
    uint64_t count;
    double probability; /* under `dist` */
    double first, last; /* the lowest and the highest of them, or NaN; those between need not all belong */
};

/* The figures of a sweep, as the program's JSON defines them; one that does not exist is NaN. Only the library makes
 * these, so later releases may add members at the end. */
struct actprec_result {
    uint64_t inputs, measured, misrounded;
    double max_ulp, max_ulp_at, mean_ulp, weighted_mean_ulp, max_abs_error; /* of the measured inputs */
    struct actprec_class overflow;           /* the exact result is too large for the format */
    struct actprec_class spurious_nonfinite; /* it is not, but the kernel's is infinite or NaN */
    struct actprec_class zero;               /* the kernel's result is zero; the next three split this */
    struct actprec_class true_zero, underflow_zero, spurious_zero;
    struct actprec_class subnormal, wrong_sign;
    struct actprec_class undefined, undecided; /* `def` has no value there, or it could not be settled */
    /* Where the result overflows and the kernel's is finite: its most ULP from the largest value of the right sign. */
    double max_shortfall;
};

typedef float actprec_kernel(float x);
typedef void actprec_array_kernel(const float *x, float *y, size_t n, void *context);

/* Runs the kernel on every input, infinities and NaN included, and rounds its results to `fmt`. The kernel must return:
 * no exception or longjmp may pass through. `*result` is NULL after a failure; else free it with actprec_result_free.
 */
ACTPREC_API enum actprec_status actprec_sweep(const struct actprec_request *request, actprec_kernel *kernel,
                                              struct actprec_result **result);
/* The same for a kernel that takes from 1 to 2^20 inputs at a time, at any address. Short calls measure its
 * remainder loop too, and the result furthest from the exact one counts. `context` is passed on to it. */
ACTPREC_API enum actprec_status actprec_sweep_array(const struct actprec_request *request, actprec_array_kernel *kernel,
                                                    void *context, struct actprec_result **result);

/* The test of --max-ulp: no error or shortfall exceeds the budget, and no input is spurious_nonfinite or undecided.
 * Prefer it to reading max_ulp, which does not see a NaN result. False for NULL, and if no input was measured. */
ACTPREC_API bool actprec_result_within(const struct actprec_result *result, double max_ulp);
ACTPREC_API void actprec_result_free(struct actprec_result *result);

#ifdef __cplusplus
}
#endif

#endif
