/* The formulas of a function at each order. */
#include "numerics/catalog/function.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/text.h"
#include "numerics/catalog/scope.h"
#include "numerics/exact/evaluate.h"
#include "numerics/expr/derive.h"
#include "numerics/expr/real.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static node_id incoming_gradient(const struct function *function, struct expr *expr)
{
    struct error checked_before;
    return expr_parse(expr, function->incoming, NULL, 0, &checked_before);
}

static node_id exact_value(const struct function *function, struct scope *scope)
{
    const struct activation *const activation = function->activation;
    const char *text = activation ? activation->definition : function->definition;
    if (activation && activation->conditioned)
        text = activation->conditioned;
    const node_id value = scope_parse_definition(scope, text);
    return function->gated ? expr_op2(scope->expr, OP_MUL, value, scope->names[INPUT_U].node) : value;
}

struct formula function_exact(const struct function *function, enum order order)
{
    static const int derivatives_in_x[ORDER_COUNT] = {[ORDER_GRAD] = 1, [ORDER_GRAD2] = 2};
    const struct activation *const activation = function->activation;
    const enum kinks kinks = activation ? KINKS_FLAT : KINKS_AUTOGRAD;
    struct scope scope = scope_open(function);
    node_id value = exact_value(function, &scope);
    node_id root = order == ORDER_GRAD_UP ? expr_derivative(scope.expr, value, INPUT_U, kinks) : value;
    root = scope_apply_up(&scope, root);
    value = scope_apply_up(&scope, value);
    for (int left = derivatives_in_x[order]; left > 0; left--)
        root = expr_derivative(scope.expr, root, INPUT_X, kinks);
    if (function->incoming && order != ORDER_VALUE)
        root = expr_op2(scope.expr, OP_MUL, root, incoming_gradient(function, scope.expr));
    if (!activation && order != ORDER_VALUE) /* 1/x has a value at -1, but the derivative of log has none */
        root = expr_op2(scope.expr, OP_GUARD, value, root);
    struct expr *const real = expr_new(KEEP_REPEATS);
    const struct formula exact = exact_formula(real, expr_rewrite(real, scope.expr, root, expr_real_node));
    expr_free(real);
    expr_free(scope.expr);
    return exact;
}

/* The variant that an option names, or else its text as a formula, under the name "custom". */
static bool choose_variant(const struct function *function, const char *text, struct variant *variant,
                           struct error *error)
{
    const char *names[MAX_VARIANTS];
    const size_t count = function_variant_count(function);
    for (size_t i = 0; i < count; i++)
        names[i] = function_variant(function, i).name;
    size_t length = 0, index;
    while (isalpha((unsigned char)text[length]) || text[length] == '_')
        length++;
    const bool is_word = length > 2 && !text[length] && !name_in_list(text, "alpha beta scale");
    *variant = (struct variant){"custom", text, text};
    if (is_word && !name_choose(text, "variant", names, count, &index, error))
        return fail_within(error, "%.200s", function->name);
    if (is_word)
        *variant = function_variant(function, index);
    return true;
}

static bool is_custom(const struct variant *variant)
{
    return variant->value == variant->grad;
}

/* Reads a variant's formula into `result`. A gated unit's own variants are the activation's, times u. */
static bool read_formula(const struct function *function, struct scope *scope, const struct variant *variant,
                         const char *text, struct implementation *result, struct error *error)
{
    free(result->text);
    result->name = variant->name;
    result->text = function->gated && !is_custom(variant) ? times_up(text) : copy_string(text);
    result->formula.root = scope_parse(scope, result->text, error);
    result->is_triton = scope->choices.is_triton;
    result->has_own_backward = scope->choices.has_own_backward;
    return result->formula.root != NO_NODE;
}

static void wrap_text(struct implementation *result, const char *before, const char *after)
{
    char *const text = string_printf("%s%s%s", before, result->text, after);
    free(result->text);
    result->text = text;
}

/* `scaled` starts the backward pass from the function's incoming gradient, if it has one, and not from 1. */
static void differentiate(const struct function *function, struct scope *scope, enum input input, bool scaled,
                          struct implementation *result)
{
    struct expr *const expr = scope->expr;
    const node_id root = input == INPUT_X ? scope_apply_up(scope, result->formula.root) : result->formula.root;
    const node_id seed = scaled && function->incoming
                             ? expr_op2(expr, OP_CONVERT_LIKE, incoming_gradient(function, expr), root)
                             : expr_op0(expr, OP_SEED);
    result->formula.root = expr_autograd_from(expr, root, input, seed);
    wrap_text(result, result->has_own_backward ? "backward(" : "auto(", ")");
}

/* A gradient formula is for an incoming gradient of 1, and is multiplied by any other last. */
static void scale_gradient(const struct function *function, struct scope *scope, struct implementation *result)
{
    if (function->incoming)
        result->formula.root =
            expr_op2(scope->expr, OP_MUL, result->formula.root, incoming_gradient(function, scope->expr));
}

static node_id correctly_rounded_value(const struct function *function, struct scope *scope)
{
    const node_id x = scope->names[INPUT_X].node, u = function->named_inputs > 1 ? scope->names[INPUT_U].node : x;
    return expr_op3(scope->expr, OP_CORRECT, x, u, exact_value(function, scope));
}

/* What the code of a gradient is given. */
struct gradient_code {
    struct variant value, grad;
    bool value_is_given; /* by the user; otherwise a call's y is the correctly rounded one */
    bool scaled;         /* as in differentiate */
    enum input input;
};

