/* Calls of the code's own functions and classes. */
#include "numerics/expr/lower/library.h"

#include "base/memory.h"

#include <stdlib.h>

/* These compile, tune or register a function, and leave its results alone. */
static const char neutral_decorators[] =
    "staticmethod classmethod jit script compile autotune heuristics export no_grad once_differentiable custom_bwd "
    "inference_mode jit_fuser custom_fwd libentry pointwise_dynamic override "
    "use_kernel_forward_from_hub use_kernel_func_from_hub register register_module";

/* The last name of a decorator's path; for partial(torch.compile, ...), that of its first argument. */
static const struct token *decorator_name(const struct token *at)
{
    const struct token *name = at + 1;
    while (name->kind == TOKEN_NAME &&
           (token_is(name + 1, ".") || (token_is(name, "partial") && token_is(name + 1, "("))))
        name += 2;
    return name;
}

static bool check_decorators(struct lowering *lowering, const struct syntax *definition)
{
    for (const struct token *token = definition->first; token < definition->token; token++) {
        const struct token *unread = token_is(token, "cast_inputs") ? token : NULL;
        if (token_is(token, "@") && !token_among(decorator_name(token), neutral_decorators))
            unread = decorator_name(token);
        if (unread)
            return fail_at(lowering->error, lowering->tree->source, unread->offset,
                           "the decorator's '%.100s' may change the result; paste the function without it if it does "
                           "not, or run the code with the Python package",
                           unread->text);
    }
    return true;
}

bool holds_tensor(const struct record *arguments)
{
    for (size_t i = 0; arguments && i < arguments->count; i++) {
        const struct value *const value = &arguments->items[i].value;
        if (value->tensor || value->kind == VALUE_OBJECT)
            return true;
    }
    return false;
}

struct binder_state {
    const struct record *arguments;
    size_t next_positional, used;
    enum role role;
    enum input next_input;
};

static bool take_argument(struct binder_state *state, const struct syntax *parameter, struct value *value)
{
    const struct record *const arguments = state->arguments;
    while (state->next_positional < arguments->count && arguments->items[state->next_positional].name)
        state->next_positional++;
    const bool by_position = state->next_positional < arguments->count && !parameter->keyword_only;
    const struct variable *const argument =
        by_position ? &arguments->items[state->next_positional++] : record_find(arguments, parameter->token->text);
    if (argument)
        *value = argument->value;
    state->used += argument != NULL;
    return argument != NULL;
}

static bool take_next_input(struct lowering *lowering, struct binder_state *state, const struct syntax *parameter,
                            struct value *value)
{
    if (state->role != ROLE_ENTRY || lowering->frame->is_kernel || parameter->keyword_only ||
        state->next_input > INPUT_U || !take_input(lowering, state->next_input, parameter->token, value))
        return false;
    state->next_input++;
    return true;
}

/* A default sees no other parameter. */
static struct value default_of(struct lowering *lowering, const struct syntax *parameter)
{
    struct record *const variables = lowering->frame->variables;
    lowering->frame->variables = record_new(lowering);
    const struct value value = evaluate_expression(lowering, parameter->children[0]);
    lowering->frame->variables = variables;
    return value;
}

static struct value parameter_value(struct lowering *lowering, struct binder_state *state,
                                    const struct syntax *parameter)
{
    const struct token *const name = parameter->token;
    struct value value;
    if (take_argument(state, parameter, &value))
        return value;
    if (state->role != ROLE_HELPER && find_user_parameter(lowering, name, &value))
        return value;
    if (state->role == ROLE_ENTRY && state->next_input == INPUT_X && token_among(name, "self cls ctx"))
        return (struct value){.kind = VALUE_OBJECT, .token = name, .record = record_new(lowering)};
    if (state->next_input == INPUT_X && take_next_input(lowering, state, parameter, &value))
        return value;
    if (parameter->count > 0)
        return default_of(lowering, parameter);
    if (state->role == ROLE_HELPER || state->role == ROLE_CALLED)
        return opaque_value(name, "gets no argument in a call");
    const bool is_input = token_among(name, "x u v y");
    if ((!is_input && find_given(lowering, name->text, name, &value)) ||
        (name->kind == TOKEN_NAME && take_next_input(lowering, state, parameter, &value)) ||
        (token_among(name, "v y") && !lowering->frame->is_kernel && find_given(lowering, name->text, name, &value)))
        return value;
    return opaque_value(name, "has no value, and is not the input; say what each argument is, as in "
                              "--grad-source 'FILE:backward(g, x)', or " GIVE_IT_A_VALUE);
}

static bool is_template_parameter(const struct syntax *function, const struct token *type)
{
    const struct token *const mention = token_find(function->first, function->token, type->text);
    return mention && mention > function->first && token_among(mention - 1, "typename class");
}

