/* Expressions, from left to right. */
#include "numerics/expr/lower/lowering.h"

#include <stdlib.h>

static struct value number_literal(struct lowering *lowering, const struct token *token)
{
    const bool integer = number_is_integer(token);
    if (integer && lowering->tree->looks_like_c && token->text[0] == '0' && strspn(token->text + 1, "0123456789"))
        return refuse(lowering, token, "C reads an integer with a leading 0 as octal; remove the 0");
    enum number_type type = integer ? TYPE_INTEGER : TYPE_UNTYPED;
    if (!integer && lowering_in(lowering, DIALECT_C))
        type = number_has_float_suffix(token) ? TYPE_FLOAT : TYPE_DOUBLE;
    mpq_t exact;
    mpq_init(exact);
    struct value value = no_value();
    const size_t first = lowering->expr->count;
    if (number_value(token, exact))
        value = constant_value(token, expr_number(lowering->expr, exact, token->text), type);
    else
        fail_absurd_constant(lowering->error, lowering->tree->source, token->offset);
    place_nodes(lowering, first, token);
    mpq_clear(exact);
    return value;
}

static struct value string_literal(const struct token *token)
{
    const char *const opening = token->text + strcspn(token->text, "\"'");
    return (struct value){.kind = VALUE_STRING, .token = token, .text = opening + 1, .length = strlen(opening) - 2};
}

/* The items of a tuple or the arguments of a call. NULL on failure. */
static struct record *evaluate_children(struct lowering *lowering, const struct syntax *node)
{
    struct record *const record = record_new(lowering);
    for (size_t i = 0; i < node->count; i++) {
        const struct syntax *const child = node->children[i];
        const bool keyword = child->kind == SYNTAX_KEYWORD;
        const struct value value = evaluate_expression(lowering, keyword ? child->children[0] : child);
        if (value.kind == VALUE_FAILED)
            return NULL;
        record_add(record, keyword ? child->token->text : NULL, value);
    }
    return record;
}

static struct value tuple(struct lowering *lowering, const struct syntax *node)
{
    struct record *const items = evaluate_children(lowering, node);
    if (!items)
        return no_value();
    const size_t tensor = holds_tensor(items) ? tensor_new(lowering) : 0;
    return (struct value){.kind = VALUE_TUPLE, .token = node->token, .tensor = tensor, .record = items};
}

static struct value cast(struct lowering *lowering, const struct syntax *node)
{
    const struct value type = value_of_c_type(lowering, node->token);
    return type.kind == VALUE_FAILED ? type : convert(lowering, evaluate_expression(lowering, node->children[0]), type);
}

static struct value choice(struct lowering *lowering, const struct syntax *node)
{
    const size_t condition = token_is(node->token, "if"), then = 1 - condition;
    struct value written[3] = {0};
    if (lowering_in(lowering, DIALECT_PYTHON)) {
        written[condition] = evaluate_expression(lowering, node->children[condition]);
        if (written[condition].kind == VALUE_OPAQUE)
            return lowering->frame->is_kernel ? require_number(lowering, written[condition]) : written[condition];
        const enum decision decision = decide(lowering, written[condition]);
        if (decision == DECISION_FAILED)
            return no_value();
        if (decision != DECISION_VARIES)
            return evaluate_expression(lowering, node->children[decision == DECISION_TRUE ? then : 2]);
    }
    for (size_t i = 0; i < node->count; i++) {
        if (written[i].kind == VALUE_FAILED)
            written[i] = evaluate_expression(lowering, node->children[i]);
        if (written[i].kind == VALUE_FAILED)
            return no_value();
    }
    return apply_op(lowering, node->token, OP_WHERE, (struct value[]){written[condition], written[then], written[2]});
}

static struct value operator_link(struct lowering *lowering, struct value left, const struct syntax *link)
{
    const bool is_and = token_is(link->token, "and");
    if ((is_and || token_is(link->token, "or")) && lowering_in(lowering, DIALECT_PYTHON) && left.kind != VALUE_OPAQUE) {
        const enum decision decision = decide(lowering, left);
        if (decision == DECISION_FAILED)
            return no_value();
        if (decision != DECISION_VARIES)
            return (decision == DECISION_TRUE) == is_and ? evaluate_expression(lowering, link->children[0]) : left;
    }
    const struct value right = evaluate_expression(lowering, link->children[0]);
    return apply_binary(lowering, link->token, link->token->text, left, right);
}

/* Lines from a loop's body say x[i]. That is one element as long as nothing is known of i, and there is no j. */
bool is_element_index(struct lowering *lowering, const struct syntax *link)
{
    const struct token *const index = link->token + 1;
    struct value given;
    if (link->kind != SYNTAX_SUBSCRIPT || !lowering_in(lowering, DIALECT_FORMULA) || index->kind != TOKEN_NAME ||
        !token_is(index + 1, "]") || record_find(lowering->frame->variables, index->text) ||
        find_given(lowering, index->text, index, &given) ||
        (lowering->input_alias && token_is(lowering->input_alias, index->text)))
        return false;
    if (!lowering->element_index)
        lowering->element_index = index;
    return token_is(lowering->element_index, index->text);
}

