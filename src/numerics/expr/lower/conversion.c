/* Types, and the conversions between them. */
#include "numerics/expr/lower/lowering.h"

#include "base/memory.h"
#include "numerics/expr/types.h"

static const struct {
    const char *format, *c_names;
} types[] = {
    [TYPE_BOOL] = {NULL, "bool"},
    [TYPE_INPUT] = {NULL, "T scalar_t"},
    [TYPE_HALF] = {"fp16", "half __half Half"},
    [TYPE_BFLOAT] = {"bf16", "__nv_bfloat16 nv_bfloat16 BFloat16"},
    [TYPE_FLOAT] = {"fp32", "float"},
    [TYPE_DOUBLE] = {"fp64", "double"},
};

struct value type_value(const struct token *token, enum number_type type)
{
    return (struct value){
        .kind = VALUE_TYPE, .token = token, .node = NO_NODE, .type = type, .text = types[type].format};
}

bool find_format_type(const struct token *name, struct value *type)
{
    struct format format;
    struct error unknown;
    if (!format_parse_type(name->text, &format, &unknown))
        return false;
    *type = type_value(name, TYPE_OTHER);
    type->text = name->text;
    for (enum number_type known = 0; known < COUNT_OF(types); known++)
        if (types[known].format && strcmp(types[known].format, format.name) == 0)
            type->type = known;
    return true;
}

struct value type_of(const struct lowering *lowering, struct value number)
{
    if (number.type == TYPE_BOOL)
        return type_value(number.token, TYPE_BOOL);
    if (number.type == TYPE_INTEGER || !number.tensor)
        return opaque_value(number.token, "is an integer or a constant, whose type is not read; name the type");
    struct value type = type_value(number.token, TYPE_OTHER);
    type.node = number.node;
    while (lowering->expr->nodes[type.node].op == OP_GRADIENT_IF)
        type.node = lowering->expr->nodes[type.node].operand[0];
    if (type_is_real(number.type))
        type.type = number.type;
    return type;
}

struct value value_of_c_type(struct lowering *lowering, const struct token *name)
{
    const struct variable *const deduced = record_find(lowering->frame->variables, name->text);
    if (deduced && deduced->value.kind == VALUE_TYPE)
        return deduced->value;
    for (enum number_type type = 0; type < COUNT_OF(types); type++)
        if (types[type].c_names && token_among(name, types[type].c_names))
            return type_value(name, type);
    struct value type;
    /* CUDA's own 8-bit types saturate, unlike the formats that share their names. */
    if (lowering_in(lowering, DIALECT_FORMULA) && name->text[0] != '_' && find_format_type(name, &type))
        return type;
    return refuse(lowering, name,
                  "the type '%.100s' is not known; write float, double or __half, or compile the file "
                  "with --source FILE:NAME",
                  name->text);
}

static node_id converted_node(struct expr *expr, node_id node, struct value type)
{
    if (type.node != NO_NODE)
        return expr_convert_like(expr, node, type.node);
    if (type.type == TYPE_INPUT)
        return expr_convert_to_input(expr, node);
    if (type.type == TYPE_OUTPUT)
        return node;
    struct format format;
    struct error checked_before;
    format_parse_type(type.text, &format, &checked_before);
    return expr_convert(expr, &format, node);
}

/* C's literals have a type of their own, and C rounds a double to 16 bits at once, not through fp32. */
static node_id prepared_in_c(struct lowering *lowering, struct value value, struct value type)
{
    node_id node = value.node;
    if (value.type >= TYPE_FLOAT && value.type != type.type && is_exact_constant(lowering, value))
        node = converted_node(lowering->expr, node, type_value(value.token, value.type));
    if (value.type == TYPE_DOUBLE && (type.type == TYPE_HALF || type.type == TYPE_BFLOAT) &&
        !lowering->reading->as_mathematics) {
        const struct format format = format_named(type.text);
        node = expr_cast(lowering->expr, &format, node);
    }
    return node;
}

struct value convert(struct lowering *lowering, struct value value, struct value type)
{
    if (value.kind == VALUE_OPAQUE)
        return value;
    value = require_number(lowering, value);
    if (value.kind == VALUE_FAILED || type.kind == VALUE_FAILED || type.kind == VALUE_OPAQUE)
        return value.kind == VALUE_FAILED ? value : type;
    if (type.kind != VALUE_TYPE)
        return refuse(lowering, type.token,
                      "'%.100s' is no floating-point type; for integers and bits, " RUN_IT_INSTEAD, type.token->text);
    if (type.type == TYPE_BOOL) {
        const struct value zero = constant_value(value.token, expr_fraction(lowering->expr, 0, 1), TYPE_INTEGER);
        return value.type == TYPE_BOOL ? value : apply_op(lowering, value.token, OP_NE, (struct value[]){value, zero});
    }
    if (lowering->tree->looks_like_c)
        value.node = prepared_in_c(lowering, value, type);
    value.node = converted_node(lowering->expr, value.node, type);
    if (value.type <= TYPE_INTEGER && value.tensor)
        value.tensor = tensor_new(lowering); /* otherwise a conversion may hand back the same tensor */
    value.type = type.type;
    return value;
}

struct value convert_implicitly(struct lowering *lowering, struct value value, enum number_type type)
{
    if (value.type == type)
        return value;
    if (!type_is_real(value.type) && type >= TYPE_FLOAT && is_exact_constant(lowering, value)) {
        value.type = type;
        return value;
    }
    return convert(lowering, value, type_value(value.token, type));
}

bool is_short_literal(const struct lowering *lowering, struct value value)
{
    enum { BITS = 8 };
    mpq_t exact;
    mpq_init(exact);
    const bool is_short = expr_literal(lowering->expr, value.node, exact) && mpz_popcount(mpq_denref(exact)) == 1 &&
                          mpz_sizeinbase(mpq_denref(exact), 2) <= BITS && mpz_sizeinbase(mpq_numref(exact), 2) <= BITS;
    mpq_clear(exact);
    return is_short;
}

struct value round_to_float(struct lowering *lowering, struct value value)
{
    if (is_exact_constant(lowering, value) && !is_short_literal(lowering, value) &&
        !lowering->reading->as_mathematics) {
        const struct format rounding = format_named("fp32");
        const size_t first = lowering->expr->count;
        value.node = expr_cast(lowering->expr, &rounding, value.node);
        place_nodes(lowering, first, value.token);
    }
    return value;
}

struct value convert_to_declared(struct lowering *lowering, struct value value, const struct token *type)
{
    if (value.kind == VALUE_OPAQUE)
        return value;
    value = require_number(lowering, value);
    if (value.kind == VALUE_FAILED)
        return value;
    value.tensor = value.tensor ? tensor_new(lowering) : 0; /* a copy */
    if (token_is(type, "auto"))
        return value;
    const struct value declared = value_of_c_type(lowering, type);
    if (declared.kind == VALUE_FAILED)
        return declared;
    if (lowering_in(lowering, DIALECT_C))
        return convert_implicitly(lowering, value, declared.type);
    /* Loose statements leave `float` to --compute, and only round their constants. */
    if (declared.type != TYPE_FLOAT || type_is_real(value.type))
        return convert(lowering, value, declared);
    value.type = TYPE_UNTYPED;
    return round_to_float(lowering, value);
}
