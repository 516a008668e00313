#include "support/naive.h"

#include "base/memory.h"
#include "numerics/catalog/function.h"
#include "support/check.h"

#include <stdlib.h>

#define N MPFR_RNDN

struct formula formula_of(const char *text)
{
    struct function function;
    struct implementation implementation = {0};
    struct error error;
    if (!function_parse("relu", &function, &error) ||
        !function_implement(&function, ORDER_VALUE, text, NULL, &implementation, &error))
        fail_msg("%s", error.message);
    function_free(&function);
    free(implementation.text);
    return implementation.formula;
}

/* By way of the smaller of it and its complement, so that truncation stays below 1. */
static int sigmoid(mpfr_ptr r, mpfr_srcptr a, mpfr_rnd_t mode)
{
    mpfr_abs(r, a, N);
    mpfr_exp(r, r, MPFR_RNDZ);
    mpfr_add_ui(r, r, 1, MPFR_RNDZ);
    mpfr_ui_div(r, 1, r, MPFR_RNDU);
    if (!mpfr_signbit(a))
        mpfr_ui_sub(r, 1, r, mode);
    return mpfr_regular_p(a);
}

static int relu(mpfr_ptr r, mpfr_srcptr a, mpfr_rnd_t mode)
{
    return !mpfr_nan_p(a) && mpfr_sgn(a) < 0 ? mpfr_set_d(r, 0, mode) : mpfr_set(r, a, mode);
}

static int rsqrt(mpfr_ptr r, mpfr_srcptr a, mpfr_rnd_t mode)
{
    return mpfr_zero_p(a) ? mpfr_ui_div(r, 1, a, mode) : mpfr_rec_sqrt(r, a, mode);
}

static int rint_even(mpfr_ptr r, mpfr_srcptr a, mpfr_rnd_t mode)
{
    return mpfr_rint_roundeven(r, a, mode);
}

static int min(mpfr_ptr r, mpfr_srcptr a, mpfr_srcptr b, mpfr_rnd_t mode)
{
    return mpfr_unordered_p(a, b) ? mpfr_set_d(r, NAN, mode) : mpfr_min(r, a, b, mode);
}

static int max(mpfr_ptr r, mpfr_srcptr a, mpfr_srcptr b, mpfr_rnd_t mode)
{
    return mpfr_unordered_p(a, b) ? mpfr_set_d(r, NAN, mode) : mpfr_max(r, a, b, mode);
}

static int copy_sign(mpfr_ptr r, mpfr_srcptr a, mpfr_srcptr b, mpfr_rnd_t mode)
{
    return mpfr_setsign(r, a, !mpfr_nan_p(b) && mpfr_signbit(b), mode);
}

static int scale(mpfr_ptr r, mpfr_srcptr a, mpfr_srcptr b, mpfr_rnd_t mode)
{
    const int inexact = mpfr_exp2(r, b, MPFR_RNDZ);
    return mpfr_mul(r, a, r, mode) || (inexact && mpfr_regular_p(a));
}

static int unequal(mpfr_srcptr a, mpfr_srcptr b)
{
    return !mpfr_equal_p(a, b);
}

static int (*const unary[OP_COUNT])(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t) = {[OP_NEG] = mpfr_neg,
                                                                          [OP_EXP] = mpfr_exp,
                                                                          [OP_EXP2] = mpfr_exp2,
                                                                          [OP_EXPM1] = mpfr_expm1,
                                                                          [OP_LOG] = mpfr_log,
                                                                          [OP_LOG2] = mpfr_log2,
                                                                          [OP_LOG1P] = mpfr_log1p,
                                                                          [OP_SQRT] = mpfr_sqrt,
                                                                          [OP_TANH] = mpfr_tanh,
                                                                          [OP_RSQRT] = rsqrt,
                                                                          [OP_SINH] = mpfr_sinh,
                                                                          [OP_COSH] = mpfr_cosh,
                                                                          [OP_SIN] = mpfr_sin,
                                                                          [OP_COS] = mpfr_cos,
                                                                          [OP_ATAN] = mpfr_atan,
                                                                          [OP_ERF] = mpfr_erf,
                                                                          [OP_ERFC] = mpfr_erfc,
                                                                          [OP_SIGMOID] = sigmoid,
                                                                          [OP_RELU] = relu,
                                                                          [OP_ABS] = mpfr_abs,
                                                                          [OP_RINT] = rint_even,
                                                                          [OP_FLOOR] = mpfr_rint_floor,
                                                                          [OP_CEIL] = mpfr_rint_ceil,
                                                                          [OP_TRUNC] = mpfr_rint_trunc,
                                                                          [OP_ROUND_AWAY] = mpfr_rint_round};

