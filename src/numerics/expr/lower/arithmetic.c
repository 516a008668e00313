/* One operation on numbers. The graph promotes types as PyTorch does; this adds what each language does beyond that. */
#include "numerics/expr/lower/lowering.h"

bool value_varies(const struct lowering *lowering, struct value value)
{
    return lowering->expr->nodes[value.node].depends & DEPENDS_ON_INPUTS;
}

bool is_exact_constant(const struct lowering *lowering, struct value value)
{
    return !lowering->expr->nodes[value.node].depends;
}

static bool keeps_integers(enum op op)
{
    return op == OP_ADD || op == OP_SUB || op == OP_MUL || op_is(op, FAMILY_SELECTION) || op_is_comparison(op);
}

/* C's usual arithmetic conversions. A constant stays as it was typed only where the graph will round it rightly. */
static void unify_in_c(struct lowering *lowering, enum op op, struct value *operands, int count, enum number_type type)
{
    bool typed = op == OP_NEG;
    for (int i = 0; i < count; i++) {
        operands[i] = convert_implicitly(lowering, operands[i], type);
        typed |= (lowering->expr->nodes[operands[i].node].depends & DEPENDS_ON_TYPE) != 0;
    }
    for (int i = 0; i < count; i++) {
        const bool exponent = op == OP_POW && i == 1;
        if (is_exact_constant(lowering, operands[i]) && (exponent ? !is_short_literal(lowering, operands[i]) : !typed))
            operands[i] = convert(lowering, operands[i], type_value(operands[i].token, type));
    }
}

/* PyTorch and Triton have a default type for a real result whose tensors are all conditions or integers: 0.1*(x>0) is
 * fp32. */
static bool takes_default_type(enum op op, const struct value *operands, int count, bool under_tensor_condition)
{
    bool tensor = under_tensor_condition, real = !keeps_integers(op);
    for (int i = 0; i < count; i++) {
        if (operands[i].tensor && operands[i].type > TYPE_INTEGER)
            return false;
        tensor |= operands[i].tensor != 0;
        real |= operands[i].type > TYPE_INTEGER;
    }
    return tensor && real && !op_is_comparison(op);
}

static enum number_type unify_loosely(struct lowering *lowering, enum op op, struct value *operands, int count,
                                      enum number_type type, bool under_tensor_condition)
{
    if (lowering->frame->framework & (LIBRARY_TORCH | LIBRARY_TRITON) &&
        takes_default_type(op, operands, count, under_tensor_condition)) {
        for (int i = 0; i < count; i++)
            if (operands[i].tensor || op == OP_WHERE)
                operands[i] = convert(lowering, operands[i], type_value(operands[i].token, TYPE_FLOAT));
        return TYPE_FLOAT;
    }
    if (in_triton(lowering))
        type = unify_in_triton(lowering, op, operands, count, type);
    for (int i = 0; type == TYPE_DOUBLE && i < count; i++)
        if (number_has_float_suffix(operands[i].token))
            operands[i] = round_to_float(lowering, operands[i]);
    return type <= TYPE_INTEGER && !keeps_integers(op) ? TYPE_UNTYPED : type;
}

static bool check_conditions(struct lowering *lowering, const struct token *token, enum op op,
                             const struct value *operands, enum number_type type)
{
    const unsigned framework = lowering->frame->framework;
    if (type == TYPE_BOOL && (op == OP_ADD || op == OP_SUB) && framework && operands[0].tensor && operands[1].tensor)
        return fail_at(lowering->error, lowering->tree->source, token->offset,
                       "frameworks do not %s two conditions as numbers; convert them with .to(x.dtype), or use '|'",
                       op == OP_ADD ? "add" : "subtract");
    if (type <= TYPE_INTEGER && op == OP_DIV && lowering_in(lowering, DIALECT_C) &&
        !(is_exact_constant(lowering, operands[0]) && is_exact_constant(lowering, operands[1])))
        return fail_at(lowering->error, lowering->tree->source, token->offset,
                       "this divides integers, which is read only for constants; divide by 2.0f, or compile the file "
                       "with --source FILE:NAME");
    return true;
}

struct value unify(struct lowering *lowering, const struct token *token, enum op op, struct value *operands, int count)
{
    for (int i = 0; i < count; i++)
        if (operands[i].kind == VALUE_FAILED)
            return operands[i];
    const struct value opaque = opaque_among(operands, count);
    if (opaque.kind == VALUE_OPAQUE)
        return opaque;
    const int first = op == OP_WHERE; /* the condition has no say in the type */
    struct value result = constant_value(token, NO_NODE, TYPE_BOOL);
    for (int i = 0; i < count; i++) {
        if (require_number(lowering, operands[i]).kind == VALUE_FAILED)
            return no_value();
        if (i >= first && operands[i].type > result.type)
            result.type = operands[i].type;
        if (operands[i].tensor && !result.tensor)
            result.tensor = tensor_new(lowering);
    }
    if (!check_conditions(lowering, token, op, operands, result.type))
        return no_value();
    if (!lowering_in(lowering, DIALECT_C))
        result.type =
            unify_loosely(lowering, op, operands + first, count - first, result.type, first && operands[0].tensor);
    else if (type_is_real(result.type))
        unify_in_c(lowering, op, operands + first, count - first, result.type);
    if (op_is_comparison(op))
        result.type = TYPE_BOOL;
    else if (result.type == TYPE_BOOL && op != OP_MUL && op != OP_WHERE)
        result.type = TYPE_INTEGER;
    return result;
}

/* Arithmetic on torch.tensor(0.5) is fp32's. */
struct value with_node(struct lowering *lowering, struct value result, node_id node)
{
    result.node = node;
    return result.tensor && result.type == TYPE_UNTYPED && lowering->frame->framework == LIBRARY_TORCH
               ? round_to_float(lowering, result)
               : result;
}

struct value apply_op(struct lowering *lowering, const struct token *token, enum op op, struct value *operands)
{
    const int arity = op_table[op].arity;
    const size_t first = lowering->expr->count;
    struct value result = unify(lowering, token, op, operands, arity);
    if (result.kind != VALUE_NUMBER)
        return result;
    node_id operand[MAX_OPERANDS] = {NO_NODE, NO_NODE, NO_NODE};
    for (int i = 0; i < arity; i++)
        operand[i] = operands[i].node;
    node_id node = expr_op3(lowering->expr, op, operand[0], operand[1], operand[2]);
    if (lowering->names_pytorch && !in_triton(lowering) && (op == OP_ADD || op == OP_SUB || op_is_comparison(op)))
        lowering->expr->nodes[node].detail = CPU_ROUNDS_CONSTANT;
    if (op == OP_DIV && result.type == TYPE_INTEGER)
        node = expr_op1(lowering->expr, OP_TRUNC, node);
    if (op == OP_NEG && operands->token->kind == TOKEN_NUMBER)
        result.token = operands->token; /* -0.1f is still a float */
    result = with_node(lowering, result, node);
    place_nodes(lowering, first, token);
    return result;
}

struct value overwrite(struct lowering *lowering, struct value target, struct value result)
{
    if (target.kind != VALUE_NUMBER || !target.tensor)
        return result;
    if (result.kind == VALUE_NUMBER && (type_is_real(result.type) || type_is_real(target.type)))
        result = convert(lowering, result, type_of(lowering, target));
    lowering->overwritten[target.tensor - 1] = true;
    result.tensor = tensor_new(lowering);
    return result;
}
