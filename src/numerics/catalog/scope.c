#include "numerics/catalog/scope.h"

#include "base/memory.h"
#include "base/text.h"
#include "numerics/catalog/call.h"
#include "numerics/exact/reference.h"

#include <stdlib.h>
#include <string.h>

_Static_assert((int)MAX_PARAMETERS <= (int)MAX_CALL_PARAMETERS, "a call can pass every parameter");

static bool parameters_of(const char *function, struct text *names)
{
    const struct activation *const row = catalog_find(function);
    if (!row || row->gate)
        return false;
    struct function parsed;
    struct error checked_before;
    const bool has_one_input = function_parse(row->name, &parsed, &checked_before) && parsed.named_inputs == 1;
    function_free(&parsed);
    for (size_t i = 0; i < MAX_PARAMETERS && row->parameters[i].name; i++)
        text_printf(names, " %s?", row->parameters[i].name);
    return has_one_input;
}

static node_id call(struct expr *expr, const char *function, node_id a, const node_id given[MAX_CALL_PARAMETERS])
{
    node_id parameters[MAX_PARAMETERS];
    memcpy(parameters, given, sizeof parameters);
    struct error checked_before;
    if (parameters[0] == NO_NODE && catalog_preset(function))
        parameters[0] = expr_parse(expr, catalog_preset(function), NULL, 0, &checked_before);
    return catalog_call(expr, catalog_find(function), a, parameters);
}

static double value_of(const struct expr *expr, node_id id)
{
    const struct format fp32 = format_named("fp32");
    return reference_constant(expr, id, &fp32);
}

static const struct reading_hooks hooks = {parameters_of, call, catalog_approx, value_of};

struct scope scope_open(const struct function *function)
{
    struct scope scope = {.expr = expr_new(KEEP_REPEATS),
                          .u = NO_NODE,
                          .up = NO_NODE,
                          .incoming = NO_NODE,
                          .stored = NO_NODE,
                          .function = function};
    struct error checked_before;
    scope.names[scope.count++] = (struct binding){"x", expr_input(scope.expr, INPUT_X)};
    if (function->up)
        scope.up = expr_parse(scope.expr, function->up, scope.names, 1, &checked_before);
    for (enum input input = INPUT_U; (int)input < function->named_inputs; input++)
        scope.names[scope.count++] = (struct binding){input_names[input], expr_input(scope.expr, input)};
    if (function->up)
        scope.u = scope.names[INPUT_U].node;
    for (size_t i = 0; function->activation && i < MAX_PARAMETERS && function->parameters[i]; i++)
        scope.names[scope.count++] =
            (struct binding){function->activation->parameters[i].name,
                             expr_parse(scope.expr, function->parameters[i], NULL, 0, &checked_before)};
    return scope;
}

static node_id read_code(struct scope *scope, const char *source, bool as_mathematics, struct error *error)
{
    const struct reading reading = {scope->names,    scope->count,   scope->function->user_parameters,
                                    &hooks,          as_mathematics, scope->for_autograd && !as_mathematics,
                                    scope->incoming, scope->stored};
    return expr_read(scope->expr, source, &reading, &scope->choices, error);
}

node_id scope_parse(struct scope *scope, const char *source, struct error *error)
{
    const node_id first = (node_id)scope->expr->count;
    const node_id root = read_code(scope, source, false, error);
    return root != NO_NODE && check_constants(scope->expr, first, source, error) ? root : NO_NODE;
}

node_id scope_parse_definition(struct scope *scope, const char *source)
{
    struct error checked_before;
    return read_code(scope, source, true, &checked_before);
}

node_id scope_apply_up(struct scope *scope, node_id root)
{
    if (scope->up == NO_NODE)
        return root;
    expr_substitute(scope->expr, scope->u, scope->up);
    return root == scope->u ? scope->up : root;
}

static void note_inputs(const struct reading_choices *choices, const char *subject, struct words *notes)
{
    for (enum input input = INPUT_X; input < INPUT_COUNT; input++) {
        if (!*choices->input[input] || strcmp(choices->input[input], input_names[input]) == 0)
            continue;
        char *const note =
            string_printf("In %s, '%s' is taken as the input %s.", subject, choices->input[input], input_names[input]);
        words_add(notes, note);
        free(note);
    }
}

bool function_review_code(const struct function *function, const char *impl, const char *grad_impl, struct words *notes,
                          struct error *error)
{
    const char *const subjects[] = {"the definition", "the code", "the gradient's code"};
    const char *const texts[] = {function->activation ? NULL : function->definition, impl, grad_impl};
    struct scope scope = scope_open(function);
    uint64_t used = 0;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (i == COUNT_OF(texts) - 1) {
            scope.incoming = scope.stored = scope.names[INPUT_X].node;
            scope.names[scope.count++] = (struct binding){"y", scope.stored};
        }
        if (texts[i] && read_code(&scope, texts[i], false, error) != NO_NODE) { /* else it names a variant */
            used |= scope.choices.parameters_used;
            note_inputs(&scope.choices, subjects[i], notes);
        }
    }
    expr_free(scope.expr);
    const struct words *const names = &function->user_parameters.names;
    for (size_t i = 0; i < names->count; i++)
        if (!(used >> i & 1))
            return fail_input(
                error,
                "--param: the code has no use for '%.200s'. It sets parameters, and names that have no "
                "value; those of a catalogue function go after its name, as in --fn elu:alpha=2, and --up fixes u",
                names->items[i]);
    return true;
}

char *times_up(const char *formula)
{
    const char *const last_binding = strrchr(formula, ';');
    const char *const result = last_binding ? last_binding + 1 + strspn(last_binding + 1, " ") : formula;
    return string_printf("%.*s(%s)*u", (int)(result - formula), formula, result);
}
