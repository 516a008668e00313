#include "tensor/quantity.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/number.h"
#include "base/text.h"
#include "numerics/exact/evaluate.h"
#include "numerics/expr/derive.h"

#include <math.h>
#include <stdlib.h>

static bool uses(const struct expr *expr, node_id id, enum input input)
{
    return expr->nodes[id].depends >> input & 1;
}

/* Writes each node as a function of x times one of u, where a product allows it, and returns the root's factor for
 * `input`; NO_NODE if it has none. Constants go with x. */
static node_id factor_of(struct expr *expr, node_id root, enum input input)
{
    const node_id one = expr_fraction(expr, 1, 1);
    node_id *const factors = allocate((size_t)root + 1, sizeof *factors);
    for (node_id id = 0; id <= root; id++) {
        const struct node node = expr->nodes[id];
        const bool of_u = uses(expr, id, INPUT_U);
        factors[id] = NO_NODE;
        if (!of_u || !uses(expr, id, INPUT_X)) {
            factors[id] = of_u == (input == INPUT_U) ? id : one;
        } else if (node.op == OP_NEG && factors[node.operand[0]] != NO_NODE) {
            factors[id] =
                input == INPUT_X ? expr_op1(expr, OP_NEG, factors[node.operand[0]]) : factors[node.operand[0]];
        } else if (node.op == OP_MUL || node.op == OP_DIV) {
            const node_id a = factors[node.operand[0]], b = factors[node.operand[1]];
            if (a == NO_NODE || b == NO_NODE)
                continue;
            if (b == one || (a == one && node.op == OP_MUL))
                factors[id] = b == one ? a : b;
            else
                factors[id] = expr_op2(expr, node.op, a, b);
        }
    }
    const node_id factor = factors[root];
    free(factors);
    return factor;
}

static node_id input_as_x(struct expr *to, const struct expr *from, node_id id, const node_id operand[MAX_OPERANDS])
{
    return from->nodes[id].op == OP_INPUT ? expr_input(to, INPUT_X) : exact_node(to, from, id, operand);
}

struct formula quantity_factor(const struct quantity *quantity, enum input input)
{
    const struct function *const function = quantity->functions.items;
    if (!quantity->paired)
        return function && input == INPUT_X ? function_exact(function, quantity->order) : (struct formula){0};
    const struct formula whole = function_exact(function, ORDER_VALUE);
    node_id root = factor_of(whole.expr, whole.root, input);
    if (quantity->order == (input == INPUT_X ? ORDER_GRAD : ORDER_GRAD_UP)) {
        const node_id slope =
            expr_derivative(whole.expr, root, input, function->activation ? KINKS_FLAT : KINKS_AUTOGRAD);
        root = function->activation ? slope : expr_op2(whole.expr, OP_GUARD, root, slope);
    }
    struct formula factor = {0};
    if (whole.expr->nodes[root].op != OP_INPUT) {
        factor.expr = expr_new(SHARE_REPEATS);
        factor.root = expr_rewrite(factor.expr, whole.expr, root, input_as_x);
    }
    expr_free(whole.expr);
    return factor;
}

static bool is_gated(const struct function *function)
{
    const struct formula whole = function_exact(function, ORDER_VALUE);
    const bool gated = factor_of(whole.expr, whole.root, INPUT_X) != NO_NODE;
    expr_free(whole.expr);
    return gated;
}

/* The option that says where u comes from; NULL if none does. */
static const char *up_option(const struct quantity_request *request)
{
    if (partner_given(&request->up_tensors))
        return request->up_tensors.glob ? "--up-tensor" : "--up-file";
    return request->up ? "--up" : NULL;
}

static bool check_inputs(const struct quantity_request *request, const struct quantity *quantity, struct error *error)
{
    const struct function *const function = quantity->functions.items;
    const int inputs = function_input_count(function);
    if (inputs > 2)
        return fail_input(error, "%.200s has three inputs, and tensor takes x and u at most", function->name);
    if (inputs == 2 && !quantity->paired)
        return fail_input(error,
                          "%.200s needs its second input u: give --up-tensor GLOB, --up-file FILE, or --up halves if "
                          "the last axis holds x and then u",
                          function->name);
    if (inputs == 1 && quantity->paired)
        return fail_input(error, "%s needs a function of x and u, such as swiglu, and %.200s is not one",
                          up_option(request), function->name);
    return inputs == 1 || is_gated(function) ||
           fail_input(error, "%.200s is not a gated unit; tensor needs a function of x times a function of u",
                      function->name);
}

