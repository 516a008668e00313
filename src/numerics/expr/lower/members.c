/* What follows a dot: a tensor's type or method, an object's attribute, or a name in a library. */
#include "numerics/expr/lower/library.h"

bool is_static_method(const struct syntax *function)
{
    return token_find(function->first, function->token, "staticmethod") != NULL;
}

static struct value attribute_of(struct lowering *lowering, struct value object, const struct token *name)
{
    const struct variable *const attribute = record_find(object.record, name->text);
    struct value value = opaque_value(name, "has no value that can be read here; " GIVE_IT_A_VALUE);
    value.record = object.record; /* for ctx.save_for_backward */
    if (attribute) {
        value = attribute->value;
    } else if (object.definition && find_in_block(lowering, last_child(object.definition), name, &value) &&
               value.kind == VALUE_FUNCTION && !is_static_method(value.definition)) {
        value.record = record_new(lowering);
        record_add(value.record, NULL, object);
    }
    if (value.kind == VALUE_OPAQUE && !find_user_parameter(lowering, name, &value) && attribute)
        return opaque_value(name, "is learnt, or __init__ sets it in a way that is not read; " GIVE_IT_A_VALUE);
    return value;
}

/* The type behind a kernel's pointer is the inputs' if they were loaded through it. */
static struct value pointer_type(const struct lowering *lowering, struct value pointer)
{
    const struct array *const array = array_behind(lowering, pointer);
    if (array)
        return type_value(pointer.token, array->content.kind == VALUE_NUMBER ? TYPE_INPUT : TYPE_OUTPUT);
    for (size_t i = 0; i < lowering->load_count && i < INPUT_COUNT; i++)
        if (token_is(lowering->pointers[i], pointer.token->text))
            return type_value(pointer.token, TYPE_INPUT);
    return lowering->load_count > 0 ? type_value(pointer.token, TYPE_OUTPUT) : pointer;
}

static struct value member_of_number(struct lowering *lowering, struct value number, const struct token *name)
{
    if (token_is(name, "dtype"))
        return type_of(lowering, number);
    if (token_is(name, "device"))
        return none_value(name);
    if (!token_is(name + 1, "("))
        return opaque_value(name, "is not known: the code is read for one element, of any shape and on any device");
    const unsigned library = in_triton(lowering) ? LIBRARY_TRITON : LIBRARY_TORCH;
    const struct value method = {
        .kind = VALUE_BUILTIN, .token = name, .library = library | LIBRARY_METHOD, .record = record_new(lowering)};
    record_add(method.record, NULL, number);
    return method;
}

struct value value_of_member(struct lowering *lowering, struct value owner, const struct token *name)
{
    if (owner.kind == VALUE_CLASS && token_among(name, "apply forward") && defines_method(owner.definition, "backward"))
        return (struct value){.kind = VALUE_AUTOGRAD, .token = owner.token, .definition = owner.definition};
    if (owner.kind == VALUE_CLASS)
        owner = instantiate(lowering, owner, NULL, ROLE_CONSTRUCTOR);
    if (owner.kind == VALUE_OPAQUE && lowering->frame->is_kernel && token_among(name, "dtype type"))
        return pointer_type(lowering, owner);
    if (owner.kind == VALUE_FAILED || owner.kind == VALUE_OPAQUE ||
        (owner.kind == VALUE_TYPE && token_is(name, "element_ty")))
        return owner;
    if (owner.kind == VALUE_NUMBER)
        return member_of_number(lowering, owner, name);
    if (owner.kind == VALUE_LIBRARY)
        return value_in_library(lowering, owner.library, name);
    if (owner.kind == VALUE_OBJECT)
        return attribute_of(lowering, owner, name);
    return opaque_value(owner.token, "is not read; " RUN_IT_INSTEAD);
}
