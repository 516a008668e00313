/* The libraries' functions that are more than an operation or a rule. */
#include "numerics/expr/lower/library.h"

#include <math.h>

static struct value rule_constant(struct lowering *lowering, const struct call *call, const char *formula)
{
    return constant_value(call->name, expr_parse(lowering->expr, formula, NULL, 0, lowering->error), TYPE_UNTYPED);
}

struct value handle_refusal(struct lowering *lowering, struct call *call)
{
    if (call->arguments[0].kind == VALUE_OPAQUE)
        return call->arguments[0];
    return refuse(lowering, call->name, "here '%s' %s", call->name->text, call->builtin->rule);
}

struct value handle_identity(struct lowering *lowering, struct call *call)
{
    (void)lowering;
    return call->arguments[0];
}

/* The same value in a node of its own, whose place in the graph sets the order in which gradients are summed. */
static struct value passing_gradient(struct lowering *lowering, struct value value, bool passes)
{
    value = require_number(lowering, value);
    if (value.kind == VALUE_NUMBER && value_varies(lowering, value))
        value.node = expr_op2(lowering->expr, OP_GRADIENT_IF, value.node, expr_fraction(lowering->expr, passes, 1));
    return value;
}

struct value handle_clone(struct lowering *lowering, struct call *call)
{
    struct value copy = passing_gradient(lowering, call->arguments[0], true);
    copy.tensor = tensor_new(lowering);
    return copy;
}

struct value handle_detach(struct lowering *lowering, struct call *call)
{
    return passing_gradient(lowering, call->arguments[0], false);
}

struct value handle_conversion(struct lowering *lowering, struct call *call)
{
    return convert(lowering, call->arguments[0], call->arguments[1]);
}

/* x.to(dtype), x.to(other) and x.to(x.device). */
struct value handle_to(struct lowering *lowering, struct call *call)
{
    const struct value target = call->arguments[1];
    if (call->count > 2 && call->arguments[2].kind == VALUE_TYPE) /* x.to(device, dtype) */
        return convert(lowering, call->arguments[0], call->arguments[2]);
    if (target.kind == VALUE_NONE)
        return call->arguments[0];
    return convert(lowering, call->arguments[0], target.kind == VALUE_NUMBER ? type_of(lowering, target) : target);
}

/* With a rule, the function takes a float, whatever it is given. */
struct value handle_named_conversion(struct lowering *lowering, struct call *call)
{
    struct value value = call->arguments[0];
    if (call->builtin->rule && value.kind == VALUE_NUMBER && value.type == TYPE_DOUBLE)
        value = convert(lowering, value, type_value(call->name, TYPE_FLOAT));
    return convert(lowering, value, type_value(call->name, call->builtin->c_type));
}

/* bf16(a) only rounds. */
struct value handle_format(struct lowering *lowering, struct call *call)
{
    struct value value = require_number(lowering, call->arguments[0]), type;
    if (value.kind == VALUE_FAILED || !find_format_type(call->name, &type))
        return no_value();
    if (type.type == TYPE_DOUBLE)
        return refuse(lowering, call->name, "rounding to fp64 changes nothing; to compute in it, write (double)a");
    const struct format format = format_named(type.text);
    value.node = expr_cast(lowering->expr, &format, value.node);
    value.type = value.type < TYPE_UNTYPED ? TYPE_UNTYPED : value.type;
    value.tensor = value_varies(lowering, value) ? tensor_new(lowering) : 0;
    return value;
}

/* Python's float is a double; in a formula, it is a name of fp32. */
struct value handle_float(struct lowering *lowering, struct call *call)
{
    struct value value = call->arguments[0];
    if (value_is_text(&value, "inf") || value_is_text(&value, "-inf"))
        return rule_constant(lowering, call, value.text[0] == '-' ? "-inf" : "inf");
    if (call->library & LIBRARY_FORMULA)
        return handle_format(lowering, call);
    if (value.kind != VALUE_NUMBER || value_varies(lowering, value))
        return convert(lowering, value, type_value(call->name, TYPE_DOUBLE));
    return constant_value(call->name, value.node, TYPE_UNTYPED);
}

/* A tensor without axes is rounded to its type but widens nothing; one with an axis does. */
struct value handle_tensor(struct lowering *lowering, struct call *call)
{
    const struct value data = call->arguments[0];
    const bool has_axis = data.kind == VALUE_TUPLE && data.record->count == 1;
    struct value value = has_axis ? data.record->items->value : data, type = call->arguments[1];
    if (value.kind == VALUE_OPAQUE || require_number(lowering, value).kind == VALUE_FAILED)
        return value.kind == VALUE_OPAQUE ? value : no_value();
    if (value.tensor)
        return refuse(lowering, call->name, "'%s' of a tensor is not read; write .to(dtype)", call->name->text);
    value.tensor = tensor_new(lowering);
    if (type.kind == VALUE_NONE && value.type <= TYPE_INTEGER) {
        value.type = TYPE_UNTYPED; /* what is computed from it is a constant too */
        return value;
    }
    if (type.kind == VALUE_NONE)
        type = type_value(call->name, TYPE_FLOAT);
    if (has_axis || type.kind != VALUE_TYPE || type.node != NO_NODE)
        return convert(lowering, value, type);
    if (type.type != TYPE_FLOAT)
        return opaque_value(call->name, "is read only as float32 or x.dtype; write a plain number");
    value.type = TYPE_UNTYPED;
    return round_to_float(lowering, value);
}

