#include "numerics/expr/print.h"

enum { UNLABELLED_DEPTH = 2 };

enum precedence operand_precedence(enum op op, int operand)
{
    const enum precedence own = op_table[op].precedence;
    if (own == BINDS_ATOM)
        return BINDS_COMPARISON;
    const bool groups_this_way = op == OP_POW ? operand == 1 : operand == 0 && op != OP_NEG && !op_is_comparison(op);
    return groups_this_way ? own : own + 1;
}

/* Conversions are left out of the text. `label` becomes that of the outermost node that has one. */
static node_id past_conversions(const struct expr *expr, node_id id, const int *labels, int *label)
{
    for (*label = labels[id]; op_is(expr->nodes[id].op, FAMILY_TYPING) && !op_is_framework(expr->nodes[id].op);) {
        id = expr->nodes[id].operand[0];
        *label = *label ? *label : labels[id];
    }
    return id;
}

static void print_operand(const struct expr *expr, const struct node *user, int operand, int depth, const int *labels,
                          struct text *out)
{
    int label;
    const node_id id = past_conversions(expr, user->operand[operand], labels, &label);
    const struct node *const node = &expr->nodes[id];
    const bool is_leaf = op_table[node->op].arity == 0 || op_is_stored_value(node->op);
    const bool bracketed = op_table[node->op].precedence < operand_precedence(user->op, operand);
    if (depth <= 0 && !is_leaf && (label || depth < -UNLABELLED_DEPTH)) {
        text_printf(out, label ? "#%d" : "...", label);
        return;
    }
    text_add(out, bracketed ? "(" : "");
    expr_print(expr, id, depth - 1, labels, out);
    text_add(out, bracketed ? ")" : "");
}

static void print_call(const struct expr *expr, const struct node *node, int depth, const int *labels, struct text *out)
{
    int first = 0, end = op_table[node->op].arity;
    if (op_is_framework(node->op)) {
        text_printf(out, "%s%s", expr->annotations[node->detail].name, node->op == OP_BACKWARD ? "_backward" : "");
        first = 1;
        end = node->op == OP_BACKWARD ? 3 : 2;
    } else {
        text_add(out, node->op == OP_CAST ? expr->casts[node->detail].name : op_table[node->op].name);
        end = node->op == OP_APPROX ? 1 : end;
    }
    for (int i = first; i < end; i++) {
        text_add(out, i > first ? "," : "(");
        print_operand(expr, node, i, depth, labels, out);
    }
    text_add(out, end > first ? ")" : "");
}

void expr_print(const struct expr *expr, node_id id, int depth, const int *labels, struct text *out)
{
    int label;
    const struct node *const node = &expr->nodes[past_conversions(expr, id, labels, &label)];
    const struct op_info *const info = &op_table[node->op];
    if (node->op == OP_INPUT || op_is_stored_value(node->op)) {
        text_add(out, node->op == OP_INPUT ? input_names[node->detail] : "y");
    } else if (node->op == OP_NUMBER) {
        text_add(out, expr->numbers[node->detail].spelling);
    } else if (info->precedence == BINDS_ATOM) {
        print_call(expr, node, depth, labels, out);
    } else {
        if (info->arity == 2)
            print_operand(expr, node, 0, depth, labels, out);
        text_add(out, info->name);
        print_operand(expr, node, info->arity - 1, depth, labels, out);
    }
}
