#include "model/activation.h"

#include "base/names.h"

#include <string.h>

/* The catalogue knows these only at the values that their parameters start from. */
#define LEARNT_ACTIVATIONS "prelu xielu"

static bool own_activation(const struct model_config *config, struct function *function, struct error *error)
{
    const char *const name = config->activation;
    if (config->type->clamped_units)
        return function_define("min(x, 7)*sigmoid(1.702*min(x, 7))", function, error);
    if (name_in_list(name, LEARNT_ACTIVATIONS))
        return fail_input(
            error, "the model's activation '%s' has learnt parameters, which is not supported. " OTHER_WAYS, name);
    if (function_parse(name, function, error) && function_input_count(function) == 1)
        return true;
    return fail_input(error,
                      "the model's activation '%s' is not one that actprec knows; if it goes by another name in "
                      "`actprec list`, give that to --fn",
                      name);
}

static bool replace_activation(bool gated, const char *replacement, struct function *function, struct error *error)
{
    if (strchr(replacement, ',') || names_equal(replacement, "all"))
        return fail_input(error, "'%.200s' is several functions, and a model takes one", replacement);
    if (!function_parse(replacement, function, error))
        return false;
    if (function->gated && !gated)
        return fail_input(error, "'%.200s' is a gated unit, but the blocks of this model have no gate; try %s",
                          replacement, function->activation->name);
    function->gated = false; /* the block supplies the product */
    const struct formula formula = function_exact(function, ORDER_VALUE);
    const bool only_x = (formula.expr->nodes[formula.root].depends & ~(1U << INPUT_X)) == 0;
    expr_free(formula.expr);
    return only_x ||
           fail_input(error, "'%.200s' is no function of one input, nor such a function times u", replacement);
}

bool choose_activation(const struct model_config *config, bool gated, const char *replacement,
                       struct function *function, struct error *error)
{
    *function = (struct function){0};
    if (!replacement)
        return own_activation(config, function, error);
    return replace_activation(gated, replacement, function, error) || fail_within(error, "--fn");
}

int activation_degree(const struct model_config *config)
{
    if (config->type->clamped_units)
        return 0;
    return names_equal(config->activation, "relu2") ? 2 : name_in_list(config->activation, "relu leaky_relu linear");
}
