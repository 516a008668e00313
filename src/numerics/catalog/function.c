/* Naming and defining functions. */
#include "numerics/catalog/function.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/text.h"
#include "numerics/catalog/scope.h"
#include "numerics/exact/reference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const order_names[ORDER_COUNT] = {"value", "grad", "grad2", "grad_up"};

bool constant_value_of(const char *text, double *value, struct error *error)
{
    struct expr *const expr = expr_new(KEEP_REPEATS);
    const node_id root = expr_parse(expr, text, NULL, 0, error);
    const bool ok = root != NO_NODE && check_constants(expr, 0, text, error);
    const struct format fp32 = format_named("fp32");
    *value = ok ? reference_constant(expr, root, &fp32) : NAN;
    expr_free(expr);
    return ok && (!isnan(*value) || fail_input(error, "the value of '%.200s' cannot be decided", text));
}

double function_parameter_value(const struct function *function, size_t index)
{
    double value;
    struct error error;
    constant_value_of(function->parameters[index], &value, &error);
    return value;
}

/* `setting` is "name=value". */
static bool set_parameter(struct function *function, char *setting, struct error *error)
{
    const struct parameter *const parameters = function->activation->parameters;
    const char *names[MAX_PARAMETERS];
    size_t count = 0, index;
    for (; count < MAX_PARAMETERS && parameters[count].name; count++)
        names[count] = parameters[count].name;
    if (count == 0)
        return fail_input(error, "%s has no parameters", function->name);
    char *const equals = strchr(setting, '=');
    if (!equals)
        return fail_input(error, "give a parameter as NAME=VALUE, such as %s=%s", names[0], parameters[0].value);
    *equals = '\0';
    double value;
    if (!name_choose(setting, "parameter", names, count, &index, error) ||
        !constant_value_of(equals + 1, &value, error))
        return false;
    if (function->parameters[index])
        return fail_input(error, "%s is given twice", names[index]);
    if (parameters[index].domain != ANY_VALUE && (value < 0 || (value == 0 && parameters[index].domain == POSITIVE)))
        return fail_input(error, "%s must be %s", names[index],
                          parameters[index].domain == POSITIVE ? "above 0" : "0 or more");
    function->parameters[index] = copy_string(equals + 1);
    return true;
}

static bool count_inputs(struct function *function, struct error *error)
{
    function->named_inputs = INPUT_COUNT;
    struct scope scope = scope_open(function);
    const node_id root = scope_parse(&scope, function->definition, error);
    const unsigned used = root == NO_NODE ? 0 : scope.expr->nodes[root].depends;
    const bool readable_as_mathematics =
        root != NO_NODE && scope_parse_definition(&scope, function->definition) != NO_NODE;
    expr_free(scope.expr);
    if (root != NO_NODE && !readable_as_mathematics)
        return fail_input(error, "'%.200s' has no meaning with its constants unrounded", function->definition);
    function->named_inputs = used >> INPUT_V & 1 ? 3 : used >> INPUT_U & 1 ? 2 : 1;
    if (function->named_inputs == 3 && !(used >> INPUT_U & 1))
        return fail_input(error, "'%.200s' uses v but not u; call the second input u", function->definition);
    if (root == NO_NODE || function->named_inputs == INPUT_COUNT)
        return root != NO_NODE;
    /* From here on the definition is read with only the inputs that its result uses. */
    scope = scope_open(function);
    const bool readable = scope_parse(&scope, function->definition, error) != NO_NODE;
    expr_free(scope.expr);
    return readable ||
           fail_input(error, "'%.200s' names u or v in a binding that its result does not use; remove that binding",
                      function->definition);
}

static void fail_unknown_function(const char *name, struct error *error)
{
    struct text all = {0};
    for (size_t i = 0; i < catalog_size; i++)
        text_printf(&all, "%s ", catalog[i].name);
    text_add(&all, "all every");
    for (size_t i = 0; i < catalog_size; i++)
        if (catalog[i].aliases)
            text_printf(&all, " %s", catalog[i].aliases);
    struct words known = words_split(text_string(&all), ' ');
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < known.count; i++)
        suggestion_consider(&suggestion, known.items[i]);
    fail_unknown(error, "function", &suggestion, "'actprec list' shows them all; --def takes a formula.");
    words_free(&known);
    text_free(&all);
}

static bool find_activation(const char *name, struct function *function, struct error *error)
{
    const struct activation *const row = catalog_find(name);
    if (!row) {
        fail_unknown_function(name, error);
        return false;
    }
    function->name = copy_string(row->name);
    function->gated = row->gate != NULL;
    function->activation = row->gate ? catalog_find(row->gate) : row;
    function->definition = row->gate ? times_up(function->activation->definition) : copy_string(row->definition);
    return true;
}

