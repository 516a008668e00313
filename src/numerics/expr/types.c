#include "numerics/expr/types.h"

#include "base/memory.h"

#include <stdlib.h>

node_id expr_convert_to_input(struct expr *expr, node_id a)
{
    return expr_op1(expr, OP_CONVERT_TO_INPUT, a);
}

node_id expr_convert_like(struct expr *expr, node_id a, node_id model)
{
    if (expr->nodes[model].op == OP_INPUT)
        return expr_convert_to_input(expr, a);
    return expr_op2(expr, OP_CONVERT_LIKE, a, model);
}

struct type_context type_context_for(const struct format *working, const struct format *stored,
                                     const struct format *input)
{
    return (struct type_context){*working, *stored, *input, format_named("fp32"), format_named("fp64")};
}

static struct type untyped(const struct type_context *context, enum typing typing)
{
    return (struct type){typing, &context->working, &context->stored};
}

static struct type typed(const struct type_context *context, const struct format *format)
{
    return (struct type){TYPING_TYPED, format_is_fp64(format) ? &context->fp64 : &context->fp32, format};
}

static struct type weakened(struct type type)
{
    if (type.typing == TYPING_TYPED)
        return (struct type){TYPING_WEAK_TYPED, type.working, type.working};
    if (type.typing == TYPING_UNTYPED)
        type.typing = TYPING_WEAK_UNTYPED;
    return type;
}

static struct type promoted(const struct type_context *context, struct type a, struct type b)
{
    const struct type strong = a.typing >= b.typing ? a : b, other = a.typing >= b.typing ? b : a;
    if (other.typing == TYPING_WEAK_TYPED && strong.typing == TYPING_WEAK_TYPED)
        return format_is_fp64(other.working) ? other : strong;
    if (strong.typing != TYPING_TYPED || other.typing < TYPING_UNTYPED || format_holds(strong.stored, other.stored))
        return strong;
    return typed(context, format_holds(other.stored, strong.stored) ? other.stored : &context->fp32);
}

static struct type of_conversion(const struct expr *expr, const struct node *node, const struct type *types,
                                 const struct type_context *context)
{
    const struct type value = types[node->operand[0]];
    if (node->op == OP_CONVERT)
        return typed(context, &expr->casts[node->detail]);
    if (node->op == OP_CONVERT_TO_INPUT)
        return typed(context, &context->input);
    if (node->op == OP_WIDEN)
        return typed(context, format_is_fp64(value.stored) ? &context->fp64 : &context->fp32);
    if (node->op == OP_DEFINED_AS || node->op == OP_GRADIENT_IF || node->op == OP_OWN_GRADIENT)
        return value;
    const struct type model = types[node->operand[1]];
    return model.typing >= TYPING_UNTYPED ? model : weakened(promoted(context, value, model));
}

static struct type of_node(const struct expr *expr, const struct node *node, const struct type *types,
                           const struct type_context *context)
{
    if (node->op == OP_INPUT || node->op == OP_SEED || op_is_stored_value(node->op))
        return untyped(context, TYPING_UNTYPED);
    if (node->op == OP_INF)
        return weakened(typed(context, &context->fp32));
    if (op_is(node->op, FAMILY_TYPING))
        return of_conversion(expr, node, types, context);
    if (node->op == OP_APPROX)
        return types[node->operand[0]];
    struct type type = untyped(context, TYPING_CONSTANT);
    for (int k = 0; k < op_table[node->op].arity; k++) {
        const struct type operand = types[node->operand[k]];
        type = promoted(context, type, node->op == OP_WHERE && k == 0 ? weakened(operand) : operand);
    }
    return op_is_comparison(node->op) ? weakened(type) : type;
}

struct type *expr_types(const struct expr *expr, node_id root, const struct type_context *context)
{
    struct type *const types = allocate((size_t)root + 1, sizeof *types);
    for (node_id id = 0; id <= root; id++)
        types[id] = of_node(expr, &expr->nodes[id], types, context);
    return types;
}

struct formula_traits formula_traits(const struct formula *formula)
{
    struct expr *const expr = expr_new(SHARE_REPEATS);
    const node_id root = expr_rewrite(expr, formula->expr, formula->root, expr_copy_node);
    uint32_t *const uses = expr_emulated_uses(expr, root);
    struct formula_traits traits = {.typed = expr->nodes[root].depends & DEPENDS_ON_TYPE};
    for (node_id id = 0; id <= root; id++) {
        const struct node *const node = &expr->nodes[id];
        traits.approximate_steps += uses[id] && node->op == OP_APPROX && node->depends;
    }
    free(uses);
    expr_free(expr);
    return traits;
}
