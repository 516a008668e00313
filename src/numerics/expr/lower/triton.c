/* What is Triton's own: its types, which tests/syntax/triton_programs.py compares with its compiled IR, and its
 * loads and stores. */
#include "numerics/expr/lower/library.h"

static bool is_16_bit(enum number_type type)
{
    return type == TYPE_HALF || type == TYPE_BFLOAT;
}

struct value as_triton_variable(const struct lowering *lowering, struct value value)
{
    if (in_triton(lowering) && value.kind == VALUE_NUMBER && value.type == TYPE_UNTYPED && !value.tensor)
        value.type = TYPE_FLOAT; /* converted where it is used, so that an `if` on it can still be decided */
    return value;
}

static bool needs_32_bits(enum op op)
{
    return op_is(op, FAMILY_TRANSCENDENTAL) || op_is(op, FAMILY_TO_INTEGER) || op == OP_SQRT || op == OP_POW;
}

/* A condition leaves fp16 as it is, and makes bf16 fp32. So does a value in fp16 under the usual rule for types. */
static enum number_type widened_by_integer(struct lowering *lowering, struct value *operand, enum number_type type)
{
    *operand = convert(lowering, *operand, type_value(operand->token, TYPE_HALF));
    return type == TYPE_HALF ? TYPE_HALF : type == TYPE_BFLOAT ? TYPE_FLOAT : TYPE_OTHER;
}

/* A Python number takes the type of the tensor that it meets, and fp16 wins over bf16. */
enum number_type unify_in_triton(struct lowering *lowering, enum op op, struct value *operands, int count,
                                 enum number_type type)
{
    const struct value *model = NULL;
    for (int i = 0; i < count; i++)
        if (operands[i].tensor && operands[i].type >= TYPE_UNTYPED && (!model || operands[i].type == TYPE_HALF))
            model = &operands[i];
    if (is_16_bit(type) && model && model->type == TYPE_HALF)
        type = TYPE_HALF;
    for (struct value *operand = operands; operand < operands + count; operand++) {
        const bool is_constant = is_exact_constant(lowering, *operand);
        if (is_constant && operand->type == TYPE_FLOAT && (model || !op_is_comparison(op)))
            *operand = convert(lowering, *operand, type_value(operand->token, TYPE_FLOAT));
        else if (type == TYPE_HALF && operand->type == TYPE_BFLOAT)
            *operand = convert(lowering, *operand, type_value(operand->token, TYPE_HALF));
        else if (operand->tensor && operand->type <= TYPE_INTEGER && model && type < TYPE_FLOAT)
            type = widened_by_integer(lowering, operand, type);
        else if (is_constant && model && type < TYPE_FLOAT && !needs_32_bits(op) &&
                 !is_short_literal(lowering, *operand))
            operand->node = expr_op2(lowering->expr, OP_CONVERT_LIKE, operand->node, model->node);
    }
    return type;
}

/* The instruction is approximate, and has no 16-bit form. */
struct value divide_in_triton(struct lowering *lowering, const struct token *token, struct value left,
                              struct value right)
{
    struct value operands[] = {left, right};
    for (size_t i = 0; i < 2; i++) {
        if (operands[i].tensor && operands[i].type < TYPE_FLOAT) {
            operands[i].node = expr_op1(lowering->expr, OP_WIDEN, operands[i].node);
            operands[i].type = TYPE_FLOAT;
        }
    }
    return apply_intrinsic(lowering, token, intrinsic_find("div_full"), operands);
}

struct value handle_triton_sigmoid(struct lowering *lowering, struct call *call)
{
    const struct token *const name = call->name;
    struct value negated = apply_op(lowering, name, OP_NEG, call->arguments);
    const struct value one = constant_value(name, expr_fraction(lowering->expr, 1, 1), TYPE_INTEGER);
    const struct value power = apply_intrinsic(lowering, name, intrinsic_find("tl.exp"), &negated);
    const struct value sum = apply_op(lowering, name, OP_ADD, (struct value[]){one, power});
    return apply_intrinsic(lowering, name, intrinsic_find("div_full"), (struct value[]){one, sum});
}

