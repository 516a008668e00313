#include "expr/print.h"

static const char *function_name(const struct printer *printer, const struct node *node)
{
    if (printer->functions && printer->functions[node->op])
        return printer->functions[node->op];
    if (node->op == OP_CAST)
        return printer->expr->casts[node->detail].name;
    return op_table[node->op].precedence == BINDS_ATOM ? op_table[node->op].name : NULL;
}

static void print_operand(const struct printer *printer, node_id id, enum precedence least, struct text *out)
{
    const struct node *const node = &printer->expr->nodes[id];
    const char *const name = printer->names ? printer->names[id] : NULL;
    if (name) {
        text_printf(out, *name == '-' && least >= BINDS_SIGN ? "(%s)" : "%s", name);
    } else if (node->op == OP_STORE) {
        text_add(out, "y");
    } else if (printer->depth == 0 && op_table[node->op].arity > 0) {
        text_add(out, "...");
    } else {
        const bool bracketed = !function_name(printer, node) && op_table[node->op].precedence < least;
        struct printer deeper = *printer;
        deeper.depth--;
        text_add(out, bracketed ? "(" : "");
        expr_print(&deeper, id, out);
        text_add(out, bracketed ? ")" : "");
    }
}

void expr_print(const struct printer *printer, node_id id, struct text *out)
{
    const struct node *const node = &printer->expr->nodes[id];
    const struct op_info *const info = &op_table[node->op];
    const char *const function = function_name(printer, node), *const space = printer->spaced ? " " : "";
    if (node->op == OP_INPUT) {
        text_add(out, input_names[node->detail]);
    } else if (node->op == OP_NUMBER) {
        text_add(out, printer->expr->numbers[node->detail].spelling);
    } else if (function) {
        text_add(out, function);
        for (int i = 0; i < info->arity; i++) {
            text_printf(out, "%s%s", i ? "," : "(", i ? space : "");
            print_operand(printer, node->operand[i], BINDS_COMPARISON, out);
        }
        text_add(out, info->arity ? ")" : "");
    } else if (node->op == OP_NEG) {
        text_add(out, "-");
        print_operand(printer, node->operand[0], BINDS_POWER, out);
    } else {
        const bool groups_left = node->op != OP_POW && !op_is_comparison(node->op);
        print_operand(printer, node->operand[0], info->precedence + !groups_left, out);
        text_printf(out, "%s%s%s", space, info->name, space);
        print_operand(printer, node->operand[1], info->precedence + (node->op != OP_POW), out);
    }
}
