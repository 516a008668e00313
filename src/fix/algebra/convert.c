#include "fix/algebra/convert.h"

#include "base/memory.h"
#include "numerics/expr/derive.h"

#include <math.h>
#include <stdlib.h>

static term_id term_of_node(struct terms *terms, const struct expr *expr, const struct node *node,
                            const term_id operand[MAX_OPERANDS])
{
    switch (node->op) {
    case OP_NUMBER:
        return term_number(terms, mpq_get_d(expr->numbers[node->detail].value));
    case OP_PI:
        return term_number(terms, M_PI);
    case OP_ADD:
    case OP_SUB:
        return term_sum(terms, 1, operand[0], node->op == OP_ADD ? 1 : -1, operand[1]);
    case OP_MUL:
    case OP_DIV:
        return term_product(terms, operand[0], operand[1], node->op == OP_MUL ? 1 : -1);
    case OP_NEG:
        return term_scaled(terms, -1, operand[0]);
    case OP_CAST:
        return operand[0];
    case OP_CHAIN:
    case OP_GUARD:
        return operand[1];
    default:
        return term_apply(terms, node->op, operand);
    }
}

term_id term_of_formula(struct terms *terms, const struct formula *formula, const term_id input[INPUT_COUNT])
{
    term_id *const became = allocate((size_t)formula->root + 1, sizeof *became);
    for (node_id id = 0; id <= formula->root; id++) {
        const struct node *const node = &formula->expr->nodes[id];
        term_id operand[MAX_OPERANDS] = {0};
        for (int i = 0; i < MAX_OPERANDS && node->operand[i] != NO_NODE; i++)
            operand[i] = became[node->operand[i]];
        became[id] = node->op == OP_INPUT ? input[node->detail] : term_of_node(terms, formula->expr, node, operand);
    }
    const term_id result = became[formula->root];
    free(became);
    return result;
}

/* The derivative of one operation in one of its operands. */
static term_id partial_derivative(struct terms *terms, const struct term *term, int operand)
{
    struct formula formula = {.expr = expr_new(KEEP_REPEATS)};
    node_id inputs[MAX_OPERANDS] = {NO_NODE, NO_NODE, NO_NODE};
    term_id operands[INPUT_COUNT] = {0};
    for (int i = 0; i < term->count; i++) {
        inputs[i] = expr_input(formula.expr, (enum input)i);
        operands[i] = term->items[i].term;
    }
    const node_id value = expr_op3(formula.expr, term->op, inputs[0], inputs[1], inputs[2]);
    formula.root = expr_derivative(formula.expr, value, (enum input)operand, KINKS_AUTOGRAD);
    const term_id result = term_of_formula(terms, &formula, operands);
    expr_free(formula.expr);
    return result;
}

static term_id differentiate(struct terms *terms, term_id a, term_id *known)
{
    const struct term *const term = terms->at[a];
    if (term->op == OP_INPUT || known[a])
        return a == TERM_X ? TERM_ONE : known[a];
    term_id sum = TERM_ZERO;
    for (int i = 0; i < term->count; i++) {
        const struct item item = term->items[i];
        const term_id inner = differentiate(terms, item.term, known);
        if (inner == TERM_ZERO)
            continue;
        term_id outer = TERM_ONE;
        if (term->op != OP_ADD)
            outer = term->op == OP_MUL ? term_product(terms, a, item.term, -1) : partial_derivative(terms, term, i);
        sum = term_sum(terms, 1, sum, item.weight, term_product(terms, outer, inner, 1));
    }
    return known[a] = sum;
}

term_id term_derivative(struct terms *terms, term_id a)
{
    term_id *const known = allocate((size_t)a + 1, sizeof *known);
    const term_id result = differentiate(terms, a, known);
    free(known);
    return result;
}
