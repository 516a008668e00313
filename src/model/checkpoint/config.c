#include "model/checkpoint/config.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

#define QUANTISED "quantised weights are not supported; use the checkpoint that they were made from"

/* Settings of any model type that make its network something else. */
static const struct {
    const char *key, *reason;
} refusals[] = {
    {"quantization_config", QUANTISED},
    {"compression_config", QUANTISED},
    {"quantization", QUANTISED},
    {"per_layer_config", "blocks with settings of their own are not supported"},
    {"moe_latent_size", "experts behind a projection are not supported"},
    {"_remove_final_layer_norm", "a head that no normalisation feeds is not supported"},
    {"transformers_weights", "weights under another file name are not supported; rename the file and drop the key"},
};

/* Settings that are understood only at one value. */
static const struct {
    const char *key, *value;
} fixed_names[] = {{"position_embedding_type", "absolute"}, {"pooler_act", "tanh"}};

/* The names by which transformers takes any type's own keys too. */
static const struct {
    const char *own, *common;
} synonyms[] = {
    {"n_embd d_model dim", "hidden_size"},
    {"n_head num_heads n_heads encoder_attention_heads", "num_attention_heads"},
    {"n_layer num_layers n_layers encoder_layers", "num_hidden_layers"},
};

/* NULL for a key that the type lacks, that the file lacks, or that is null. */
static const json_t *setting(const json_t *json, const char *key)
{
    const json_t *const value = key ? json_object_get(json, key) : NULL;
    return json_is_null(value) ? NULL : value;
}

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

bool config_size(const struct model_config *config, const char *key, size_t *size, struct error *error)
{
    const json_t *value = setting(config->settings, key);
    for (size_t i = 0; key && i < COUNT_OF(synonyms); i++)
        if (name_in_list(key, synonyms[i].own) && setting(config->settings, synonyms[i].common))
            value = setting(config->settings, synonyms[i].common);
    if (!value)
        return true;
    if (json_integer_value(value) < 1 || json_integer_value(value) > MAX_WIDTH)
        return fail_input(error, "%s in config.json must be a whole number from 1 to %d", key, MAX_WIDTH);
    *size = (size_t)json_integer_value(value);
    return true;
}

bool config_flag(const struct model_config *config, struct config_switch which, bool *flag, struct error *error)
{
    const json_t *const value = which.key ? json_object_get(config->settings, which.key) : NULL;
    *flag = value ? json_is_true(value) : which.usual; /* to transformers too, null is false */
    return !value || json_is_boolean(value) || json_is_null(value) ||
           fail_input(error, "%s in config.json must be true or false", which.key);
}

/* Leaves the number as it was if there is no such setting. */
static bool read_number(const json_t *json, const char *key, double most, double *number, struct error *error)
{
    const json_t *const value = setting(json, key);
    if (!value)
        return true;
    *number = json_number_value(value);
    return (json_is_number(value) && *number >= 0 && *number <= most) ||
           fail_input(error, "%s must be a number from 0 to %g", key, most);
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
        error_set(error, STATUS_BAD_INPUT, "model_type '%s' is not supported. These are:%s. " OTHER_WAYS,
                  config->type_name, text_string(&known));
    text_free(&known);
    return config->type != NULL;
}

static bool check_understood(const struct model_config *config, struct error *error)
{
    const struct model_type *const type = config->type;
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        const json_t *const own = setting(config->json, refusals[i].key), *const value = own ? own
                                                                                             : setting(config->settings,
                                                                                                       refusals[i].key);
        if (value && !json_is_false(value))
            return fail_input(error, "it sets %s, and %s. " OTHER_WAYS, refusals[i].key, refusals[i].reason);
    }
    for (size_t i = 0; i < COUNT_OF(fixed_names); i++) {
        const char *const value = json_string_value(setting(config->settings, fixed_names[i].key));
        if (value && strcmp(value, fixed_names[i].value) != 0)
            return fail_input(error, "%s is '%.60s', and only '%s' is supported. " OTHER_WAYS, fixed_names[i].key,
                              value, fixed_names[i].value);
    }
    const json_t *const limit = setting(config->settings, "swiglu_limit");
    if (type->clamped_units && limit && json_number_value(limit) != CLAMPED_UNIT_LIMIT)
        return fail_input(error, "swiglu_limit is not %d, the only limit that is supported. " OTHER_WAYS,
                          CLAMPED_UNIT_LIMIT);
    bool value;
    return config_flag(config, type->required, &value, error) &&
           (value == type->required.usual || fail_input(error, "%s is %s, so %s; that is not supported. " OTHER_WAYS,
                                                        type->required.key, value ? "true" : "false", type->otherwise));
}