bool function_parse(const char *text, struct function *function, struct error *error)
{
    *function = (struct function){0};
    struct words words = words_split(text, ':');
    bool ok = find_activation(words.items[0], function, error);
    for (size_t i = 1; ok && i < words.count; i++)
        ok = set_parameter(function, words.items[i], error) || fail_within(error, "'%.200s'", text);
    const char *const preset = catalog_preset(words.items[0]);
    if (preset && !function->parameters[0])
        function->parameters[0] = copy_string(preset);
    function->remark = catalog_remark(words.items[0]);
    words_free(&words);
    if (!ok)
        return false;
    struct text label = {0};
    text_add(&label, function->name);
    for (size_t i = 0; i < MAX_PARAMETERS && function->activation->parameters[i].name; i++) {
        const struct parameter *const parameter = &function->activation->parameters[i];
        if (function->parameters[i])
            text_printf(&label, ":%s=%s", parameter->name, function->parameters[i]);
        else
            function->parameters[i] = copy_string(parameter->value);
    }
    function->label = text_take(&label);
    return count_inputs(function, error);
}

static bool set_user_parameters(struct function *function, const char *param, struct error *error)
{
    const struct words *const values = &function->user_parameters.values;
    bool ok = !param || user_parameters_parse(param, &function->user_parameters, error);
    for (size_t i = 0; ok && i < values->count; i++) {
        double value;
        ok = is_identifier(values->items[i]) || strcmp(values->items[i], "-inf") == 0 ||
             constant_value_of(values->items[i], &value, error);
    }
    return ok || fail_within(error, "--param");
}

static struct function defined_as(const char *definition)
{
    return (struct function){
        .name = copy_string(definition), .label = copy_string(definition), .definition = copy_string(definition)};
}

bool function_define(const char *definition, struct function *function, struct error *error)
{
    *function = defined_as(definition);
    return count_inputs(function, error);
}

bool function_set_up(struct function *function, const char *up, struct error *error)
{
    if (function->named_inputs != 2)
        return fail_input(error, "'%.200s' needs a function of x and u, such as swiglu, and %.200s is not one", up,
                          function->name);
    const bool tied = names_equal(up, "x");
    double value;
    if (!tied && !constant_value_of(up, &value, error))
        return fail_within(error, "give x or a number");
    function->up = copy_string(tied ? "x" : up);
    return true;
}

bool function_set_incoming(struct function *function, const char *incoming, struct error *error)
{
    double value;
    if (!constant_value_of(incoming, &value, error))
        return false;
    function->incoming = copy_string(incoming);
    return true;
}

void function_free(struct function *function)
{
    free(function->name);
    free(function->label);
    free(function->definition);
    free(function->up);
    free(function->incoming);
    user_parameters_free(&function->user_parameters);
    for (size_t i = 0; i < MAX_PARAMETERS; i++)
        free(function->parameters[i]);
    *function = (struct function){0};
}

static bool add_function(const char *text, struct function_list *list, struct error *error)
{
    APPEND(list->items, list->count, (struct function){0});
    return function_parse(text, &list->items[list->count - 1], error);
}

/* How many of the catalogue's first rows the name stands for; 0 if it is no group's. */
static size_t rows_in_group(const char *name)
{
    if (names_equal(name, "all"))
        return FUNCTIONS_IN_ALL;
    return names_equal(name, "every") ? catalog_size : 0;
}

bool function_list_parse(const char *text, struct function_list *list, struct error *error)
{
    *list = (struct function_list){0};
    struct words items = words_split(text, ',');
    bool ok = true;
    for (size_t i = 0; ok && i < items.count; i++) {
        const size_t rows = rows_in_group(items.items[i]);
        ok = rows > 0 || add_function(items.items[i], list, error);
        for (size_t k = 0; ok && k < rows; k++) {
            ok = add_function(catalog[k].name, list, error);
            if (ok && list->items[list->count - 1].named_inputs > 1)
                function_free(&list->items[--list->count]);
        }
    }
    words_free(&items);
    return ok;
}

bool function_list_select(const struct function_choice *choice, struct function_list *list, struct error *error)
{
    *list = (struct function_list){0};
    const char *const definition = choice->def || choice->fn ? choice->def : choice->impl;
    if (!choice->fn && (!definition || (!choice->def && is_identifier(definition))))
        return fail_input(error, "name a function with --fn (such as --fn sqrelu), or define one with --def");
    if (choice->fn && choice->def)
        return fail_input(
            error, "--fn and --def both name the function; keep one. A sweep takes your code's formula with --impl");
    if (definition)
        APPEND(list->items, list->count, defined_as(definition));
    else if (!function_list_parse(choice->fn, list, error))
        return fail_within(error, "--fn");
    for (size_t i = 0; i < list->count; i++) {
        struct function *const function = &list->items[i];
        if (!set_user_parameters(function, choice->param, error))
            return false;
        if (definition && !count_inputs(function, error))
            return fail_within(error, choice->def ? "--def" : "--impl");
        if (choice->up && !function_set_up(function, choice->up, error))
            return fail_within(error, "--up");
    }
    return true;
}

void function_list_free(struct function_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        function_free(&list->items[i]);
    free(list->items);
    *list = (struct function_list){0};
}

int function_input_count(const struct function *function)
{
    return function->up ? 1 : function->named_inputs;
}

size_t function_variant_count(const struct function *function)
{
    size_t count = 1;
    while (function->activation && count < MAX_VARIANTS && function->activation->variants[count].name)
        count++;
    return count;
}

struct variant function_variant(const struct function *function, size_t index)
{
    return function->activation ? function->activation->variants[index]
                                : (struct variant){"common", function->definition, NULL};
}
