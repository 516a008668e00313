/* A last line that calls the function and says what each argument is, as `backward(g, x, out, n)` does. */
#include "base/memory.h"
#include "numerics/expr/lower/lowering.h"
#include "numerics/syntax/call_form.h"

/* The position of the first call among the chain's children, or their count. */
static size_t first_call(const struct syntax *chain)
{
    size_t at = 1;
    while (at < chain->count && chain->children[at]->kind == SYNTAX_MEMBER)
        at++;
    return at < chain->count && chain->children[at]->kind == SYNTAX_CALL ? at : chain->count;
}

static bool names(const struct syntax *call, const char *words)
{
    return token_find(call->token, token_closing(call->token), words) != NULL;
}

bool is_named_call(const struct syntax *expression)
{
    if (expression->kind != SYNTAX_CHAIN || expression->children[0]->kind != SYNTAX_NAME)
        return false;
    const size_t at = first_call(expression);
    return at < expression->count && names(expression->children[at], CALL_FORM_INPUTS);
}

static struct value given_tensor(struct lowering *lowering, const struct token *name, node_id node)
{
    if (node == NO_NODE)
        return refuse(lowering, name, "'%s' belongs to a backward pass; give this call to --grad-source", name->text);
    struct value value = constant_value(name, node, TYPE_UNTYPED);
    value.tensor = tensor_new(lowering);
    return value;
}

static struct value input_named(struct lowering *lowering, const struct token *name)
{
    struct value value;
    if (token_is(name, "g")) {
        lowering->choices->takes_incoming = true;
        return given_tensor(lowering, name, lowering->reading->incoming);
    }
    if (token_is(name, "y"))
        return given_tensor(lowering, name, lowering->reading->stored);
    return find_given(lowering, name->text, name, &value) ? value : refuse_unknown(lowering, name, false);
}

static struct value array_of(struct lowering *lowering, const struct token *name, struct value content, bool is_result)
{
    if (content.kind == VALUE_FAILED)
        return content;
    APPEND(lowering->arrays, lowering->array_count, (struct array){content, is_result});
    struct value address =
        opaque_value(name, "is an array, which only tl.load and tl.store read; without out, the arguments are values");
    address.array = lowering->array_count;
    return address;
}

/* The variables of the frame are the inputs, so an argument may also be a formula in them. */
static struct value argument_value(struct lowering *lowering, const struct syntax *argument, bool as_arrays)
{
    const struct token *const name = argument->kind == SYNTAX_CHAIN ? argument->children[0]->token : argument->token;
    const struct value unset = opaque_value(name, "reads an array that holds no input");
    if (argument->kind == SYNTAX_CHAIN && token_is(name, "out") && token_is(name + 1, "(") &&
        token_among(name + 2, CALL_FORM_INPUTS) && token_is(name + 3, ")"))
        return array_of(lowering, name, input_named(lowering, name + 2), true);
    if (argument->kind != SYNTAX_NAME)
        return evaluate_expression(lowering, argument);
    if (token_is(name, "n"))
        return opaque_value(name, "is the count of elements, on which a result may not depend");
    if (token_among(name, "out _"))
        return array_of(lowering, name, unset, token_is(name, "out"));
    const struct value value = evaluate_expression(lowering, argument);
    return as_arrays && token_among(name, CALL_FORM_INPUTS) ? array_of(lowering, name, value, false) : value;
}

static bool bind_inputs(struct lowering *lowering, const struct syntax *call)
{
    for (const struct token *token = call->token, *end = token_closing(token); token < end; token++) {
        if (!token_among(token, CALL_FORM_INPUTS) || token_is(token + 1, "=") || token_is(token - 1, "."))
            continue;
        const struct value input = input_named(lowering, token);
        if (input.kind == VALUE_FAILED)
            return false;
        record_set(lowering->frame->variables, token->text, input);
    }
    return true;
}

struct value evaluate_named_call(struct lowering *lowering, const struct syntax *chain)
{
    const size_t at = first_call(chain);
    const struct syntax *const call = chain->children[at];
    const bool as_arrays = names(call, "out");
    const struct value callee = evaluate_chain(lowering, chain, at);
    if (callee.kind == VALUE_FAILED || !bind_inputs(lowering, call))
        return no_value();
    struct record *const arguments = record_new(lowering);
    for (size_t i = 0; i < call->count; i++) {
        const struct syntax *const child = call->children[i];
        const bool keyword = child->kind == SYNTAX_KEYWORD;
        const struct syntax *const argument = keyword ? child->children[0] : child;
        const bool is_unused = !as_arrays && argument->kind == SYNTAX_NAME && token_is(argument->token, "_");
        const struct value value = is_unused
                                       ? opaque_value(argument->token, "stands for nothing that the result may use")
                                       : argument_value(lowering, argument, as_arrays);
        if (value.kind == VALUE_FAILED)
            return value;
        record_add(arguments, keyword ? child->token->text : NULL, value);
    }
    const struct value returned = call_value(lowering, callee, arguments, ROLE_CALLED);
    if (returned.kind == VALUE_FAILED)
        return returned;
    if (lowering->stored.kind != VALUE_FAILED)
        return lowering->stored;
    if (as_arrays)
        return refuse(lowering, callee.token, "'%.100s' stores nothing into out", callee.token->text);
    if (returned.kind == VALUE_TUPLE && at + 1 == chain->count)
        return refuse(lowering, callee.token, "'%.100s' returns several values; pick one, as in NAME(g, x, u)[0]",
                      callee.token->text);
    return apply_links(lowering, returned, chain, at + 1, chain->count);
}