static struct value subscript(struct lowering *lowering, struct value owner, const struct syntax *link)
{
    const struct token *const index = link->token + 1;
    if (owner.kind == VALUE_OPAQUE || (owner.kind == VALUE_NUMBER && is_element_index(lowering, link)))
        return owner;
    if (owner.kind == VALUE_TUPLE && index->kind == TOKEN_NUMBER && number_is_integer(index) &&
        token_is(index + 1, "]")) {
        const unsigned long position = strtoul(index->text, NULL, 0);
        if (position < owner.record->count)
            return owner.record->items[position].value;
    }
    if (owner.kind == VALUE_FUNCTION)
        return refuse(
            lowering, link->token,
            "launching a kernel is not read; name the kernel alone, or a backward kernel with its call, as in "
            "--grad-source 'FILE:kernel(g, x, out, n)'");
    return refuse(lowering, link->token,
                  "indexing is not read. Write the function of one element, with a second parameter for a gate's other "
                  "half, or run the code: " RUN_IT_INSTEAD);
}

static struct value with_types(struct lowering *lowering, struct value function, const struct syntax *link)
{
    if (function.kind != VALUE_FUNCTION)
        return refuse(lowering, link->token, "template arguments are read only for a function that is pasted too");
    function.record = record_new(lowering);
    const struct token *parameter = function.definition->first + 1; /* the "<" or "," before it */
    for (const struct token *argument = link->token; !token_is(argument, ">"); argument += 2, parameter += 3) {
        const struct value type = value_of_c_type(lowering, argument + 1);
        if (type.kind == VALUE_FAILED)
            return type;
        if (!token_among(parameter, "< ,") || !token_among(parameter + 1, "typename class"))
            return refuse(lowering, argument + 1, "the template has no such parameter");
        record_add(function.record, parameter[2].text, type);
    }
    return function;
}

static struct value apply_link(struct lowering *lowering, struct value value, const struct syntax *link)
{
    if (link->kind == SYNTAX_OPERATOR)
        return operator_link(lowering, value, link);
    if (link->kind == SYNTAX_MEMBER)
        return value_of_member(lowering, value, link->token);
    if (link->kind == SYNTAX_TYPES)
        return with_types(lowering, value, link);
    if (link->kind == SYNTAX_SUBSCRIPT)
        return subscript(lowering, value, link);
    const struct record *const arguments = evaluate_children(lowering, link);
    return arguments ? call_value(lowering, value, arguments, ROLE_HELPER) : no_value();
}

struct value apply_links(struct lowering *lowering, struct value value, const struct syntax *chain, size_t first,
                         size_t end)
{
    for (size_t i = first; i < end && value.kind != VALUE_FAILED; i++)
        value = apply_link(lowering, value, chain->children[i]);
    return value;
}

struct value evaluate_chain(struct lowering *lowering, const struct syntax *node, size_t count)
{
    const struct syntax *const head = node->children[0];
    const enum syntax_kind next = node->children[1]->kind;
    struct value value;
    if (head->kind == SYNTAX_NAME && (next == SYNTAX_CALL || next == SYNTAX_TYPES || next == SYNTAX_MEMBER))
        value = value_of_name(lowering, head->token, next == SYNTAX_MEMBER ? USE_QUALIFIER : USE_CALLED);
    else
        value = evaluate_expression(lowering, head);
    return apply_links(lowering, value, node, 1, count);
}

/* A lambda within a function could use that function's variables. */
static struct value lambda(const struct lowering *lowering, const struct syntax *node)
{
    if (lowering->frame->function)
        return opaque_value(node->token, "is not read inside a function; define it with a def of its own");
    return (struct value){.kind = VALUE_FUNCTION, .token = node->token, .definition = node};
}

static struct value evaluate_kind(struct lowering *lowering, const struct syntax *node)
{
    if (node->kind == SYNTAX_NUMBER)
        return number_literal(lowering, node->token);
    if (node->kind == SYNTAX_STRING)
        return string_literal(node->token);
    if (node->kind == SYNTAX_NAME)
        return value_of_name(lowering, node->token, USE_VALUE);
    if (node->kind == SYNTAX_TUPLE)
        return tuple(lowering, node);
    if (node->kind == SYNTAX_UNARY)
        return apply_unary(lowering, node->token, evaluate_expression(lowering, node->children[0]));
    if (node->kind == SYNTAX_CAST)
        return cast(lowering, node);
    if (node->kind == SYNTAX_CHOICE)
        return choice(lowering, node);
    if (node->kind == SYNTAX_CHAIN)
        return evaluate_chain(lowering, node, node->count);
    return node->kind == SYNTAX_FUNCTION ? lambda(lowering, node) : refuse(lowering, node->token, "this has no value");
}

struct value evaluate_expression(struct lowering *lowering, const struct syntax *node)
{
    if (!lowering_descend(lowering, node->token))
        return no_value();
    const struct value value = evaluate_kind(lowering, node);
    lowering->depth--;
    return value;
}
