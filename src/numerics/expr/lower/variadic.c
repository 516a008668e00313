/* The functions of Python and PyTorch that take any arguments, and so have no signature to match. */
#include "numerics/expr/lower/library.h"

#include <ctype.h>

/* nn.GELU("tanh") and partial(F.gelu, approximate="tanh") keep their arguments for the call that follows. */
static struct value with_arguments(struct lowering *lowering, struct value callee, const struct record *arguments,
                                   size_t first)
{
    struct record *const bound = record_new(lowering);
    record_extend(bound, callee.record);
    for (size_t i = first; i < arguments->count; i++)
        record_add(bound, arguments->items[i].name, arguments->items[i].value);
    callee.record = bound;
    return callee;
}

/* Anything else that is opaque could be a type. */
static bool is_shape(struct value value)
{
    return value.kind == VALUE_NUMBER || value.kind == VALUE_TUPLE ||
           (value.kind == VALUE_OPAQUE && token_among(value.token, "shape size numel"));
}

/* The elements stay the same but no longer line up with those of other tensors, so these may not be read again. */
static struct value reshape(struct lowering *lowering, const struct token *name, struct value value,
                            const struct record *shape)
{
    for (size_t i = 0; i < shape->count; i++)
        if (!is_shape(shape->items[i].value))
            return refuse(
                lowering, name,
                "this is read only with a shape, never with a type whose bits it would show; " RUN_IT_INSTEAD);
    value = require_number(lowering, value);
    if (value.kind == VALUE_NUMBER && value_varies(lowering, value)) {
        memset(lowering->overwritten, true, lowering->tensor_count * sizeof *lowering->overwritten);
        value.tensor = tensor_new(lowering);
    }
    return lowering_spend(lowering, name, lowering->tensor_count / 256) ? value : no_value();
}

bool call_variadic(struct lowering *lowering, struct value callee, const struct record *arguments, struct value *result)
{
    const struct token *const name = callee.token;
    const enum value_kind first = arguments->count ? arguments->items->value.kind : VALUE_NONE;
    if (callee.library == LIBRARY_NN && token_among(name, "Parameter Buffer")) {
        *result = opaque_value(name, "is learnt or loaded; " GIVE_IT_A_VALUE);
    } else if (callee.library == LIBRARY_NN && isupper((unsigned char)*name->text)) {
        *result = with_arguments(lowering, callee, arguments, 0);
        result->library = LIBRARY_LAYER;
    } else if (token_is(name, "partial") && (first == VALUE_BUILTIN || first == VALUE_FUNCTION)) {
        *result = with_arguments(lowering, arguments->items->value, arguments, 1);
    } else if (callee.library & LIBRARY_METHOD &&
               token_among(name, "reshape view flatten squeeze unsqueeze expand reshape_as view_as expand_as")) {
        *result = reshape(lowering, name, callee.record->items->value, arguments);
    } else if (callee.library & LIBRARY_METHOD && token_among(name, "size dim numel stride")) {
        *result = opaque_value(name, "is not known: the code is read for one element, of any shape");
    } else if (callee.library & LIBRARY_TORCH && token_among(name, "chunk split unbind glu")) {
        *result = refuse(lowering, name,
                         "splitting a tensor is not read; write a function of its two halves, as in 'def f(gate, up)'");
    } else if (token_is(name, "super")) {
        *result = opaque_value(name, "is not followed; paste the method that it reaches");
    } else if (token_among(name, "print device_print static_print device_assert static_assert")) {
        *result = none_value(name);
    } else {
        return false;
    }
    return true;
}