static struct value pass_in_c(struct lowering *lowering, const struct syntax *parameter, struct value value)
{
    struct record *const variables = lowering->frame->variables;
    const struct token *const type = parameter->type;
    const bool deduced = is_template_parameter(lowering->frame->function, type) || token_is(type, "auto");
    if (value.kind != VALUE_NUMBER || !deduced)
        return convert_to_declared(lowering, value, type);
    if (value.type == TYPE_INTEGER)
        return refuse(lowering, value.token, "this makes a template's type an integer; pass a float");
    const struct value deduction = type_value(type, value.type == TYPE_UNTYPED ? TYPE_INPUT : value.type);
    if (token_is(type, "auto"))
        return convert(lowering, value, deduction);
    if (!record_find(variables, type->text))
        record_add(variables, type->text, deduction);
    return convert_to_declared(lowering, value, type);
}

static bool is_constexpr(const struct syntax *function, const struct syntax *parameter)
{
    const struct token *const end = token_find(parameter->token, function->end, ", ) =");
    return end && token_find(parameter->token, end, "constexpr");
}

static bool bind_parameters(struct lowering *lowering, const struct value *callee, const struct record *arguments,
                            enum role role)
{
    const struct syntax *const function = callee->definition;
    struct binder_state state = {.arguments = arguments, .role = role};
    for (size_t i = 0; i + 1 < function->count; i++) {
        const struct syntax *const parameter = function->children[i];
        struct value value = parameter_value(lowering, &state, parameter);
        if (parameter->type)
            value = pass_in_c(lowering, parameter, value);
        else if (lowering->frame->is_kernel && role != ROLE_HELPER && !is_constexpr(function, parameter))
            value = as_triton_variable(lowering, value);
        if (value.kind == VALUE_FAILED)
            return false;
        struct record *const variables = lowering->frame->variables;
        APPEND(variables->items, variables->count,
               (struct variable){parameter->token->text, value, parameter->type ? parameter : NULL});
    }
    if (role == ROLE_ENTRY || role == ROLE_CALLED)
        lowering->choices->is_triton = in_triton(lowering);
    if (role == ROLE_ENTRY && state.next_input == INPUT_X && !lowering->frame->is_kernel)
        return fail_at(lowering->error, lowering->tree->source, function->token->offset,
                       "'%.100s' has no parameter left to be the input", function->token->text);
    return state.used == arguments->count ||
           fail_at(lowering->error, lowering->tree->source, callee->token->offset,
                   "'%.100s' is called with an argument that it has no parameter for", function->token->text);
}

static struct value result_without_return(struct lowering *lowering, const struct syntax *body, enum role role)
{
    const struct frame *const frame = lowering->frame;
    if (frame->exit_count > 0)
        return refuse(lowering, frame->exits->value.token, "only some inputs reach a 'return'; add one for the others");
    if (role != ROLE_ENTRY)
        return none_value(body->token);
    if (lowering->stored.kind != VALUE_FAILED)
        return lowering->stored;
    const struct token *const last = frame->last_assigned;
    if (!last || frame->is_kernel || !record_find(frame->variables, last->text))
        return refuse(lowering, frame->function ? frame->function->token : body->token,
                      "this gives no result; return it, store it or assign it last");
    const struct value value = value_of_name(lowering, last, USE_VALUE);
    if (value.kind == VALUE_NUMBER && is_exact_constant(lowering, value))
        return refuse(lowering, last, "the last thing assigned is a constant; end with the result, or use --param");
    return value;
}

struct value run_body(struct lowering *lowering, const struct syntax *body, enum role role)
{
    const enum flow flow = execute(lowering, body);
    struct value result = no_value();
    if (flow != FLOW_FAILED)
        result = flow == FLOW_RETURNED ? frame_result(lowering) : result_without_return(lowering, body, role);
    if (role == ROLE_ENTRY && result.kind == VALUE_NONE && lowering->stored.kind != VALUE_FAILED)
        result = lowering->stored;
    free(lowering->frame->exits);
    /* Here the variables are still known, for a suggestion. */
    return role == ROLE_ENTRY ? require_number(lowering, result) : result;
}

struct value invoke(struct lowering *lowering, struct value callee, const struct record *arguments, enum role role,
                    struct record *parameters)
{
    const struct syntax *const function = callee.definition;
    if (!lowering_spend(lowering, callee.token, (size_t)(function->end - function->first)) ||
        !check_decorators(lowering, function))
        return no_value();
    struct frame *const caller = lowering->frame, frame = frame_open(lowering, function);
    struct record *const all = record_new(lowering);
    record_extend(function->type ? frame.variables : all, callee.record); /* in C, a template's types */
    record_extend(all, arguments);
    lowering->frame = &frame;
    const bool bound = bind_parameters(lowering, &callee, all, role);
    if (parameters)
        record_extend(parameters, frame.variables);
    const struct value result = bound ? run_body(lowering, last_child(function), role) : no_value();
    lowering->frame = caller;
    return result;
}

const struct token *defines_method(const struct syntax *class, const char *name)
{
    const struct syntax *const body = class ? last_child(class) : NULL;
    for (size_t i = 0; body && i < body->count; i++) {
        const struct token *const token = token_find(body->children[i]->first, body->children[i]->end, "def");
        if (token && token_is(token + 1, name))
            return token + 1;
    }
    return NULL;
}

