/* The plain emulation: one operation at a time, on MPFR. The fast engine is checked against it. */
#include "numerics/emulation/program.h"

#include "base/number.h"
#include "numerics/exact/reference.h"
#include "numerics/expr/approx.h"

#include <math.h>

/* Rounding to odd at this precision and then to a double is rounding to a double. */
enum { BEYOND_DOUBLE = 64 };

typedef int real_operator(mpfr_ptr result, mpfr_srcptr a, mpfr_srcptr b, mpfr_rnd_t direction);

static int sigmoid_at_infinity(mpfr_ptr result, mpfr_srcptr a, mpfr_rnd_t direction)
{
    return mpfr_set_d(result, mpfr_nan_p(a) ? NAN : mpfr_sgn(a) > 0, direction);
}

/* The power of two is exact for a whole exponent. For any other, the product is irrational, and far from a tie. */
static int scale_by_power(mpfr_ptr result, mpfr_srcptr a, mpfr_srcptr exponent, mpfr_rnd_t direction)
{
    MPFR_DECL_INIT(power, 256);
    mpfr_exp2(power, exponent, MPFR_RNDZ);
    return mpfr_mul(result, a, power, direction);
}

/* As in IEEE 754: NaN passes, and -0 is below +0. */
static double maximum(double a, double b)
{
    return isnan(a) || isnan(b) ? NAN : a > b || (a == b && !signbit(a)) ? a : b;
}

static double minimum(double a, double b)
{
    return -maximum(-a, -b);
}

/* Which of two zeros comes back does not depend on the library. */
static double maximum_number(double a, double b)
{
    return maximum(isnan(a) ? b : a, isnan(b) ? a : b);
}

/* NaN counts as positive: its sign is not emulated. */
static double with_sign_of(double a, double b)
{
    return isnan(b) ? fabs(a) : copysign(a, b);
}

/* An operation in C's own doubles, as a function of its operands a, b and c. */
#define IN_DOUBLES(name, result)                                                                                       \
    static double name##_in_doubles(const double operand[MAX_OPERANDS])                                                \
    {                                                                                                                  \
        const double a = operand[0], b = operand[1], c = operand[2];                                                   \
        (void)b, (void)c;                                                                                              \
        return result;                                                                                                 \
    }

IN_DOUBLES(add, a + b)
IN_DOUBLES(sub, a - b)
IN_DOUBLES(mul, (a * b))
IN_DOUBLES(div, a / b)
IN_DOUBLES(fma, fma(a, b, c))
IN_DOUBLES(sqrt, sqrt(a))
IN_DOUBLES(neg, -a)
IN_DOUBLES(lt, a < b)
IN_DOUBLES(le, a <= b)
IN_DOUBLES(gt, a > b)
IN_DOUBLES(ge, a >= b)
IN_DOUBLES(eq, a == b)
IN_DOUBLES(ne, a != b)
IN_DOUBLES(relu, a < 0 ? 0 : a)
IN_DOUBLES(abs, fabs(a))
IN_DOUBLES(floor, floor(a))
IN_DOUBLES(ceil, ceil(a))
IN_DOUBLES(trunc, trunc(a))
IN_DOUBLES(rint, rint(a))
IN_DOUBLES(round_away, round(a))
IN_DOUBLES(min, minimum(a, b))
IN_DOUBLES(max, maximum(a, b))
IN_DOUBLES(fmin, -maximum_number(-a, -b))
IN_DOUBLES(fmax, maximum_number(a, b))
IN_DOUBLES(clamp, minimum(maximum(a, b), c))
IN_DOUBLES(copysign, with_sign_of(a, b))
IN_DOUBLES(where, a != 0 ? b : c)
IN_DOUBLES(cast, a)

