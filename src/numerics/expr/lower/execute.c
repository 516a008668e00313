/* Statements. */
#include "numerics/expr/lower/lowering.h"

#include "base/memory.h"

static enum flow flow_after(struct value value)
{
    return value.kind == VALUE_FAILED ? FLOW_FAILED : FLOW_ONWARD;
}

static struct value assign_name(struct lowering *lowering, const struct token *name, struct value value)
{
    struct frame *const frame = lowering->frame;
    const struct variable *const variable = record_find(frame->variables, name->text);
    const struct syntax *const declaration = variable ? variable->declaration : NULL;
    if (declaration ? declaration->is_static : lowering_in(lowering, DIALECT_C))
        return refuse(lowering, name,
                      "'%.100s' is no local variable, and state between calls is not read; declare it, "
                      "or compile the file with --source FILE:NAME",
                      name->text);
    if (declaration && token_is(declaration->type, "auto") && lowering_in(lowering, DIALECT_C))
        value = convert(lowering, value, type_value(name, variable->value.type));
    else if (declaration)
        value = convert_to_declared(lowering, value, declaration->type);
    record_set(frame->variables, name->text, value);
    frame->last_assigned = name;
    return value;
}

static struct value assign(struct lowering *lowering, const struct syntax *target, struct value value);

static struct value unpack(struct lowering *lowering, const struct syntax *targets, struct value value)
{
    const bool opaque = value.kind == VALUE_OPAQUE;
    if (!opaque && (value.kind != VALUE_TUPLE || value.record->count != targets->count))
        return refuse(lowering, targets->token, "this does not unpack into %zu values", targets->count);
    for (size_t i = 0; i < targets->count; i++)
        if (assign(lowering, targets->children[i], opaque ? value : value.record->items[i].value).kind == VALUE_FAILED)
            return no_value();
    lowering->frame->last_assigned = NULL;
    return value;
}

static struct value assign(struct lowering *lowering, const struct syntax *target, struct value value)
{
    if (value.kind == VALUE_FAILED)
        return value;
    if (target->kind == SYNTAX_TUPLE)
        return unpack(lowering, target, value);
    const bool one_link =
        target->kind == SYNTAX_CHAIN && target->count == 2 && target->children[0]->kind == SYNTAX_NAME;
    if (target->kind == SYNTAX_NAME || (one_link && is_element_index(lowering, last_child(target))))
        return assign_name(lowering, target->token, value);
    struct value owner = none_value(target->token);
    if (target->kind == SYNTAX_CHAIN && lowering_in(lowering, DIALECT_PYTHON))
        owner = evaluate_chain(lowering, target, target->count - 1);
    /* Such as self.alpha.requires_grad, where alpha is learnt and --param may stand in for it. */
    if (owner.kind == VALUE_FAILED || owner.kind == VALUE_OPAQUE || (owner.kind == VALUE_NUMBER && !owner.tensor))
        return owner;
    if (owner.kind != VALUE_OBJECT || last_child(target)->kind != SYNTAX_MEMBER || lowering->open_branches > 0)
        return refuse(lowering, target->token,
                      "assigning to a part of something is not read; write where(condition, a, b), or run the "
                      "code: " RUN_IT_INSTEAD);
    record_set(owner.record, last_child(target)->token->text, value);
    return value;
}

/* PyTorch's `+=` changes the tensor. A formula without them that ends it with ';' is taken for C. */
static bool works_in_place(const struct lowering *lowering, const struct syntax *statement)
{
    const unsigned framework = lowering->frame->framework;
    if (framework)
        return framework == LIBRARY_TORCH;
    return !lowering->tree->looks_like_c && !token_is(statement->end - 1, ";");
}

/* Then it matters to no other variable of the entry whether the value changes in place, and the other branch of an
 * `if` may still read the old one. */
static bool is_only_name(const struct lowering *lowering, struct value value)
{
    const struct record *const variables = lowering->frame->variables;
    size_t names = 0;
    for (size_t i = 0; i < variables->count; i++)
        names += variables->items[i].value.tensor == value.tensor;
    return names == 1;
}