/* False if the class has no such method. */
static bool find_method(struct lowering *lowering, struct value object, const char *name, struct value *method)
{
    const struct token *const token = defines_method(object.definition, name);
    if (token)
        *method = value_of_member(lowering, object, token);
    return token != NULL;
}

/* When __init__ cannot be read to its end, nothing that the class sets has a known value, but --param can give one. */
static void forget_attributes(struct value object)
{
    object.record->count = 0;
    for (const struct token *token = object.definition->first; token < object.definition->end; token++)
        if (token_is(token, ".") && token[1].kind == TOKEN_NAME && token_among(token + 2, "= : ,"))
            record_set(object.record, token[1].text, opaque_value(token + 1, "is not known"));
}

struct value instantiate(struct lowering *lowering, struct value class, const struct record *arguments, enum role role)
{
    const struct value object = {
        .kind = VALUE_OBJECT, .token = class.token, .definition = class.definition, .record = record_new(lowering)};
    struct value constructor;
    if (!check_decorators(lowering, class.definition))
        return no_value();
    if (!find_method(lowering, object, "__init__", &constructor))
        return arguments && arguments->count ? opaque_value(class.token, "has no __init__ for its arguments") : object;
    const struct value result = call_value(lowering, constructor, arguments, role);
    if (result.kind == VALUE_NONE || role != ROLE_CONSTRUCTOR)
        return result.kind == VALUE_NONE ? object : require_number(lowering, result);
    forget_attributes(object);
    return object;
}

static struct value method_to_call(struct lowering *lowering, struct value object)
{
    struct value method;
    if (defines_method(object.definition, "backward"))
        return (struct value){.kind = VALUE_AUTOGRAD, .token = object.token, .definition = object.definition};
    if (find_method(lowering, object, "__call__", &method) || find_method(lowering, object, "forward", &method))
        return method;
    return refuse(lowering, object.token, "'%.100s' has no 'forward' of its own; name a method, as in CLASS.METHOD",
                  object.token->text);
}

static struct value call_opaque(struct lowering *lowering, struct value callee, const struct record *arguments,
                                enum role role)
{
    if (callee.record && token_is(callee.token, "save_for_backward")) {
        struct record *const saved = record_new(lowering);
        record_extend(saved, arguments);
        record_set(callee.record, "saved_tensors",
                   (struct value){.kind = VALUE_TUPLE, .token = callee.token, .record = saved});
    }
    if (token_among(
            callee.token,
            "save_for_backward save_for_forward set_materialize_grads mark_dirty register_buffer register_parameter"))
        return none_value(callee.token);
    return role == ROLE_ENTRY || role == ROLE_CALLED || holds_tensor(arguments) ? require_number(lowering, callee)
                                                                                : callee;
}

static struct value call_kind(struct lowering *lowering, struct value callee, const struct record *arguments,
                              enum role role)
{
    if (callee.kind == VALUE_FUNCTION)
        return invoke(lowering, callee, arguments, role, NULL);
    if (callee.kind == VALUE_AUTOGRAD)
        return call_autograd_function(lowering, callee, arguments, role);
    if (callee.kind == VALUE_CLASS && (role == ROLE_ENTRY || role == ROLE_CALLED))
        return call_value(lowering, instantiate(lowering, callee, NULL, ROLE_CONSTRUCTOR), arguments, role);
    if (callee.kind == VALUE_CLASS)
        return instantiate(lowering, callee, arguments, role);
    if (callee.kind == VALUE_OBJECT)
        return call_value(lowering, method_to_call(lowering, callee), arguments, role);
    if (callee.kind == VALUE_STRING && callee.token->kind == TOKEN_NAME) /* --param my_tanh=tanh */
        return call_value(lowering, value_of_called_name(lowering, callee.token), arguments, role);
    if (callee.kind == VALUE_OPAQUE)
        return call_opaque(lowering, callee, arguments, role);
    if (callee.kind == VALUE_BUILTIN && role == ROLE_ENTRY) {
        struct record *const input = record_new(lowering);
        struct value x;
        if (find_given(lowering, "x", callee.token, &x))
            record_add(input, NULL, x);
        return call_builtin(lowering, callee, input);
    }
    if (callee.kind == VALUE_BUILTIN && arguments)
        return call_builtin(lowering, callee, arguments);
    if (callee.kind == VALUE_TYPE && arguments && arguments->count == 1 && !arguments->items->name)
        return convert(lowering, arguments->items->value, callee);
    return refuse(lowering, callee.token, "'%.100s' cannot be called like this", callee.token->text);
}

struct value call_value(struct lowering *lowering, struct value callee, const struct record *arguments, enum role role)
{
    if (callee.kind == VALUE_FAILED || !lowering_descend(lowering, callee.token))
        return no_value();
    const struct value value = call_kind(lowering, callee, arguments, role);
    lowering->depth--;
    return value;
}