/* `in_doubles` is exact if it stands alone; beside one of MPFR's functions it is correctly rounded, and serves fp64. */
static const struct rule {
    double (*in_doubles)(const double operand[MAX_OPERANDS]);
    real_function *unary;
    real_operator *binary;
    int (*ternary)(mpfr_ptr result, mpfr_srcptr a, mpfr_srcptr b, mpfr_srcptr c, mpfr_rnd_t direction);
} rules[OP_COUNT] = {
    [OP_ADD] = {.in_doubles = add_in_doubles, .binary = mpfr_add},
    [OP_SUB] = {.in_doubles = sub_in_doubles, .binary = mpfr_sub},
    [OP_MUL] = {.in_doubles = mul_in_doubles, .binary = mpfr_mul},
    [OP_DIV] = {.in_doubles = div_in_doubles, .binary = mpfr_div},
    [OP_FMA] = {.in_doubles = fma_in_doubles, .ternary = mpfr_fma},
    [OP_SQRT] = {.in_doubles = sqrt_in_doubles, .unary = mpfr_sqrt},
    [OP_NEG] = {.in_doubles = neg_in_doubles},
    [OP_LT] = {.in_doubles = lt_in_doubles},
    [OP_LE] = {.in_doubles = le_in_doubles},
    [OP_GT] = {.in_doubles = gt_in_doubles},
    [OP_GE] = {.in_doubles = ge_in_doubles},
    [OP_EQ] = {.in_doubles = eq_in_doubles},
    [OP_NE] = {.in_doubles = ne_in_doubles},
    [OP_RELU] = {.in_doubles = relu_in_doubles},
    [OP_ABS] = {.in_doubles = abs_in_doubles},
    [OP_FLOOR] = {.in_doubles = floor_in_doubles},
    [OP_CEIL] = {.in_doubles = ceil_in_doubles},
    [OP_TRUNC] = {.in_doubles = trunc_in_doubles},
    [OP_RINT] = {.in_doubles = rint_in_doubles},
    [OP_ROUND_AWAY] = {.in_doubles = round_away_in_doubles},
    [OP_MIN] = {.in_doubles = min_in_doubles},
    [OP_MAX] = {.in_doubles = max_in_doubles},
    [OP_FMIN] = {.in_doubles = fmin_in_doubles},
    [OP_FMAX] = {.in_doubles = fmax_in_doubles},
    [OP_CLAMP] = {.in_doubles = clamp_in_doubles},
    [OP_COPYSIGN] = {.in_doubles = copysign_in_doubles},
    [OP_WHERE] = {.in_doubles = where_in_doubles},
    [OP_CAST] = {.in_doubles = cast_in_doubles},
    [OP_POW] = {.binary = mpfr_pow},
    [OP_LDEXP] = {.binary = scale_by_power},
    [OP_EXP] = {.unary = mpfr_exp},
    [OP_EXP2] = {.unary = mpfr_exp2},
    [OP_EXPM1] = {.unary = mpfr_expm1},
    [OP_LOG] = {.unary = mpfr_log},
    [OP_LOG2] = {.unary = mpfr_log2},
    [OP_LOG1P] = {.unary = mpfr_log1p},
    [OP_TANH] = {.unary = mpfr_tanh},
    [OP_SINH] = {.unary = mpfr_sinh},
    [OP_COSH] = {.unary = mpfr_cosh},
    [OP_SIN] = {.unary = mpfr_sin},
    [OP_COS] = {.unary = mpfr_cos},
    [OP_ATAN] = {.unary = mpfr_atan},
    [OP_ERF] = {.unary = mpfr_erf},
    [OP_ERFC] = {.unary = mpfr_erfc},
    [OP_RSQRT] = {.unary = mpfr_rec_sqrt},
    [OP_SIGMOID] = {.unary = sigmoid_at_infinity},
};

static bool needs_mpfr(const struct rule *rule)
{
    return rule->unary || rule->binary || rule->ternary;
}

bool plain_has_rule(enum op op)
{
    return op == OP_APPROX || op == OP_CORRECT || rules[op].in_doubles || needs_mpfr(&rules[op]);
}

static double with_odd_last_bit(double value)
{
    return double_of(bits_of(value) | 1);
}

/* Rounds to odd, given the truncated result and MPFR's word on which side the exact result lies. */
static double proxy_of(mpfr_srcptr truncated, int inexact)
{
    const double value = mpfr_get_d(truncated, MPFR_RNDZ);
    if (!mpfr_regular_p(truncated) && !inexact)
        return value;
    const double size = fmin(fmax(fabs(value), power_of_two(-PROXY_EXPONENT)), power_of_two(PROXY_EXPONENT));
    return copysign(inexact ? with_odd_last_bit(size) : size, inexact ? -inexact : value);
}

