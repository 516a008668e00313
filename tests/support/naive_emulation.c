#include "support/naive_emulation.h"

#include "base/memory.h"
#include "support/check.h"
#include "support/naive.h"

#include <assert.h>
#include <stdlib.h>

enum { PRECISION = 192 };

struct value {
    mpfr_t number;
    bool constant; /* exact, and not yet rounded */
    bool typed;    /* its arithmetic is its type's, not the row's */
    bool counts;   /* it is more than comparisons and constants */
    struct format format;
};

/* `number` was truncated, and lost something if `inexact`. */
static double rounded(const struct format *format, mpfr_srcptr number, bool inexact)
{
    if (format_is_fp64(format))
        return mpfr_get_d(number, MPFR_RNDN);
    const double truncated = mpfr_get_d(number, MPFR_RNDZ);
    const bool lost = mpfr_number_p(number) && (inexact || mpfr_cmp_d(number, truncated) != 0);
    return format_round(format, double_of(bits_of(truncated) | lost));
}

static struct format working_format(const struct value *value, const struct naive_arithmetic *arithmetic)
{
    if (!value->typed)
        return arithmetic->working;
    return format_named(format_is_fp64(&value->format) ? "fp64" : "fp32");
}

static void take_type(struct value *result, bool typed, bool counts, struct format format)
{
    result->constant = false;
    result->typed = typed;
    result->counts = counts;
    result->format = format;
}

static struct format widest(struct format a, struct format b)
{
    if (format_holds(&a, &b))
        return a;
    return format_holds(&b, &a) ? b : format_named("fp32");
}

/* The widest among the operands that count; if none does, the arithmetic of the comparisons that they come from. */
static void promote(struct value *result, enum op op, const struct value *const operand[],
                    const struct naive_arithmetic *arithmetic)
{
    const int first = op == OP_WHERE, arity = op_table[op].arity;
    assert(arity <= MAX_OPERANDS);
    bool counts = false, typed = false;
    struct format format = arithmetic->stored;
    for (int k = first; k < arity; k++) {
        counts |= operand[k]->counts;
        if (operand[k]->counts && operand[k]->typed) {
            format = typed ? widest(format, operand[k]->format) : operand[k]->format;
            typed = true;
        }
    }
    for (int k = first; k < arity; k++)
        if (typed && operand[k]->counts && !operand[k]->typed)
            format = widest(format, arithmetic->stored);
    for (int k = 0; !counts && k < arity; k++) {
        if (operand[k]->typed) {
            format = widest(typed ? format : format_named("fp32"), working_format(operand[k], arithmetic));
            typed = true;
        }
    }
    take_type(result, typed, counts, format);
}

static void set_operand(mpfr_ptr number, const struct value *value, const struct format *working)
{
    struct format format = *working;
    if (value->constant)
        format.rounding = ROUND_NEAREST_EVEN;
    mpfr_set_d(number, rounded(&format, value->number, false), MPFR_RNDN);
}

/* (2^-10)^0.3 is exactly 2^-3, though 0.3 is not exact here. */
static bool snap_to_short(mpfr_ptr number)
{
    MPFR_DECL_INIT(near, PRECISION - 32);
    mpfr_set(near, number, MPFR_RNDN);
    const bool is_short = mpfr_regular_p(near) && mpfr_min_prec(near) <= FLT_MANT_DIG;
    if (is_short)
        mpfr_set(number, near, MPFR_RNDN);
    return is_short;
}

static void operate(struct value *result, enum op op, const struct value *const operand[],
                    const struct naive_arithmetic *arithmetic)
{
    promote(result, op, operand, arithmetic);
    const struct format working = working_format(result, arithmetic);
    mpfr_t number[MAX_OPERANDS];
    for (int k = 0; k < MAX_OPERANDS; k++) {
        mpfr_init2(number[k], PRECISION);
        const bool as_it_is = operand[k]->constant ? op == OP_POW && k == 1 : op == OP_WHERE && k == 0;
        if (as_it_is)
            mpfr_set(number[k], operand[k]->number, MPFR_RNDN);
        else
            set_operand(number[k], operand[k], &working);
    }
    bool inexact = naive_operation(result->number, op, number[0], number[1], number[2], MPFR_RNDZ);
    if (op == OP_POW && operand[1]->constant && inexact && mpfr_regular_p(result->number))
        inexact = !snap_to_short(result->number);
    if (!inexact && mpfr_zero_p(result->number) && working.rounding == ROUND_DOWN)
        naive_operation(result->number, op, number[0], number[1], number[2], MPFR_RNDD);
    mpfr_set_d(result->number, rounded(&working, result->number, inexact), MPFR_RNDN);
    if (op_is_comparison(op))
        take_type(result, result->typed, false, result->typed ? working : result->format);
    for (int k = 0; k < MAX_OPERANDS; k++)
        mpfr_clear(number[k]);
}