static enum flow execute_assignment(struct lowering *lowering, const struct syntax *statement)
{
    const struct syntax *const target = statement->children[0];
    if (token_is(statement->token, "=")) {
        const struct value value = evaluate_expression(lowering, statement->children[1]);
        const bool stays_constant = token_find(statement->first, statement->token, "constexpr") != NULL;
        return flow_after(assign(lowering, target, stays_constant ? value : as_triton_variable(lowering, value)));
    }
    char symbol[sizeof "**"] = {0};
    memcpy(symbol, statement->token->text, statement->token->length - 1);
    const struct value old = evaluate_expression(lowering, target);
    if (old.kind == VALUE_FAILED)
        return FLOW_FAILED;
    struct value value =
        apply_binary(lowering, statement->token, symbol, old, evaluate_expression(lowering, statement->children[1]));
    if (works_in_place(lowering, statement) && !(lowering->frame->on_scalars && is_only_name(lowering, old)))
        value = overwrite(lowering, old, value);
    return flow_after(assign(lowering, target, value));
}

static enum flow execute_declaration(struct lowering *lowering, const struct syntax *statement)
{
    struct value value = opaque_value(statement->token, "may be read before it is set; give it a first value");
    if (statement->count > 0)
        value = convert_to_declared(lowering, evaluate_expression(lowering, statement->children[0]), statement->type);
    if (value.kind == VALUE_NUMBER && statement->is_static && value_varies(lowering, value))
        value = refuse(lowering, statement->token, "a static variable keeps its first value; remove 'static'");
    if (value.kind == VALUE_NUMBER && value.type == TYPE_INTEGER && lowering_in(lowering, DIALECT_C))
        value = refuse(lowering, statement->token,
                       "integer variables are not read; use a float, or compile the file with --source FILE:NAME");
    struct record *const variables = lowering->frame->variables;
    APPEND(variables->items, variables->count, (struct variable){statement->token->text, value, statement});
    lowering->frame->last_assigned = statement->token;
    return flow_after(value);
}

/* Such as t.mul_(2).tanh_(). */
static bool is_chain_in_place(const struct syntax *node)
{
    if (node->kind != SYNTAX_CHAIN || node->children[0]->kind != SYNTAX_NAME || node->count % 2 == 0)
        return false;
    for (size_t i = 1; i < node->count; i += 2) {
        const struct token *const method = node->children[i]->token;
        if (node->children[i]->kind != SYNTAX_MEMBER || method->text[method->length - 1] != '_' ||
            node->children[i + 1]->kind != SYNTAX_CALL)
            return false;
    }
    return true;
}

static bool ends_formula(const struct lowering *lowering, const struct syntax *statement)
{
    const struct token *next = statement->end;
    while (token_is(next, ";"))
        next++;
    return lowering_in(lowering, DIALECT_FORMULA) && next->kind == TOKEN_END && lowering->open_branches == 0;
}

static enum flow execute_expression(struct lowering *lowering, const struct syntax *statement)
{
    const struct syntax *const expression = statement->children[0];
    const struct frame *const frame = lowering->frame;
    const struct value value = evaluate_expression(lowering, expression);
    if (value.kind == VALUE_FAILED || value.kind == VALUE_NONE || value.kind == VALUE_STRING)
        return flow_after(value);
    if (ends_formula(lowering, statement))
        return leave_with(lowering, value);
    if (is_chain_in_place(expression) && record_find(frame->variables, expression->token->text))
        return flow_after(assign_name(lowering, expression->token, value));
    if (value.kind != VALUE_OPAQUE)
        return flow_after(
            refuse(lowering, statement->token, "this value is not used; assign it to a name, or return it"));
    /* A call that touches no tensor is a hint to Triton's compiler, or a module's bookkeeping. */
    const bool harmless = frame->is_kernel || (frame->function && token_is(frame->function->token, "__init__"));
    return harmless ? FLOW_ONWARD : flow_after(require_number(lowering, value));
}