/* Returns MPFR's ternary value. */
static int apply(const struct rule *rule, mpfr_ptr result, const double operand[MAX_OPERANDS], mpfr_rnd_t direction)
{
    MPFR_DECL_INIT(a, DBL_MANT_DIG);
    MPFR_DECL_INIT(b, DBL_MANT_DIG);
    MPFR_DECL_INIT(c, DBL_MANT_DIG);
    mpfr_set_d(a, operand[0], MPFR_RNDN);
    if (rule->unary)
        return rule->unary(result, a, direction);
    mpfr_set_d(b, operand[1], MPFR_RNDN);
    if (rule->binary)
        return rule->binary(result, a, b, direction);
    mpfr_set_d(c, operand[2], MPFR_RNDN);
    return rule->ternary(result, a, b, c, direction);
}

static double nearest_double(const struct rule *rule, const double operand[MAX_OPERANDS])
{
    MPFR_DECL_INIT(result, BEYOND_DOUBLE);
    const int inexact = apply(rule, result, operand, MPFR_RNDZ);
    if (inexact && mpfr_regular_p(result) && mpfr_min_prec(result) < BEYOND_DOUBLE)
        (inexact < 0 ? mpfr_nextabove : mpfr_nextbelow)(result);
    return mpfr_get_d(result, MPFR_RNDN);
}

static double on_mpfr(const struct step *step, const double operand[MAX_OPERANDS])
{
    const struct rule *const rule = &rules[step->op];
    if (format_is_fp64(&step->format))
        return nearest_double(rule, operand);
    MPFR_DECL_INIT(result, DBL_MANT_DIG);
    const int inexact = apply(rule, result, operand, MPFR_RNDZ);
    /* When rounding down, x - x is -0. */
    if (!inexact && mpfr_zero_p(result) && step->format.rounding == ROUND_DOWN)
        apply(rule, result, operand, MPFR_RNDD);
    return proxy_of(result, inexact);
}

static double from_reference(const struct step *step, const double operand[MAX_OPERANDS], struct evaluator *evaluator)
{
    const struct formula *const formula = piece_cache_formula(step->cache);
    if (format_is_fp64(&step->format))
        return reference_nearest_double(evaluator, formula, operand);
    return reference_at(evaluator, formula, operand, &step->format).value;
}

/* At an infinity, a point beyond every format stands in for the limit. */
static double correct_value(const struct step *step, const double operand[MAX_OPERANDS], struct evaluator *evaluator)
{
    double input[MAX_OPERANDS] = {0};
    for (int k = 0; k < op_emulated_operands(OP_CORRECT); k++) {
        if (isnan(operand[k]))
            return NAN;
        input[k] = isinf(operand[k]) ? copysign(0x1p128, operand[k]) : operand[k];
    }
    return from_reference(step, input, evaluator);
}

double step_unrounded(const struct step *step, const double operand[MAX_OPERANDS], struct evaluator *evaluator)
{
    const struct rule *const rule = &rules[step->op];
    const double a = operand[0];
    if (step->op == OP_APPROX)
        return approximation_end(step->annotation, &step->format, a, operand[1], step->constant > 0);
    if (step->op == OP_CORRECT)
        return correct_value(step, operand, evaluator);
    if (!needs_mpfr(rule) || (rule->in_doubles && format_is_fp64(&step->format)))
        return rule->in_doubles(operand);
    if (step->op == OP_RSQRT && a == 0) /* MPFR drops the sign */
        return 1 / a;
    if (step->constant_base)
        return on_mpfr(step, (const double[MAX_OPERANDS]){step->constant, a});
    /* MPFR has no sigmoid, and cannot hold an exponent such as 0.3. */
    const bool constant_exponent = step->op == OP_POW && step->cache;
    if (isfinite(a) && (step->op == OP_SIGMOID || (constant_exponent && a != 0)))
        return from_reference(step, operand, evaluator);
    return on_mpfr(step, constant_exponent ? (const double[MAX_OPERANDS]){a, step->constant} : operand);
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
        if (step->op == OP_INPUT)
            values[i] = input[(int)step->constant];
        else
            values[i] = step->op == OP_NUMBER ? step->constant : step_result(step, operand, evaluator);
    }
    return values[program->result];
}
