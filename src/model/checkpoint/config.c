#include "model/checkpoint/config.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/text.h"

#include <string.h>

#define EXPERTS "a mixture of experts is not supported"

/* Settings of any model type that make its blocks something else. */
static const struct {
    const char *key, *reason;
} refusals[] = {
    {"quantization_config", "quantised weights are not supported; use the checkpoint that they were made from"},
    {"compression_config", "compressed weights are not supported; use the checkpoint that they were made from"},
    {"quantization", "quantised weights are not supported; use the checkpoint that they were made from"},
    {"num_experts", EXPERTS},
    {"num_local_experts", EXPERTS},
    {"n_routed_experts", EXPERTS},
    {"per_layer_config", "blocks with settings of their own are not supported"},
    {"transformers_weights", "weights under another file name are not supported; rename the file and drop the key"},
};

/* NULL for a key that the type lacks, that the file lacks, or that is null. */
static const json_t *setting(const json_t *json, const char *key)
{
    const json_t *const value = key ? json_object_get(json, key) : NULL;
    return json_is_null(value) ? NULL : value;
}

/* Each of these four leaves the result as it was if there is no such setting. */

static bool read_name(const json_t *json, const char *key, char name[LONGEST_CONFIG_NAME + 1], struct error *error)
{
    const json_t *const value = setting(json, key);
    if (!value)
        return true;
    const char *const text = json_string_value(value);
    const size_t length = json_string_length(value);
    if (length == 0 || length > LONGEST_CONFIG_NAME ||
        strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.") != length)
        return fail_input(error, "%s must be a plain name in quotes", key);
    memcpy(name, text, length + 1);
    return true;
}

static bool read_size(const json_t *json, const char *key, size_t *size, struct error *error)
{
    const json_t *const value = setting(json, key);
    if (!value)
        return true;
    if (json_integer_value(value) < 1 || json_integer_value(value) > MAX_WIDTH)
        return fail_input(error, "%s must be a whole number from 1 to %d", key, MAX_WIDTH);
    *size = (size_t)json_integer_value(value);
    return true;
}

static bool read_flag(const json_t *json, const char *key, bool *flag, struct error *error)
{
    const json_t *const value = key ? json_object_get(json, key) : NULL;
    if (value && !json_is_boolean(value) && !json_is_null(value))
        return fail_input(error, "%s must be true or false", key);
    if (value)
        *flag = json_is_true(value); /* to transformers too, null is false */
    return true;
}

static bool read_epsilon(const json_t *json, const char *key, double *epsilon, struct error *error)
{
    const json_t *const value = setting(json, key);
    if (!value)
        return true;
    *epsilon = json_number_value(value);
    return (json_is_number(value) && *epsilon >= 0 && *epsilon <= 1) ||
           fail_input(error, "%s must be a number from 0 to 1", key);
}

static bool find_type(struct model_config *config, struct error *error)
{
    struct text known = {0};
    for (size_t i = 0; i < model_type_count && !config->type; i++) {
        if (name_in_list(config->type_name, model_types[i].names))
            config->type = &model_types[i];
        if (i == 0 || strcmp(model_types[i].names, model_types[i - 1].names) != 0)
            text_printf(&known, " %s", model_types[i].names);
    }
    if (!config->type)
        error_set(error, STATUS_BAD_INPUT, "model_type '%s' is not supported. These are:%s", config->type_name,
                  text_string(&known));
    text_free(&known);
    return config->type != NULL;
}

static bool check_understood(const json_t *json, const struct model_type *type, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        if (setting(json, refusals[i].key))
            return fail_input(error, "it sets %s, and %s", refusals[i].key, refusals[i].reason);
    bool value = type->required.usual;
    return read_flag(json, type->required.key, &value, error) &&
           (value == type->required.usual || fail_input(error, "%s is %s, so %s; that is not supported",
                                                        type->required.key, value ? "true" : "false", type->otherwise));
}

/* T5 names the gate and the activation in one word, and newer files then give each by itself. */
static bool read_gating(const json_t *json, struct model_config *config, struct error *error)
{
    char both[LONGEST_CONFIG_NAME + 1];
    memcpy(both, config->activation, sizeof both);
    if (!read_name(json, config->type->keys.gating, both, error))
        return false;
    const char *const gate = name_after(both, "gated-");
    config->gated = gate != NULL;
    snprintf(config->activation, sizeof config->activation, "%s", gate ? gate : both);
    if (names_equal(both, "gated-gelu"))
        snprintf(config->activation, sizeof config->activation, "gelu_new");
    return read_flag(json, "is_gated_act", &config->gated, error);
}

static bool read_block_settings(const json_t *json, struct model_config *config, struct error *error)
{
    const struct model_type *const type = config->type;
    snprintf(config->activation, sizeof config->activation, "%s", type->usual_activation);
    config->epsilon = type->usual_epsilon;
    config->gated = type->modules.up != NULL;
    config->biases = type->biases.usual;
    config->affine = true;
    for (size_t i = 0; i < MAX_STACKS; i++)
        if (!read_size(json, type->stacks[i].count_key, &config->blocks[i], error))
            return false;
    return (!type->keys.gating || read_gating(json, config, error)) &&
           read_name(json, type->keys.activation, config->activation, error) &&
           read_size(json, type->keys.width, &config->width, error) &&
           read_size(json, type->keys.units, &config->units, error) &&
           read_epsilon(json, type->keys.epsilon, &config->epsilon, error) &&
           read_flag(json, type->biases.key, &config->biases, error) &&
           read_flag(json, type->affine_key, &config->affine, error);
}

bool model_config_parse(const json_t *json, struct model_config *config, struct error *error)
{
    *config = (struct model_config){.custom_code = setting(json, "auto_map") != NULL};
    if (!setting(json, "model_type"))
        return fail_input(error, "it has no model_type, so it does not describe a transformers model");
    return read_name(json, "model_type", config->type_name, error) && find_type(config, error) &&
           check_understood(json, config->type, error) && read_block_settings(json, config, error);
}