static int (*const binary[OP_COUNT])(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t) = {
    [OP_ADD] = mpfr_add, [OP_SUB] = mpfr_sub, [OP_MUL] = mpfr_mul,  [OP_DIV] = mpfr_div,  [OP_POW] = mpfr_pow,
    [OP_MIN] = min,      [OP_MAX] = max,      [OP_FMIN] = mpfr_min, [OP_FMAX] = mpfr_max, [OP_COPYSIGN] = copy_sign,
    [OP_LDEXP] = scale};

static int (*const comparisons[OP_COUNT])(mpfr_srcptr, mpfr_srcptr) = {
    [OP_LT] = mpfr_less_p,         [OP_LE] = mpfr_lessequal_p, [OP_GT] = mpfr_greater_p,
    [OP_GE] = mpfr_greaterequal_p, [OP_EQ] = mpfr_equal_p,     [OP_NE] = unequal};

static bool passes_on(enum op op)
{
    return op_is(op, FAMILY_TYPING) || op_is(op, FAMILY_ROUNDING) || op == OP_APPROX;
}

bool naive_has_rule(enum op op)
{
    return unary[op] || binary[op] || comparisons[op] || op == OP_FMA || op == OP_CLAMP || op == OP_WHERE ||
           passes_on(op);
}

bool naive_operation(mpfr_ptr r, enum op op, mpfr_srcptr a, mpfr_srcptr b, mpfr_srcptr c, mpfr_rnd_t mode)
{
    assert_true(naive_has_rule(op));
    if (unary[op])
        return unary[op](r, a, mode);
    if (binary[op])
        return binary[op](r, a, b, mode);
    if (comparisons[op])
        return mpfr_set_d(r, comparisons[op](a, b) != 0, mode);
    if (op == OP_FMA)
        return mpfr_fma(r, a, b, c, mode);
    if (op == OP_CLAMP)
        return max(r, a, b, mode) | min(r, r, c, mode);
    if (op == OP_WHERE)
        return mpfr_set(r, mpfr_zero_p(a) ? c : b, mode);
    return mpfr_set(r, a, mode);
}

static void naive_node(mpfr_ptr r, const struct expr *expr, const struct node *node, mpfr_srcptr a, mpfr_srcptr b,
                       mpfr_srcptr c)
{
    const bool reads_all = node->op != OP_WHERE && !passes_on(node->op);
    if (node->op == OP_NUMBER)
        mpfr_set_q(r, expr->numbers[node->detail].value, N);
    else if (node->op == OP_PI)
        mpfr_const_pi(r, N);
    else if (node->op == OP_SEED)
        mpfr_set_d(r, 1, N);
    else if (node->op == OP_INPUT || node->op == OP_DEFINED_AS)
        mpfr_set(r, b, N);
    else if (mpfr_nan_p(a) || (reads_all && mpfr_unordered_p(b, c)) || node->op == OP_CAST || node->op == OP_INF)
        mpfr_set_nan(r);
    else
        naive_operation(r, node->op, a, b, c, N);
}

void naive_value(mpfr_ptr result, const struct formula *formula, mpfr_srcptr x)
{
    mpfr_t *values = allocate(formula->root + 1, sizeof *values);
    for (node_id id = 0; id <= formula->root; id++) {
        const struct node *node = &formula->expr->nodes[id];
        mpfr_srcptr operand[MAX_OPERANDS];
        for (int k = 0; k < MAX_OPERANDS; k++)
            operand[k] = node->operand[k] == NO_NODE ? x : values[node->operand[k]];
        mpfr_init2(values[id], mpfr_get_prec(result));
        mpfr_clear_flags();
        naive_node(values[id], formula->expr, node, operand[0], operand[1], operand[2]);
        if (mpfr_inf_p(values[id]) || mpfr_underflow_p())
            mpfr_set_nan(values[id]);
    }
    mpfr_set(result, values[formula->root], N);
    for (node_id id = 0; id <= formula->root; id++)
        mpfr_clear(values[id]);
    free(values);
}