/* On entry `result` holds the value formula. */
static bool read_gradient(const struct function *function, struct scope *scope, const struct gradient_code *code,
                          struct implementation *result, struct error *error)
{
    struct expr *const expr = scope->expr;
    const struct variant *const grad = &code->grad;
    node_id output = result->formula.root;
    if (is_custom(grad)) {
        const node_id g =
            code->scaled && function->incoming ? incoming_gradient(function, expr) : expr_op0(expr, OP_SEED);
        scope->incoming = expr_op2(expr, OP_CONVERT_LIKE, g, scope->names[INPUT_X].node);
        scope->stored = code->value_is_given || function->named_inputs == INPUT_COUNT
                            ? expr_op1(expr, OP_STORE, output)
                            : correctly_rounded_value(function, scope);
        scope->for_autograd = true;
    }
    if (function->gated && !is_custom(&code->value))
        output = expr->nodes[output].operand[0];
    scope->names[scope->count++] = (struct binding){"y", expr_op1(expr, OP_STORE, output)};
    if (!read_formula(function, scope, grad, grad->grad, result, error))
        return fail_within(error, "--grad-impl");
    if (function->gated && !is_custom(grad) && function->up && names_equal(function->up, "x")) {
        result->formula.root = expr_op2(expr, OP_ADD, result->formula.root, output);
        wrap_text(result, "", "+activation");
    }
    if (expr->nodes[result->formula.root].op == OP_OWN_GRADIENT) /* an autograd function stands for its `backward` */
        differentiate(function, scope, code->input, code->scaled, result);
    else if (code->scaled && !scope->choices.takes_incoming)
        scale_gradient(function, scope, result);
    return true;
}

static bool choose_gradient(const struct function *function, enum order order, const char *grad_impl,
                            struct gradient_code *code, struct error *error)
{
    const struct variant automatic = {"auto", "", NULL};
    code->grad = is_custom(&code->value) || !function->activation ? automatic : code->value;
    if (grad_impl && names_equal(grad_impl, "auto"))
        code->grad = automatic;
    else if (grad_impl && !choose_variant(function, grad_impl, &code->grad, error))
        return fail_within(error, "--grad-impl");
    if (order == ORDER_GRAD_UP && !(function->gradient_is_in_u && is_custom(&code->grad)))
        code->grad = automatic;
    return true;
}

static bool implement(const struct function *function, enum order order, const char *impl, const char *grad_impl,
                      struct scope *scope, struct implementation *result, struct error *error)
{
    struct gradient_code code = {.value = function_variant(function, 0),
                                 .value_is_given = impl != NULL,
                                 .scaled = order != ORDER_GRAD2,
                                 .input = order == ORDER_GRAD_UP ? INPUT_U : INPUT_X};
    if (impl && !choose_variant(function, impl, &code.value, error))
        return fail_within(error, "--impl");
    if (order != ORDER_VALUE && !choose_gradient(function, order, grad_impl, &code, error))
        return false;
    scope->for_autograd = order != ORDER_VALUE && !code.grad.grad;
    if (!read_formula(function, scope, &code.value, code.value.value, result, error))
        return fail_within(error, "--impl");
    if (order == ORDER_VALUE)
        return true;
    if (code.grad.grad) {
        if (!read_gradient(function, scope, &code, result, error))
            return false;
    } else if (order == ORDER_GRAD_UP && function->gated && !is_custom(&code.value)) {
        result->formula.root = scope->expr->nodes[result->formula.root].operand[0];
        free(result->text);
        result->text = copy_string(code.value.value);
        scale_gradient(function, scope, result);
    } else {
        differentiate(function, scope, code.input, code.scaled, result);
        if (order != ORDER_GRAD_UP && !is_custom(&code.value))
            result->name = code.grad.name;
    }
    result->has_own_backward &= order != ORDER_GRAD2;
    if (order == ORDER_GRAD2)
        differentiate(function, scope, INPUT_X, true, result);
    return true;
}

struct formula function_correctly_rounded(const struct function *function)
{
    struct scope scope = scope_open(function);
    const node_id root = correctly_rounded_value(function, &scope);
    return (struct formula){scope.expr, scope_apply_up(&scope, root)};
}

/* A row shows autograd's gradient as auto(CODE), and that can be given back. Returns CODE, which the caller frees. */
static char *differentiated_code(const char *grad_impl)
{
    const char *code = grad_impl ? name_after(grad_impl, "auto(") : NULL;
    code = code || !grad_impl ? code : name_after(grad_impl, "backward(");
    return code && *code && code[strlen(code) - 1] == ')' ? copy_bytes(code, strlen(code) - 1) : NULL;
}

bool function_implement(const struct function *function, enum order order, const char *impl, const char *grad_impl,
                        struct implementation *implementation, struct error *error)
{
    struct scope scope = scope_open(function);
    *implementation = (struct implementation){.formula.expr = scope.expr};
    char *const inner = order == ORDER_VALUE ? NULL : differentiated_code(grad_impl);
    const bool ok =
        implement(function, order, inner ? inner : impl, inner ? "auto" : grad_impl, &scope, implementation, error);
    if (ok)
        implementation->formula.root = scope_apply_up(&scope, implementation->formula.root);
    free(inner);
    return ok;
}

void implementation_free(struct implementation *implementation)
{
    free(implementation->text);
    expr_free(implementation->formula.expr);
    *implementation = (struct implementation){0};
}