/* T5 names the gate and the activation in one word, and newer files then give each by itself. */
static bool read_t5_settings(struct model_config *config, struct error *error)
{
    char both[LONGEST_CONFIG_NAME + 1];
    memcpy(both, config->activation, sizeof both);
    if (!read_name(config->settings, "feed_forward_proj", both, error))
        return false;
    const char *const gate = name_after(both, "gated-");
    snprintf(config->activation, sizeof config->activation, "%s", gate ? gate : both);
    if (names_equal(both, "gated-gelu"))
        snprintf(config->activation, sizeof config->activation, "gelu_new");
    const bool scaled_unless_said = !json_is_false(json_object_get(config->settings, "tie_word_embeddings"));
    return config_flag(config, (struct config_switch){"is_gated_act", gate != NULL}, &config->gated, error) &&
           (!config->type->may_scale_head ||
            config_flag(config, (struct config_switch){"scale_decoder_outputs", scaled_unless_said},
                        &config->scaled_head, error));
}

/* Raises the factor to that of one set of rotary settings, by transformers' own rules. */
static bool read_rotation(struct model_config *config, const json_t *rope, struct error *error)
{
    char kind[LONGEST_CONFIG_NAME + 1] = "default";
    double given = 0, stretch = 0, mscale = 0, all_dimensions = 0, longest = MAX_WIDTH, original = 0;
    if (!read_name(rope, "type", kind, error) || !read_name(rope, "rope_type", kind, error))
        return false;
    if (name_in_list(kind, "default linear dynamic llama3 proportional"))
        return true;
    if (!name_in_list(kind, "yarn longrope su"))
        return fail_input(error, "rope_type '%s' is not supported. " OTHER_WAYS, kind);
    if (!read_number(rope, "attention_factor", 1e9, &given, error) ||
        !read_number(rope, "factor", 1e9, &stretch, error) || !read_number(rope, "mscale", 1e9, &mscale, error) ||
        !read_number(rope, "mscale_all_dim", 1e9, &all_dimensions, error) ||
        !read_number(config->settings, "max_position_embeddings", 1e18, &longest, error) ||
        !read_number(rope, "original_max_position_embeddings", 1e18, &original, error))
        return false;
    double at_top = original;
    if (!read_number(config->settings, "original_max_position_embeddings", 1e18, &at_top, error))
        return false;
    /* Of two original lengths the shorter gives the larger factor, and with none this is Phi-3's. */
    original = fmax(2, original > 0 ? fmin(original, at_top) : at_top > 0 ? at_top : fmin(longest, 4096));
    const double growth = log(fmax(1, stretch > 0 ? stretch : longest / original));
    double factor = sqrt(1 + growth / log(original));
    if (names_equal(kind, "yarn") && !setting(rope, "long_factor"))
        factor = mscale > 0 && all_dimensions > 0 ? (1 + 0.1 * mscale * growth) / (1 + 0.1 * all_dimensions * growth)
                                                  : 1 + 0.1 * growth;
    config->rotation_factor = fmax(config->rotation_factor, given > 0 ? given : factor);
    return true;
}

static bool read_rotations(struct model_config *config, struct error *error)
{
    static const char *const keys[] = {"rope_parameters", "rope_scaling"};
    /* gpt-oss is stretched 32 times unless it says otherwise. */
    const bool says = setting(config->settings, keys[0]) || setting(config->settings, keys[1]);
    config->rotation_factor = config->type->clamped_units && !says ? 1 + 0.1 * log(32) : 1;
    bool ok = true;
    for (size_t i = 0; config->type->rotation != ROTATION_NONE && i < COUNT_OF(keys); i++) {
        json_t *const rope = json_object_get(config->settings, keys[i]), *of_some_layers;
        const char *layers;
        ok = ok && read_rotation(config, rope, error);
        json_object_foreach(rope, layers, of_some_layers)
            ok = ok && read_rotation(config, of_some_layers, error);
    }
    return ok;
}

static bool read_factors(struct model_config *config, struct error *error)
{
    double divisor_squared = 1;
    bool normalised;
    config->routing_factor = 1;
    config->experts_at_once = 8;
    if (!read_number(config->settings, "query_pre_attn_scalar", 1e18, &divisor_squared, error) ||
        !read_number(config->settings, "routed_scaling_factor", 1e9, &config->routing_factor, error) ||
        !config_size(config, "num_experts_per_tok", &config->experts_at_once, error) ||
        !config_flag(config, (struct config_switch){"norm_topk_prob", true}, &normalised, error))
        return false;
    config->score_factor = fmax(1, 1 / sqrt(divisor_squared));
    /* Only this type weighs its experts by sigmoids, and only it reads the scaling factor. */
    if (!names_equal(config->type_name, "nemotron_h"))
        config->routing_factor = 1;
    else if (!normalised)
        config->routing_factor *= (double)config->experts_at_once;
    return read_rotations(config, error);
}

