#include "numerics/catalog/call.h"

#include "base/memory.h"
#include "numerics/exact/reference.h"
#include "numerics/expr/approx.h"
#include "numerics/expr/parse.h"

#include <assert.h>
#include <math.h>

static node_id parse_own(struct expr *expr, const char *text, const struct binding *names, size_t count)
{
    struct error error;
    const node_id root = expr_parse(expr, text, names, count, &error);
    assert(root != NO_NODE);
    return root;
}

static node_id parse_definition(struct expr *expr, const struct activation *activation, const struct binding *names,
                                size_t count)
{
    const size_t first = expr->count;
    const node_id root =
        parse_own(expr, activation->conditioned ? activation->conditioned : activation->definition, names, count);
    for (size_t id = first; id < expr->count; id++)
        if (op_is(expr->nodes[id].op, FAMILY_SELECTION))
            expr->nodes[id].detail = FLAT_KINK;
    return root;
}

node_id catalog_call(struct expr *expr, const struct activation *activation, node_id a,
                     const node_id parameters[MAX_PARAMETERS])
{
    struct binding names[MAX_PARAMETERS + 2] = {{"x", expr_op1(expr, OP_WIDEN, a)}};
    size_t count = 1;
    for (size_t i = 0; i < MAX_PARAMETERS && activation->parameters[i].name; i++) {
        const struct parameter *const parameter = &activation->parameters[i];
        names[count++] = (struct binding){
            parameter->name, parameters[i] != NO_NODE ? parameters[i] : parse_own(expr, parameter->value, NULL, 0)};
    }
    const node_id value = parse_own(expr, activation->variants[0].value, names, count);
    const node_id defined = expr_op2(expr, OP_DEFINED_AS, value, parse_definition(expr, activation, names, count));
    names[count++] = (struct binding){"y", value};
    const node_id slope = parse_own(expr, activation->variants[0].grad, names, count);
    return expr_annotated(expr, OP_CALL, &(struct annotation){.name = activation->name}, defined, a, slope);
}

static bool read_bound(const struct expr *expr, node_id id, const char *name, double *bound, struct error *error)
{
    if (id == NO_NODE)
        return true;
    const struct format fp32 = format_named("fp32");
    const bool varies = expr->nodes[id].depends & DEPENDS_ON_INPUTS;
    *bound = varies ? NAN : reference_constant(expr, id, &fp32);
    return *bound >= 0 || fail_input(error, "approx's '%s' must be a finite constant of 0 or more", name);
}

node_id catalog_approx(struct expr *expr, node_id a, node_id relative, node_id absolute, node_id ulps,
                       struct error *error)
{
    struct tolerance tolerance = {0};
    if (relative == NO_NODE && absolute == NO_NODE && ulps == NO_NODE) {
        error_set(error, STATUS_BAD_INPUT, "approx needs rel=, abs= or ulp=, as in approx(tanh(x), rel=2^-11)");
        return NO_NODE;
    }
    const bool ok = read_bound(expr, relative, "rel", &tolerance.relative, error) &&
                    read_bound(expr, absolute, "abs", &tolerance.absolute, error) &&
                    read_bound(expr, ulps, "ulp", &tolerance.ulps, error);
    return ok ? expr_approx(expr, a, tolerance) : NO_NODE;
}
