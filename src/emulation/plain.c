/* The plain emulation: one operation at a time, on MPFR. The fast engine is checked against it. */
#include "emulation/program.h"

#include "base/number.h"
#include "exact/reference.h"

#include <math.h>

typedef int real_operator(mpfr_ptr result, mpfr_srcptr a, mpfr_srcptr b, mpfr_rnd_t direction);

static int sigmoid_at_infinity(mpfr_ptr result, mpfr_srcptr a, mpfr_rnd_t direction)
{
    return mpfr_set_d(result, mpfr_nan_p(a) ? NAN : mpfr_sgn(a) > 0, direction);
}

static real_function *const functions[OP_COUNT] = {
    [OP_EXP] = mpfr_exp,     [OP_EXP2] = mpfr_exp2,
    [OP_EXPM1] = mpfr_expm1, [OP_LOG] = mpfr_log,
    [OP_LOG2] = mpfr_log2,   [OP_LOG1P] = mpfr_log1p,
    [OP_SQRT] = mpfr_sqrt,   [OP_RSQRT] = mpfr_rec_sqrt,
    [OP_TANH] = mpfr_tanh,   [OP_SINH] = mpfr_sinh,
    [OP_COSH] = mpfr_cosh,   [OP_ERF] = mpfr_erf,
    [OP_ERFC] = mpfr_erfc,   [OP_SIGMOID] = sigmoid_at_infinity,
};

static real_operator *const operators[OP_COUNT] = {
    [OP_ADD] = mpfr_add, [OP_SUB] = mpfr_sub, [OP_MUL] = mpfr_mul, [OP_DIV] = mpfr_div, [OP_POW] = mpfr_pow,
};

/* As in IEEE 754: NaN passes, and -0 is below +0. */
static double maximum(double a, double b)
{
    return isnan(a) || isnan(b) ? NAN : a > b || (a == b && !signbit(a)) ? a : b;
}

static double minimum(double a, double b)
{
    return -maximum(-a, -b);
}

/* The operations whose exact result is a double. False for the others. */
static bool exact_in_doubles(enum op op, double a, double b, double c, double *result)
{
    const double results[OP_COUNT] = {
        [OP_NEG] = -a,
        [OP_LT] = (a < b),
        [OP_LE] = (a <= b),
        [OP_GT] = (a > b),
        [OP_GE] = (a >= b),
        [OP_EQ] = (a == b),
        [OP_NE] = (a != b),
        [OP_RELU] = maximum(a, 0),
        [OP_ABS] = fabs(a),
        [OP_FLOOR] = floor(a),
        [OP_RINT] = rint(a),
        [OP_MIN] = minimum(a, b),
        [OP_MAX] = maximum(a, b),
        [OP_CLAMP] = minimum(maximum(a, b), c),
        [OP_WHERE] = a != 0 ? b : c,
        [OP_CAST] = a,
    };
    *result = results[op];
    return !functions[op] && !operators[op] && op != OP_FMA;
}

/* Rounds to odd, given the truncated result and MPFR's word on which side the truth lies. */
static double proxy_of(mpfr_srcptr truncated, int inexact)
{
    const double value = mpfr_get_d(truncated, MPFR_RNDZ);
    if (!mpfr_regular_p(truncated) && !inexact)
        return value;
    const double size = fmin(fmax(fabs(value), power_of_two(-PROXY_EXPONENT)), power_of_two(PROXY_EXPONENT));
    return copysign(double_of(bits_of(size) | (inexact != 0)), inexact ? -inexact : value);
}

static double on_mpfr(const struct step *step, double a, double b, double c)
{
    MPFR_DECL_INIT(result, 53);
    MPFR_DECL_INIT(p, 53);
    MPFR_DECL_INIT(q, 53);
    MPFR_DECL_INIT(r, 53);
    mpfr_set_d(p, a, MPFR_RNDN);
    mpfr_set_d(q, b, MPFR_RNDN);
    mpfr_set_d(r, c, MPFR_RNDN);
    if (functions[step->op])
        return proxy_of(result, functions[step->op](result, p, MPFR_RNDZ));
    real_operator *const binary = operators[step->op];
    for (mpfr_rnd_t direction = MPFR_RNDZ;; direction = MPFR_RNDD) {
        const int inexact = binary ? binary(result, p, q, direction) : mpfr_fma(result, p, q, r, direction);
        /* When rounding down, x - x is -0. */
        if (inexact || !mpfr_zero_p(result) || step->format.rounding != ROUND_DOWN || direction == MPFR_RNDD)
            return proxy_of(result, inexact);
    }
}

double step_unrounded(const struct step *step, const double operand[MAX_OPERANDS], struct evaluator *evaluator)
{
    const double a = operand[0];
    double result;
    if (exact_in_doubles(step->op, a, operand[1], operand[2], &result))
        return result;
    if (step->op == OP_RSQRT && a == 0) /* MPFR drops the sign */
        return 1 / a;
    if (step->constant_base)
        return on_mpfr(step, step->constant, a, 0);
    /* MPFR has no sigmoid, and cannot hold an exponent such as 0.3. */
    const bool constant_exponent = step->op == OP_POW && step->cache;
    if (isfinite(a) && (step->op == OP_SIGMOID || (constant_exponent && a != 0)))
        return reference_at(evaluator, piece_cache_formula(step->cache), operand, &step->format).value;
    return on_mpfr(step, a, constant_exponent ? step->constant : operand[1], operand[2]);
}

double step_result(const struct step *step, const double operand[MAX_OPERANDS], struct evaluator *evaluator)
{
    return format_round(&step->format, step_unrounded(step, operand, evaluator));
}

double program_run(const struct program *program, const double input[INPUT_COUNT], double *values,
                   struct evaluator *evaluator)
{
    for (size_t i = 0; i < program->count; i++) {
        const struct step *const step = &program->steps[i];
        double operand[MAX_OPERANDS];
        for (int k = 0; k < MAX_OPERANDS; k++)
            operand[k] = step->operand[k] == NO_STEP ? 0 : values[step->operand[k]];
        values[i] = step->op == OP_INPUT    ? input[(int)step->constant]
                    : step->op == OP_NUMBER ? step->constant
                                            : step_result(step, operand, evaluator);
    }
    return values[program->result];
}