static bool read_settings(struct model_config *config, struct error *error)
{
    const struct model_type *const type = config->type;
    const struct config_switch affine = {type->norm.bare.key, !type->norm.bare.usual};
    const json_t *const tied_at_top = json_object_get(config->json, "tie_word_embeddings");
    snprintf(config->activation, sizeof config->activation, "%s", type->usual_activation);
    config->epsilon = type->norm.usual_epsilon;
    config->tied = tied_at_top ? json_is_true(tied_at_top) : type->usually_tied;
    bool has_weights;
    if (!config_flag(config, affine, &has_weights, error))
        return false;
    config->bare_norms = !has_weights;
    return (!type->t5_settings || read_t5_settings(config, error)) &&
           read_name(config->settings, type->activation_key, config->activation, error) &&
           config_size(config, type->width_key, &config->width, error) &&
           read_number(config->settings, type->norm.epsilon_key, 1, &config->epsilon, error) &&
           config_flag(config, (struct config_switch){type->head_norms.key, true}, &config->head_norms, error) &&
           config_flag(config, type->parallel, &config->parallel, error) &&
           config_flag(config, type->scaled_embedding, &config->scaled_embedding, error) && read_factors(config, error);
}

bool model_config_parse(json_t *json, struct model_config *config, struct error *error)
{
    *config =
        (struct model_config){.json = json,
                              .settings = json,
                              .architecture = json_string_value(json_array_get(setting(json, "architectures"), 0)),
                              .custom_code = setting(json, "auto_map") != NULL};
    if (!setting(json, "model_type"))
        return fail_input(error, "it has no model_type, so it does not describe a transformers model");
    if (!read_name(json, "model_type", config->type_name, error) || !find_type(config, error))
        return false;
    if (config->type->has_vision && !json_is_object(config->settings = json_object_get(json, "text_config")))
        return fail_input(error, "it has no text_config");
    return check_understood(config, error) && read_settings(config, error);
}

size_t config_listed_layers(const struct model_config *config)
{
    if (!names_equal(config->type_name, "nemotron_h"))
        return 0;
    const size_t listed = json_array_size(setting(config->settings, "layers_block_type"));
    return listed ? listed : json_string_length(setting(config->settings, "hybrid_override_pattern"));
}

static char listed_letter(const struct model_config *config, size_t block)
{
    static const struct {
        const char *names;
        char letter;
    } kinds[] = {{"mamba linear_attention", 'M'}, {"moe", 'E'}, {"attention full_attention", '*'}, {"mlp", '-'}};
    const json_t *const list = setting(config->settings, "layers_block_type");
    if (block >= config_listed_layers(config))
        return 0;
    if (!json_array_size(list))
        return json_string_value(setting(config->settings, "hybrid_override_pattern"))[block];
    const char *const name = json_string_value(json_array_get(list, block));
    for (size_t i = 0; name && i < COUNT_OF(kinds); i++)
        if (name_in_list(name, kinds[i].names))
            return kinds[i].letter;
    return 0;
}

static bool has_experts(const struct model_config *config, size_t block)
{
    const json_t *const dense = setting(config->settings, "mlp_only_layers");
    const json_t *const count = setting(config->settings, "num_experts");
    const json_int_t step = json_integer_value(setting(config->settings, "decoder_sparse_step"));
    for (size_t i = 0; i < json_array_size(dense); i++)
        if (json_integer_value(json_array_get(dense, i)) == (json_int_t)block)
            return false;
    return (!count || json_integer_value(count) > 0) && (step < 1 || ((json_int_t)block + 1) % step == 0);
}

char config_layer_letter(const struct model_config *config, size_t block)
{
    if (names_equal(config->type_name, "nemotron_h"))
        return listed_letter(config, block);
    if (names_equal(config->type_name, "qwen3_moe"))
        return has_experts(config, block) ? 'E' : '-';
    if (config->type->t5_settings)
        return config->gated ? 'G' : '-';
    return json_is_true(setting(config->settings, "add_cross_attention")) ? 'X' : '-';
}

bool config_has_head(const struct model_config *config)
{
    const char *const name = config->architecture;
    return !name || strstr(name, "For") || strstr(name, "Head");
}

bool config_predicts_tokens(const struct model_config *config)
{
    static const char *const parts[] = {"LM", "ConditionalGeneration", "PreTraining", "DoubleHeads"};
    bool found = !config->architecture;
    for (size_t i = 0; !found && i < COUNT_OF(parts); i++)
        found = strstr(config->architecture, parts[i]) != NULL;
    return found;
}