/* In a formula an untyped model leaves the value untyped. */
static struct value typed_like(struct lowering *lowering, struct value value, struct value model)
{
    if (value.kind != VALUE_NUMBER || !model.tensor)
        return value;
    value.tensor = tensor_new(lowering);
    if (type_is_real(model.type) || (model.type == TYPE_UNTYPED && lowering_in(lowering, DIALECT_PYTHON)))
        return convert(lowering, value, type_of(lowering, model));
    value.type = model.type;
    return value;
}

struct value handle_fill(struct lowering *lowering, struct call *call)
{
    const struct value model = call->arguments[0];
    if (model.kind == VALUE_OPAQUE)
        return model;
    if (require_number(lowering, model).kind == VALUE_FAILED)
        return no_value();
    const char *const rule = call->builtin->rule;
    return typed_like(lowering, rule ? rule_constant(lowering, call, rule) : call->arguments[1], model);
}

struct value handle_sign(struct lowering *lowering, struct call *call)
{
    struct value sign = apply_rule(lowering, call->name, OP_ABS, "(a>0)-(a<0)", call->arguments, 1);
    return lowering_in(lowering, DIALECT_C) ? convert(lowering, sign, type_value(call->name, TYPE_FLOAT))
                                            : typed_like(lowering, sign, call->arguments[0]);
}

struct value handle_reciprocal(struct lowering *lowering, struct call *call)
{
    const struct value one = constant_value(call->name, expr_fraction(lowering->expr, 1, 1), TYPE_INTEGER);
    return apply_binary(lowering, call->name, "/", one, call->arguments[0]);
}

struct value handle_operator(struct lowering *lowering, struct call *call)
{
    return apply_binary(lowering, call->name, call->builtin->rule, call->arguments[0], call->arguments[1]);
}

struct value handle_extremum(struct lowering *lowering, struct call *call)
{
    const struct value second = call->arguments[1];
    if (second.kind == VALUE_NUMBER && !second.tensor && second.type == TYPE_INTEGER)
        return refuse(lowering, call->name,
                      "with an integer, PyTorch's '%s' reduces along that axis; write clamp(x, %s=...)",
                      call->name->text, call->builtin->op == OP_MAX ? "min" : "max");
    return apply_op(lowering, call->name, call->builtin->op, call->arguments);
}

struct value handle_triton_extremum(struct lowering *lowering, struct call *call)
{
    const struct value choice = call->arguments[2];
    const bool passes_nan = choice.kind != VALUE_NONE && token_is(choice.token, "ALL");
    if (choice.kind != VALUE_NONE && !passes_nan && !token_is(choice.token, "NONE"))
        return refuse(lowering, call->name, "write propagate_nan as tl.PropagateNan.ALL or tl.PropagateNan.NONE");
    const enum op passing = call->builtin->op == OP_FMAX ? OP_MAX : OP_MIN;
    return apply_op(lowering, call->name, passes_nan ? passing : call->builtin->op, call->arguments);
}

struct value handle_clamp(struct lowering *lowering, struct call *call)
{
    struct value *const arguments = call->arguments;
    const bool has_min = arguments[1].kind != VALUE_NONE, has_max = arguments[2].kind != VALUE_NONE;
    if (has_min && has_max)
        return apply_op(lowering, call->name, OP_CLAMP, arguments);
    if (!has_min && !has_max)
        return refuse(lowering, call->name, "'%s' takes 3 arguments, or one bound as in min=0", call->name->text);
    arguments[1] = arguments[has_min ? 1 : 2];
    return apply_rule(lowering, call->name, OP_MAX, has_min ? "where(a<b,b,a)" : "where(a>b,b,a)", arguments, 2);
}

struct value handle_gelu(struct lowering *lowering, struct call *call)
{
    const struct value form = call->arguments[1];
    if (form.kind == VALUE_OPAQUE)
        return require_number(lowering, form);
    if (form.kind != VALUE_NONE && !value_is_text(&form, "tanh") && !value_is_text(&form, "none"))
        return refuse(lowering, form.token, "'approximate' is \"tanh\" or \"none\"");
    return apply_catalogue(lowering, call, value_is_text(&form, "tanh") ? "gelu_tanh" : "gelu", 0);
}

struct value handle_softplus(struct lowering *lowering, struct call *call)
{
    const struct value threshold = call->arguments[2];
    if (threshold.kind != VALUE_NONE) {
        const struct value usual = rule_constant(lowering, call, "20");
        const enum decision same =
            decide(lowering, apply_op(lowering, call->name, OP_EQ, (struct value[]){threshold, usual}));
        if (same != DECISION_TRUE)
            return same == DECISION_FAILED ? no_value()
                                           : refuse(lowering, threshold.token,
                                                    "softplus is read only with threshold=20; "
                                                    "write where(x > threshold, x, log1p(exp(x)))");
    }
    return apply_catalogue(lowering, call, "softplus", 1);
}

struct value handle_approx(struct lowering *lowering, struct call *call)
{
    node_id nodes[4];
    for (int i = 0; i < 4; i++) {
        const bool absent = i > 0 && call->arguments[i].kind == VALUE_NONE;
        if (!absent && require_number(lowering, call->arguments[i]).kind == VALUE_FAILED)
            return no_value();
        nodes[i] = absent ? NO_NODE : call->arguments[i].node;
    }
    if (!lowering->reading->hooks)
        return refuse_unknown(lowering, call->name, true);
    struct value value = call->arguments[0];
    struct error cause;
    value.node = lowering->reading->hooks->approximate(lowering->expr, nodes[0], nodes[1], nodes[2], nodes[3], &cause);
    return value.node == NO_NODE ? refuse(lowering, call->name, "%s", cause.message) : value;
}
