/* A torch.autograd.Function: its value is its `forward`, and its gradient its own `backward`. */
#include "numerics/expr/lower/lowering.h"

static struct value tuple_of(struct lowering *lowering, const struct token *token, const struct record *items)
{
    struct record *const copy = record_new(lowering);
    record_extend(copy, items);
    return (struct value){.kind = VALUE_TUPLE, .token = token, .record = copy};
}

/* The context comes before the arguments: as `self`, or as a static method's first parameter. */
static struct value call_method(struct lowering *lowering, struct value context, const char *name, bool takes_context,
                                const struct record *arguments, enum role role, struct record *parameters)
{
    const struct token *const token = defines_method(context.definition, name);
    if (!token)
        return refuse(lowering, context.token, "'%.100s' has no '%s' of its own", context.token->text, name);
    struct value method = value_of_member(lowering, context, token);
    if (method.kind != VALUE_FUNCTION)
        return require_number(lowering, method);
    method.record = record_new(lowering);
    if (takes_context)
        record_add(method.record, NULL, context);
    return invoke(lowering, method, arguments, role, parameters);
}

/* `backward` returns a gradient for each of forward's inputs. */
static struct value with_own_gradient(struct lowering *lowering, struct value context, const struct record *inputs,
                                      struct value output)
{
    struct expr *const expr = lowering->expr;
    struct record *const needed = record_new(lowering), *const arguments = record_new(lowering);
    for (size_t i = 0; i < inputs->count; i++)
        record_add(
            needed, NULL,
            constant_value(context.token, expr_fraction(expr, inputs->items[i].value.tensor != 0, 1), TYPE_BOOL));
    record_set(context.record, "needs_input_grad", tuple_of(lowering, context.token, needed));
    const node_id incoming = expr_op0(expr, OP_SEED);
    struct value g = output;
    g.node = expr_op2(expr, OP_CONVERT_LIKE, incoming, output.node);
    g.tensor = tensor_new(lowering);
    record_add(arguments, NULL, g);
    const struct value gradients = call_method(lowering, context, "backward", true, arguments, ROLE_HELPER, NULL);
    if (gradients.kind == VALUE_FAILED)
        return gradients;
    output.node = expr_op2(expr, OP_GRADIENT_IF, output.node, expr_fraction(expr, 0, 1));
    const size_t count = gradients.kind == VALUE_TUPLE ? gradients.record->count : 1;
    for (size_t i = 0; i < inputs->count; i++) {
        const struct value input = inputs->items[i].value;
        if (input.kind != VALUE_NUMBER || !value_varies(lowering, input))
            continue;
        if (i >= count)
            return refuse(lowering, context.token,
                          "the 'backward' of '%.100s' returns fewer gradients than it has inputs", context.token->text);
        const struct value gradient = gradients.kind == VALUE_TUPLE ? gradients.record->items[i].value : gradients;
        if (gradient.kind == VALUE_NONE)
            continue;
        if (require_number(lowering, gradient).kind == VALUE_FAILED)
            return no_value();
        output.node = expr_own_gradient(expr, output.node, input.node, incoming, gradient.node);
    }
    return output;
}

struct value call_autograd_function(struct lowering *lowering, struct value class, const struct record *arguments,
                                    enum role role)
{
    class.kind = VALUE_CLASS;
    const struct value context = instantiate(lowering, class, NULL, ROLE_CONSTRUCTOR);
    if (context.kind != VALUE_OBJECT)
        return context;
    const bool sets_up_apart = defines_method(class.definition, "setup_context") != NULL;
    struct record *const parameters = record_new(lowering);
    const struct value output = require_number(
        lowering, call_method(lowering, context, "forward", !sets_up_apart, arguments, role, parameters));
    if (output.kind == VALUE_FAILED || !lowering->reading->for_autograd)
        return output;
    const struct record inputs = {parameters->items + !sets_up_apart, parameters->count - !sets_up_apart, NULL};
    if (sets_up_apart) {
        struct record *const given = record_new(lowering);
        record_add(given, NULL, tuple_of(lowering, class.token, &inputs));
        record_add(given, NULL, output);
        if (call_method(lowering, context, "setup_context", true, given, ROLE_HELPER, NULL).kind == VALUE_FAILED)
            return no_value();
    }
    lowering->choices->has_own_backward = true;
    return with_own_gradient(lowering, context, &inputs, output);
}