enum flow leave_with(struct lowering *lowering, struct value value)
{
    if (value.kind == VALUE_FAILED)
        return FLOW_FAILED;
    struct frame *const frame = lowering->frame;
    APPEND(frame->exits, frame->exit_count, (struct exit){frame->path, value});
    return FLOW_RETURNED;
}

/* A template's result whose type no argument tells is left as it is, to be stored in --fmt. */
static bool returns_deduced_type(const struct lowering *lowering, const struct syntax *function)
{
    const struct token *const first_mention = token_find(function->first, function->type, function->type->text);
    return !first_mention || record_find(lowering->frame->variables, function->type->text);
}

static enum flow execute_return(struct lowering *lowering, const struct syntax *statement)
{
    const struct syntax *const function = lowering->frame->function;
    if (statement->count == 0)
        return leave_with(lowering, none_value(statement->token));
    const struct value value = evaluate_expression(lowering, statement->children[0]);
    if (!function || !function->type || !returns_deduced_type(lowering, function))
        return leave_with(lowering, value);
    return leave_with(lowering, convert_to_declared(lowering, value, function->type));
}

static enum flow execute_block(struct lowering *lowering, const struct syntax *block)
{
    const size_t outer_count = lowering->frame->variables->count;
    enum flow flow = FLOW_ONWARD;
    for (size_t i = 0; flow == FLOW_ONWARD && i < block->count; i++)
        flow = execute(lowering, block->children[i]);
    const struct syntax *const function = lowering->frame->function;
    if (!token_is(block->token, "{") || (function && block == last_child(function)))
        return flow;
    struct record *const variables = lowering->frame->variables;
    size_t kept = outer_count;
    for (size_t i = outer_count; i < variables->count; i++)
        if (!variables->items[i].declaration)
            variables->items[kept++] = variables->items[i];
    variables->count = kept;
    return flow;
}

static enum flow execute_definition(struct lowering *lowering, const struct syntax *statement)
{
    if (lowering->frame->function)
        return flow_after(
            refuse(lowering, statement->token, "a definition within a function is not read; move it out"));
    if (record_find(lowering->frame->variables, statement->token->text))
        return flow_after(refuse(lowering, statement->token,
                                 "overloads are not read; paste one of them, or compile "
                                 "the file with --source FILE:NAME"));
    record_add(lowering->frame->variables, statement->token->text,
               (struct value){.kind = VALUE_FUNCTION, .token = statement->token, .definition = statement});
    return FLOW_ONWARD;
}

static enum flow execute_import(struct lowering *lowering, const struct syntax *statement)
{
    if (token_is(statement->token, "*"))
        return flow_after(refuse(lowering, statement->token, "'import *' is not read here; import each name"));
    record_set(lowering->frame->variables, statement->token->text, value_of_import(lowering, statement));
    return FLOW_ONWARD;
}

static enum flow execute_unread(struct lowering *lowering, const struct syntax *statement)
{
    error_set(lowering->error, STATUS_BAD_INPUT, "%s", statement->refusal);
    return FLOW_FAILED;
}

static enum flow (*const executors[])(struct lowering *, const struct syntax *) = {
    [SYNTAX_BLOCK] = execute_block,       [SYNTAX_EXPRESSION] = execute_expression,
    [SYNTAX_ASSIGN] = execute_assignment, [SYNTAX_DECLARE] = execute_declaration,
    [SYNTAX_RETURN] = execute_return,     [SYNTAX_IF] = execute_if,
    [SYNTAX_IMPORT] = execute_import,     [SYNTAX_FUNCTION] = execute_definition,
    [SYNTAX_CLASS] = execute_definition,  [SYNTAX_UNREAD] = execute_unread,
};

enum flow execute(struct lowering *lowering, const struct syntax *statement)
{
    if (!lowering_descend(lowering, statement->token))
        return FLOW_FAILED;
    const enum flow flow = executors[statement->kind](lowering, statement);
    lowering->depth--;
    return flow;
}