struct array *array_behind(const struct lowering *lowering, struct value address)
{
    return address.kind == VALUE_OPAQUE && address.array ? &lowering->arrays[address.array - 1] : NULL;
}

/* An address plus an offset is in the same array. */
struct value opaque_among(const struct value *operands, int count)
{
    const struct value *chosen = NULL;
    for (const struct value *operand = operands; operand < operands + count; operand++) {
        if (operand->kind != VALUE_OPAQUE)
            continue;
        if (chosen && chosen->array && operand->array && chosen->array != operand->array)
            return opaque_value(operand->token, "may be an address in either of two arrays");
        if (!chosen || operand->array)
            chosen = operand;
    }
    return chosen ? *chosen : no_value();
}

/* An address that depends on the data makes a table of the array, and no input. */
static bool check_access(struct lowering *lowering, const struct call *call, struct value mask)
{
    const struct value address = call->arguments[0];
    const char *fault = NULL;
    if (address.kind != VALUE_OPAQUE || address.tensor || (mask.kind == VALUE_NUMBER && value_varies(lowering, mask)))
        fault = "has an address or a mask that depends on the values; keep only the steps for one element";
    else if (lowering->open_branches > 0)
        fault = "is under a condition on the values, or on a flag that has none; " GIVE_IT_A_VALUE;
    else if (!lowering->array_count && lowering->stored.kind != VALUE_FAILED)
        fault = "follows a tl.store, so the kernel has more than one result; say which you mean with a call, as in "
                "--source 'FILE:kernel(x, out, _, n)'";
    return !fault || fail_at(lowering->error, lowering->tree->source, call->name->offset, "this tl.%s %s",
                             call->name->text, fault);
}

/* A second load from an array may be of other elements, as when one array holds both halves of a gate. */
static struct value load_named(struct lowering *lowering, const struct call *call)
{
    struct array *const array = array_behind(lowering, call->arguments[0]);
    if (!array)
        return opaque_value(call->name, "reads an array that the call does not name as x, u, g or y");
    struct value value = array->content;
    array->content = opaque_value(call->name, "reads an array once more; name the kernel without a call, so that the "
                                              "first load is x and the second u");
    value.token = call->name;
    return value;
}

struct value handle_load(struct lowering *lowering, struct call *call)
{
    if (!check_access(lowering, call, call->arguments[1]))
        return no_value();
    const size_t input = lowering->load_count++;
    const struct token *const pointer = call->arguments[0].token;
    if (input < INPUT_COUNT)
        lowering->pointers[input] = pointer;
    if (lowering->array_count)
        return load_named(lowering, call);
    struct value value;
    if (input >= INPUT_COUNT || !take_input(lowering, (enum input)input, pointer, &value))
        return opaque_value(call->name, "reads more inputs than the function has; name a gated function such as "
                                        "swiglu, or say what each argument is, as in "
                                        "--grad-source 'FILE:kernel(g, x, out, n)', or " GIVE_IT_A_VALUE);
    value.token = call->name;
    return value;
}

struct value handle_store(struct lowering *lowering, struct call *call)
{
    if (!check_access(lowering, call, call->arguments[2]))
        return no_value();
    struct array *const array = array_behind(lowering, call->arguments[0]);
    if (lowering->array_count && !array)
        return refuse(lowering, call->name,
                      "this stores into an array that the call does not name; give it as out or _");
    if (array)
        array->content = opaque_value(call->name, "reads an array after storing into it");
    if (array && !array->is_result)
        return none_value(call->name);
    if (lowering->stored.kind != VALUE_FAILED)
        return refuse(lowering, call->name, "this stores into out once more, so out holds more than one result");
    if (call->arguments[1].type == TYPE_OUTPUT)
        call->arguments[1].type = TYPE_OTHER;
    lowering->stored = require_number(lowering, call->arguments[1]);
    return lowering->stored.kind == VALUE_FAILED ? no_value() : none_value(call->name);
}