static bool read_function(const struct quantity_request *request, struct quantity *quantity, struct error *error)
{
    quantity->halves = request->up && names_equal(request->up, "halves");
    quantity->paired = quantity->halves || partner_given(&request->up_tensors);
    if (request->up && partner_given(&request->up_tensors))
        return fail_input(error, "--up '%.200s' and %s both give u; keep one", request->up, up_option(request));
    if (request->param && !request->fn && !request->def)
        return fail_input(error, "--param '%.200s' needs a function from --def", request->param);
    if (!request->fn && !request->def)
        return !up_option(request) ||
               fail_input(error, "%s needs a gated unit from --fn, such as swiglu", up_option(request));
    const struct function_choice choice = {
        .fn = request->fn, .def = request->def, .up = quantity->halves ? NULL : request->up, .param = request->param};
    if (!function_list_select(&choice, &quantity->functions, error))
        return false;
    if (quantity->functions.count > 1)
        return fail_input(error, "--fn: '%.200s' names several functions; tensor takes one at a time", request->fn);
    return check_inputs(request, quantity, error);
}

static bool read_order(const char *text, struct quantity *quantity, struct error *error)
{
    static const enum order orders[] = {ORDER_VALUE, ORDER_GRAD, ORDER_GRAD_UP};
    const char *const names[] = {order_names[orders[0]], order_names[orders[1]], order_names[orders[2]]};
    size_t index = 0;
    if (text && strchr(text, ','))
        return fail_input(error, "--order: '%.200s' names several orders; tensor takes one at a time", text);
    if (text && !name_choose(text, "order", names, COUNT_OF(names), &index, error))
        return fail_within(error, "--order");
    quantity->order = orders[index];
    const struct function *const function = quantity->functions.items;
    if (quantity->order != ORDER_VALUE && !function)
        return fail_input(error,
                          "--order '%.200s' needs a function from --fn to differentiate; for tensors that are "
                          "gradients already, leave it out",
                          text);
    return quantity->order != ORDER_GRAD_UP || function->named_inputs == 2 ||
           fail_input(error, "--order '%.200s' needs a gated unit, such as swiglu, and %.200s is not one", text,
                      function->name);
}

static bool read_incoming(const struct quantity_request *request, struct quantity *quantity, struct error *error)
{
    const bool from_tensors = partner_given(&request->incoming_tensors);
    double incoming = 1;
    if ((request->incoming || from_tensors) && quantity->order == ORDER_VALUE)
        return fail_input(error,
                          "--incoming, --incoming-tensor and --incoming-file give the gradient that a derivative "
                          "is multiplied by; add --order grad or --order grad_up");
    if (request->incoming && from_tensors)
        return fail_input(error,
                          "--incoming '%.200s' and a tensor both give the incoming gradient; keep one. To try a loss "
                          "scale S, use --scaling static:S",
                          request->incoming);
    const bool is_number = !request->incoming || number_parse(request->incoming, &incoming);
    quantity->incoming = (float)incoming;
    return (is_number && isfinite(quantity->incoming) && quantity->incoming != 0) ||
           fail_input(error, "--incoming: '%.200s' is not a number other than 0 within fp32's range, such as 1e-4",
                      request->incoming);
}

static char *describe(const struct quantity *quantity)
{
    static const char *const openings[ORDER_COUNT] = {
        [ORDER_VALUE] = "", [ORDER_GRAD] = "the gradient of ", [ORDER_GRAD_UP] = "the gradient in u of "};
    if (!quantity->functions.count)
        return NULL;
    return string_printf("%s%s", openings[quantity->order], quantity->functions.items->label);
}

bool quantity_parse(const struct quantity_request *request, struct quantity *quantity, struct error *error)
{
    *quantity = (struct quantity){.rotated = request->hadamard != NULL};
    uint64_t size;
    if (request->hadamard && (!count_parse(request->hadamard, &size) || size != HADAMARD_SIZE))
        return fail_input(error, "--hadamard: '%.200s' is not %d, the one size of rotation", request->hadamard,
                          HADAMARD_SIZE);
    if (!read_function(request, quantity, error) || !read_order(request->order, quantity, error) ||
        !read_incoming(request, quantity, error))
        return false;
    quantity->description = describe(quantity);
    return true;
}

void quantity_free(struct quantity *quantity)
{
    function_list_free(&quantity->functions);
    free(quantity->description);
}
