#include "support/naive.h"

#include "base/memory.h"
#include "expr/parse.h"
#include "support/check.h"

#include <stdlib.h>

#define N MPFR_RNDN

struct formula formula_of(const char *text)
{
    struct expr *expr = expr_new(KEEP_REPEATS);
    const struct binding x = {"x", expr_input(expr, INPUT_X)};
    struct error error;
    const node_id root = expr_parse(expr, text, &x, 1, &error);
    if (root == NO_NODE)
        fail_msg("%s", error.message);
    return (struct formula){expr, root};
}

static int sigmoid(mpfr_ptr r, mpfr_srcptr a, mpfr_rnd_t mode)
{
    mpfr_neg(r, a, mode);
    mpfr_exp(r, r, mode);
    mpfr_add_ui(r, r, 1, mode);
    return mpfr_ui_div(r, 1, r, mode);
}

static int relu(mpfr_ptr r, mpfr_srcptr a, mpfr_rnd_t mode)
{
    return mpfr_sgn(a) < 0 ? mpfr_set_d(r, 0, mode) : mpfr_set(r, a, mode);
}

static int (*const unary[OP_COUNT])(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t) = {
    [OP_NEG] = mpfr_neg,   [OP_EXP] = mpfr_exp,        [OP_EXP2] = mpfr_exp2,       [OP_EXPM1] = mpfr_expm1,
    [OP_LOG] = mpfr_log,   [OP_LOG2] = mpfr_log2,      [OP_LOG1P] = mpfr_log1p,     [OP_SQRT] = mpfr_sqrt,
    [OP_TANH] = mpfr_tanh, [OP_RSQRT] = mpfr_rec_sqrt, [OP_SINH] = mpfr_sinh,       [OP_COSH] = mpfr_cosh,
    [OP_ERF] = mpfr_erf,   [OP_ERFC] = mpfr_erfc,      [OP_SIGMOID] = sigmoid,      [OP_RELU] = relu,
    [OP_ABS] = mpfr_abs,   [OP_RINT] = mpfr_rint,      [OP_FLOOR] = mpfr_rint_floor};

static int (*const binary[OP_COUNT])(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t) = {
    [OP_ADD] = mpfr_add, [OP_SUB] = mpfr_sub, [OP_MUL] = mpfr_mul, [OP_DIV] = mpfr_div,
    [OP_POW] = mpfr_pow, [OP_MIN] = mpfr_min, [OP_MAX] = mpfr_max};

static int (*const comparisons[OP_COUNT])(mpfr_srcptr, mpfr_srcptr) = {
    [OP_LT] = mpfr_less_p,         [OP_LE] = mpfr_lessequal_p, [OP_GT] = mpfr_greater_p,
    [OP_GE] = mpfr_greaterequal_p, [OP_EQ] = mpfr_equal_p,     [OP_NE] = mpfr_lessgreater_p};

static void naive_node(mpfr_ptr r, const struct expr *expr, const struct node *node, mpfr_srcptr a, mpfr_srcptr b,
                       mpfr_srcptr c)
{
    if (node->op == OP_NUMBER) {
        mpfr_set_q(r, expr->numbers[node->detail].value, N);
    } else if (node->op == OP_PI) {
        mpfr_const_pi(r, N);
    } else if (node->op == OP_WHERE && !mpfr_nan_p(a)) {
        mpfr_set(r, mpfr_zero_p(a) ? c : b, N);
    } else if (mpfr_nan_p(a) || mpfr_nan_p(b) || mpfr_nan_p(c) || node->op == OP_CAST) {
        mpfr_set_nan(r);
    } else if (unary[node->op]) {
        unary[node->op](r, a, N);
    } else if (binary[node->op]) {
        binary[node->op](r, a, b, N);
    } else if (comparisons[node->op]) {
        mpfr_set_d(r, comparisons[node->op](a, b) != 0, N);
    } else if (node->op == OP_FMA) {
        mpfr_fma(r, a, b, c, N);
    } else if (node->op == OP_CLAMP) {
        mpfr_max(r, a, b, N);
        mpfr_min(r, r, c, N);
    } else {
        mpfr_set(r, a, N);
    }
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
