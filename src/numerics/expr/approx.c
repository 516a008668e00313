#include "numerics/expr/approx.h"

#include "base/memory.h"
#include "base/names.h"

#include <math.h>

/* From the PTX ISA 9.1 and the CUDA C++ Programming Guide 13.0. Triton's exp is the same product with log2(e) and
 * ex2.approx as __expf. */
static const struct intrinsic intrinsics[] = {
    {"__expf", "tl.exp fast_expf fast_exp exp_approx", 1, OP_EXP, .fp32.ulps = 2, .ulps_per_unit = 1.173},
    {"__logf", "fast_logf fast_log log_approx", 1, OP_LOG, .fp32.ulps = 3,
     .exception = {0.5, 2, {.absolute = 3.588787907149952e-07 /* 2^-21.41 */}}},
    {"__tanhf", "fast_tanhf", 1, OP_TANH, .fp32.relative = 0x1p-11},
    {"tanh_approx", "fast_tanh", 1, OP_TANH, .fp32.relative = 0x1p-11,
     .fp16.absolute = 0.0004927009930882233 /* 2^-10.987 */, .bf16.absolute = 0x1p-8},
    {"ex2_approx", "exp2_approx tl.exp2", 1, OP_EXP2, .fp32.ulps = 2,
     .fp16.relative = 0.0010466537720080985 /* 2^-9.9 */, .bf16.relative = 0x1p-7},
    {"lg2_approx", "log2_approx", 1, OP_LOG2, .fp32.relative = 0x1p-22, .exception = {0.5, 2, {.absolute = 0x1p-22}}},
    {"sqrt_approx", NULL, 1, OP_SQRT, .fp32.relative = 0x1p-23},
    {"sqrt_approx_ftz", "tl.sqrt", 1, OP_SQRT, .fp32.relative = 0x1p-23, .flushes = true},
    {"rcp_approx", NULL, 1, OP_DIV, .fp32.ulps = 1},
    {"rsqrt_approx", NULL, 1, OP_RSQRT, .fp32.relative = 1.277653530283325e-07 /* 2^-22.9 */},
    {"__fdividef", "div_approx fast_dividef", 2, OP_DIV, .fp32.ulps = 2, .zero_beyond = 0x1p126},
    {"div_full", NULL, 2, OP_DIV, .fp32.ulps = 2},
};

const struct intrinsic *intrinsic_at(size_t index)
{
    return index < COUNT_OF(intrinsics) ? &intrinsics[index] : NULL;
}

const struct intrinsic *intrinsic_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(intrinsics); i++)
        if (names_equal(name, intrinsics[i].name) || name_in_list(name, intrinsics[i].aliases))
            return &intrinsics[i];
    return NULL;
}

node_id expr_approx(struct expr *expr, node_id a, struct tolerance tolerance)
{
    return expr_annotated(expr, OP_APPROX, &(struct annotation){"approx", NULL, tolerance}, a, a, NO_NODE);
}

node_id expr_intrinsic(struct expr *expr, const struct intrinsic *intrinsic, node_id a, node_id b)
{
    const node_id argument = b == NO_NODE ? a : b;
    const node_id exact = intrinsic->op == OP_DIV && b == NO_NODE ? expr_op2(expr, OP_DIV, expr_fraction(expr, 1, 1), a)
                                                                  : expr_op2(expr, intrinsic->op, a, b);
    const struct annotation annotation = {.name = intrinsic->name, .intrinsic = intrinsic};
    return expr_annotated(expr, OP_APPROX, &annotation, exact, argument, NO_NODE);
}

static double distance_within(const struct tolerance *tolerance, double a, double spacing)
{
    return tolerance->relative * fabs(a) + tolerance->absolute + tolerance->ulps * spacing;
}

static bool has_layout(const struct format *format, int exp_bits, int frac_bits)
{
    return format->exp_bits == exp_bits && format->frac_bits == frac_bits;
}

static double fp32_spacing(double a)
{
    return fabs(a) < FLT_MIN ? FLT_TRUE_MIN : ldexp(FLT_EPSILON, ilogb(a));
}

static double intrinsic_distance(const struct intrinsic *intrinsic, const struct format *format, double a,
                                 double argument)
{
    if (has_layout(format, 5, 10) && distance_within(&intrinsic->fp16, 1, 1) > 0)
        return distance_within(&intrinsic->fp16, a, format_spacing(format, a));
    if (has_layout(format, 8, 7) && distance_within(&intrinsic->bf16, 1, 1) > 0)
        return distance_within(&intrinsic->bf16, a, format_spacing(format, a));
    const bool excepted = intrinsic->exception.lo < intrinsic->exception.hi && intrinsic->exception.lo <= argument &&
                          argument <= intrinsic->exception.hi;
    struct tolerance tolerance = excepted ? intrinsic->exception.tolerance : intrinsic->fp32;
    if (isfinite(argument))
        tolerance.ulps += floor(intrinsic->ulps_per_unit * fabs(argument));
    return distance_within(&tolerance, a, fp32_spacing(a));
}

double approximation_end(const struct annotation *annotation, const struct format *format, double a, double argument,
                         bool greatest)
{
    const struct intrinsic *const intrinsic = annotation->intrinsic;
    if (intrinsic && intrinsic->zero_beyond > 0 && isfinite(argument) && fabs(argument) > intrinsic->zero_beyond)
        return a * 0; /* which is NaN for an infinite dividend, as documented */
    if (intrinsic && intrinsic->flushes && fabs(argument) < FLT_MIN)
        return copysign(0, argument);
    /* The instructions' tables give the results at zero and infinity exactly, and a quotient of zero has no error. */
    const bool is_special = intrinsic && (argument == 0 || isinf(argument) || (intrinsic->op == OP_DIV && a == 0));
    if (!isfinite(a) || is_special)
        return a;
    const double distance = intrinsic ? intrinsic_distance(intrinsic, format, a, argument)
                                      : distance_within(&annotation->tolerance, a, format_spacing(format, a));
    struct format inward = *format;
    inward.rounding = greatest ? ROUND_DOWN : ROUND_UP;
    const double end =
        format_round(&inward, greatest ? fmin(a + distance, format->max) : fmax(a - distance, -format->max));
    return end == a ? a : end; /* a zero keeps its sign */
}