static void convert(struct value *result, const struct expr *expr, const struct node *node,
                    const struct value *const operand[], const struct naive_arithmetic *arithmetic)
{
    const struct value *const a = operand[0], *const b = operand[1];
    const struct format fp32 = format_named("fp32");
    if (node->op == OP_CONVERT)
        take_type(result, true, true, expr->casts[node->detail]);
    else if (node->op == OP_CONVERT_TO_INPUT)
        take_type(result, true, true, arithmetic->in);
    else if (node->op == OP_WIDEN)
        take_type(result, true, true, format_is_fp64(&a->format) ? a->format : fp32);
    else if (node->op == OP_DEFINED_AS || node->op == OP_GRADIENT_IF || node->op == OP_APPROX)
        take_type(result, a->typed, a->counts, a->format);
    else if (b->counts)
        take_type(result, b->typed, true, b->format);
    else
        take_type(result, a->typed, false, a->typed ? working_format(a, arithmetic) : a->format);
    const struct format working = working_format(result, arithmetic);
    set_operand(result->number, a, &working);
}

static void emulate_node(struct value *result, const struct expr *expr, const struct node *node,
                         const struct value *const operand[], const struct naive_arithmetic *arithmetic, double x)
{
    if (node->op == OP_INF) {
        take_type(result, true, false, format_named("fp32"));
        mpfr_set_inf(result->number, 1);
    } else if (op_is(node->op, FAMILY_LEAF)) {
        take_type(result, false, true, arithmetic->stored);
        mpfr_set_d(result->number, node->op == OP_INPUT ? x : 1, MPFR_RNDN);
    } else if (node->op == OP_CAST) {
        take_type(result, operand[0]->typed, operand[0]->counts, operand[0]->format);
        mpfr_set_d(result->number, rounded(&expr->casts[node->detail], operand[0]->number, false), MPFR_RNDN);
    } else if (op_is(node->op, FAMILY_TYPING) || node->op == OP_APPROX) {
        convert(result, expr, node, operand, arithmetic);
    } else {
        operate(result, node->op, operand, arithmetic);
    }
    mpfr_set_d(result->number, rounded(&result->format, result->number, false), MPFR_RNDN);
}

double naive_emulate(const struct formula *formula, const struct naive_arithmetic *arithmetic, double x)
{
    struct value *values = allocate(formula->root + 1, sizeof *values);
    MPFR_DECL_INIT(zero, 2);
    mpfr_set_zero(zero, 1);
    for (node_id id = 0; id <= formula->root; id++) {
        const struct node *node = &formula->expr->nodes[id];
        const struct value *operand[MAX_OPERANDS];
        for (int k = 0; k < MAX_OPERANDS; k++)
            operand[k] = &values[node->operand[k] == NO_NODE ? 0 : node->operand[k]];
        mpfr_init2(values[id].number, PRECISION);
        values[id].constant = !node->depends;
        values[id].format = arithmetic->stored;
        if (values[id].constant)
            naive_value(values[id].number, &(struct formula){formula->expr, id}, zero);
        else
            emulate_node(&values[id], formula->expr, node, operand, arithmetic, x);
        if (values[id].constant && mpfr_zero_p(values[id].number))
            mpfr_set_zero(values[id].number, 1); /* a real zero has no sign */
    }
    struct value *root = &values[formula->root];
    if (root->constant)
        set_operand(root->number, root, &arithmetic->working);
    const double y = rounded(&arithmetic->out, root->number, false);
    for (node_id id = 0; id <= formula->root; id++)
        mpfr_clear(values[id].number);
    free(values);
    return y;
}
