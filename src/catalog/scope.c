#include "catalog/scope.h"

#include "base/text.h"
#include "exact/reference.h"

#include <string.h>

struct scope scope_open(const struct function *function)
{
    struct scope scope = {.expr = expr_new(KEEP_REPEATS), .u = NO_NODE, .up = NO_NODE};
    struct error checked_before;
    scope.names[scope.count++] = (struct binding){"x", expr_input(scope.expr, INPUT_X)};
    if (function->up)
        scope.up = expr_parse(scope.expr, function->up, scope.names, 1, &checked_before);
    for (enum input input = INPUT_U; (int)input < function->named_inputs; input++)
        scope.names[scope.count++] = (struct binding){input_names[input], expr_input(scope.expr, input)};
    if (function->up)
        scope.u = scope.names[INPUT_U].node;
    for (size_t i = 0; i < MAX_PARAMETERS && function->parameters[i]; i++)
        scope.names[scope.count++] =
            (struct binding){function->activation->parameters[i].name,
                             expr_parse(scope.expr, function->parameters[i], NULL, 0, &checked_before)};
    return scope;
}

node_id scope_parse(struct scope *scope, const char *source, struct error *error)
{
    const node_id first = (node_id)scope->expr->count;
    const node_id root = expr_parse(scope->expr, source, scope->names, scope->count, error);
    return root != NO_NODE && check_constants(scope->expr, first, source, error) ? root : NO_NODE;
}

node_id scope_parse_definition(struct scope *scope, const char *source)
{
    struct error checked_before;
    return expr_parse(scope->expr, source, scope->names, scope->count, &checked_before);
}

node_id scope_apply_up(struct scope *scope, node_id root)
{
    if (scope->up == NO_NODE)
        return root;
    expr_substitute(scope->expr, scope->u, scope->up);
    return root == scope->u ? scope->up : root;
}

char *times_up(const char *formula)
{
    const char *const last_binding = strrchr(formula, ';');
    const char *const result = last_binding ? last_binding + 1 + strspn(last_binding + 1, " ") : formula;
    return string_printf("%.*s(%s)*u", (int)(result - formula), formula, result);
}
