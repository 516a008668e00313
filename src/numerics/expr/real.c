#include "numerics/expr/real.h"

#include "base/memory.h"
#include "numerics/expr/parse.h"

#include <assert.h>

static const char *const rules[OP_COUNT] = {
    [OP_INF] = "1/0",
    [OP_CEIL] = "-floor(-a)",
    [OP_TRUNC] = "where(a<0,-floor(-a),floor(a))",
    [OP_ROUND_AWAY] = "where(a<0,-floor(0.5-a),floor(0.5+a))",
    [OP_FMIN] = "min(a,b)",
    [OP_FMAX] = "max(a,b)",
    [OP_COPYSIGN] = "where((a<0)==(b<0),a,-a)",
    [OP_LDEXP] = "a*2^b",
    [OP_CONVERT] = "a",
    [OP_CONVERT_TO_INPUT] = "a",
    [OP_GRADIENT_IF] = "a",
    [OP_CONVERT_LIKE] = "a",
    [OP_WIDEN] = "a",
    [OP_CALL] = "a",
    [OP_BACKWARD] = "a",
    [OP_DEFINED_AS] = "b",
    [OP_OWN_GRADIENT] = "a",
    [OP_CORRECT] = "c",
    [OP_APPROX] = "a",
};

bool expr_real_has_rule(enum op op)
{
    return rules[op] != NULL;
}

/* 1 if the node spells +inf, -1 if it spells -inf, and otherwise 0. */
static int infinity_sign(const struct expr *expr, node_id id)
{
    int sign = 1;
    for (; id != NO_NODE && expr->nodes[id].depends & DEPENDS_ON_INFINITY; id = expr->nodes[id].operand[0]) {
        const enum op op = expr->nodes[id].op;
        if (op == OP_INF)
            return sign;
        if (op == OP_NEG)
            sign = -sign;
        else if (!op_is(op, FAMILY_TYPING) && !op_is(op, FAMILY_ROUNDING))
            break;
    }
    return 0;
}

/* What an operation comes to when infinities settle it; NO_NODE if they do not. */
static node_id beside_infinity(struct expr *to, const struct expr *from, const struct node *node,
                               const node_id operand[MAX_OPERANDS])
{
    const enum op op = node->op;
    const int a = infinity_sign(from, node->operand[0]), b = infinity_sign(from, node->operand[1]),
              c = infinity_sign(from, node->operand[2]);
    if (op == OP_CLAMP && (b < 0 || c > 0)) {
        const node_id raised = b < 0 ? operand[0] : expr_op2(to, OP_MAX, operand[0], operand[1]);
        return c > 0 ? raised : expr_op2(to, OP_MIN, raised, operand[2]);
    }
    if (!a && !b)
        return NO_NODE;
    if (op == OP_MIN || op == OP_FMIN)
        return operand[b < a];
    if (op == OP_MAX || op == OP_FMAX)
        return operand[b > a];
    if (!op_is_comparison(op))
        return NO_NODE;
    const node_id left = expr_fraction(to, a, 1); /* the signs compare as the values do */
    return expr_op2(to, op, left, expr_fraction(to, b, 1));
}

node_id expr_real_node(struct expr *to, const struct expr *from, node_id id, const node_id operand[MAX_OPERANDS])
{
    const struct node *const node = &from->nodes[id];
    const node_id settled = node->depends & DEPENDS_ON_INFINITY ? beside_infinity(to, from, node, operand) : NO_NODE;
    if (settled != NO_NODE)
        return settled;
    if (!rules[node->op])
        return expr_copy_node(to, from, id, operand);
    const struct binding names[] = {{"a", operand[0]}, {"b", operand[1]}, {"c", operand[2]}};
    struct error error;
    const node_id result = expr_parse(to, rules[node->op], names, (size_t)op_table[node->op].arity, &error);
    assert(result != NO_NODE);
    return result;
}
