#include "expr/print.h"

enum { UNLABELLED_DEPTH = 2 };

enum precedence operand_precedence(enum op op, int operand)
{
    const enum precedence own = op_table[op].precedence;
    if (own == BINDS_ATOM)
        return BINDS_COMPARISON;
    const bool groups_this_way = op == OP_POW ? operand == 1 : operand == 0 && op != OP_NEG && !op_is_comparison(op);
    return groups_this_way ? own : own + 1;
}

static void print_operand(const struct expr *expr, const struct node *user, int operand, int depth, const int *labels,
                          struct text *out)
{
    const struct node *const node = &expr->nodes[user->operand[operand]];
    const bool is_leaf = op_table[node->op].arity == 0 || node->op == OP_STORE;
    const bool bracketed = op_table[node->op].precedence < operand_precedence(user->op, operand);
    const int label = labels[user->operand[operand]];
    if (depth <= 0 && !is_leaf && (label || depth < -UNLABELLED_DEPTH)) {
        text_printf(out, label ? "#%d" : "...", label);
        return;
    }
    text_add(out, bracketed ? "(" : "");
    expr_print(expr, user->operand[operand], depth - 1, labels, out);
    text_add(out, bracketed ? ")" : "");
}

void expr_print(const struct expr *expr, node_id id, int depth, const int *labels, struct text *out)
{
    const struct node *const node = &expr->nodes[id];
    const struct op_info *const info = &op_table[node->op];
    if (node->op == OP_INPUT || node->op == OP_STORE) {
        text_add(out, node->op == OP_STORE ? "y" : input_names[node->detail]);
    } else if (node->op == OP_NUMBER) {
        text_add(out, expr->numbers[node->detail].spelling);
    } else if (info->precedence == BINDS_ATOM) {
        text_add(out, node->op == OP_CAST ? expr->casts[node->detail].name : info->name);
        for (int i = 0; i < info->arity; i++) {
            text_add(out, i ? "," : "(");
            print_operand(expr, node, i, depth, labels, out);
        }
        text_add(out, info->arity ? ")" : "");
    } else {
        if (info->arity == 2)
            print_operand(expr, node, 0, depth, labels, out);
        text_add(out, info->name);
        print_operand(expr, node, info->arity - 1, depth, labels, out);
    }
}
