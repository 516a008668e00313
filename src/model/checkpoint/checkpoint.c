#include "model/checkpoint/checkpoint.h"

#include "base/memory.h"
#include "base/number.h"

#include <ctype.h>
#include <stdlib.h>

/* Older files of BERT call a normalisation's weight and bias so. */
#define WEIGHT_NAMES ((const char *const[]){"weight", "gamma"})
#define BIAS_NAMES ((const char *const[]){"bias", "beta"})

static bool starts_with(const char *text, const char *start)
{
    return text && strncmp(text, start, strlen(start)) == 0;
}

/* What follows "MODULE." in a tensor's name; NULL if the tensor is not in that module. */
static const char *name_within(const char *name, const char *module)
{
    return module && starts_with(name, module) && name[strlen(module)] == '.' ? name + strlen(module) + 1 : NULL;
}

static const struct tensor *find_tensor(const struct tensor_file *file, const char *module, const char *const names[2])
{
    for (size_t i = 0; i < file->count; i++) {
        const char *const name = name_within(file->tensors[i].name, module);
        if (name && (strcmp(name, names[0]) == 0 || strcmp(name, names[1]) == 0))
            return &file->tensors[i];
    }
    return NULL;
}

static bool fail_quantised(const char *name, struct error *error)
{
    return fail_input(error,
                      "tensor '%.200s' is quantised, or holds no floats; only 16, 32 and 64-bit floats are "
                      "supported, so use the checkpoint from before it was quantised",
                      name);
}

/* A vector has no `columns`. */
static bool check_tensor(const struct tensor *tensor, size_t rows, size_t columns, struct error *error)
{
    if (tensor_is_quantised(tensor))
        return fail_quantised(tensor->name, error);
    if (tensor->rank == (columns ? 2 : 1) && tensor->shape[0] == rows && (!columns || tensor->shape[1] == columns))
        return true;
    struct text got = {0}, wanted = {0};
    for (size_t axis = 0; axis < tensor->rank; axis++)
        text_printf(&got, "%s%llu", axis ? ", " : "", (unsigned long long)tensor->shape[axis]);
    text_printf(&wanted, "%zu", rows);
    if (columns)
        text_printf(&wanted, ", %zu", columns);
    error_set(error, STATUS_BAD_INPUT, "tensor '%.200s' has the shape [%.200s], but config.json calls for [%s]",
              tensor->name, text_string(&got), text_string(&wanted));
    text_free(&got);
    text_free(&wanted);
    return false;
}

/* Where config.json gives no size, the first block's last matrix does. */
static bool settle_sizes(struct model_config *config, const struct tensor *out, struct error *error)
{
    const bool transposed = config->type->modules.transposed;
    if (out->rank != 2 || out->shape[0] > MAX_WIDTH || out->shape[1] > MAX_WIDTH)
        return fail_input(error, "tensor '%.200s' must be a matrix of at most %d rows and columns", out->name,
                          MAX_WIDTH);
    config->width = config->width ? config->width : out->shape[transposed];
    config->units = config->units ? config->units : out->shape[!transposed];
    return true;
}

static bool needs_weight(const struct model_config *config, enum layer which)
{
    return (which != LAYER_NORM || config->affine) && (which != LAYER_UP || config->gated);
}

static bool needs_bias(const struct model_config *config, enum layer which)
{
    return needs_weight(config, which) && (which == LAYER_NORM ? config->type->centred : config->biases);
}

static bool check_present(const struct model_config *config, enum layer which, const struct stored_layer *layer,
                          struct error *error)
{
    const bool lacks_weight = needs_weight(config, which) && !layer->weight;
    if (lacks_weight || (needs_bias(config, which) && !layer->bias))
        return fail_input(error, "tensor '%.200s.%s' is missing, though config.json calls for it", layer->module,
                          lacks_weight ? "weight" : "bias");
    return true;
}

static bool check_shapes(const struct model_config *config, enum layer which, const struct stored_layer *layer,
                         struct error *error)
{
    const struct block_names *const names = &config->type->modules;
    const size_t units = config->units * (names->fused ? 2 : 1);
    const size_t outputs[LAYER_COUNT] = {config->width, units, units, config->width};
    const size_t inputs[LAYER_COUNT] = {0, config->width, config->width, config->units};
    const bool swapped = names->transposed && which != LAYER_NORM;
    return (!layer->weight || check_tensor(layer->weight, swapped ? inputs[which] : outputs[which],
                                           swapped ? outputs[which] : inputs[which], error)) &&
           (!layer->bias || check_tensor(layer->bias, outputs[which], 0, error));
}

/* Where the matrices have no module to themselves, the block's own also holds attention. */
static bool is_in_block(const struct model_config *config, const struct stored_block *block, const char *name)
{
    const char *const rest = name_within(name, block->module);
    bool inside = rest && (config->type->modules.holder || strstr(rest, "act"));
    for (size_t i = 0; i < LAYER_COUNT; i++)
        inside = inside || name_within(name, block->layers[i].module);
    return inside;
}

static bool check_nothing_skipped(const struct checkpoint *checkpoint, const struct stored_block *block,
                                  struct error *error)
{
    const struct words *const skipped = &checkpoint->file.skipped;
    for (size_t i = 0; i < skipped->count; i++)
        if (is_in_block(&checkpoint->config, block, skipped->items[i]))
            return fail_quantised(skipped->items[i], error);
    return true;
}

/* A tensor in the block that its formula leaves out may be an adapter, a scale, an expert or a learnt activation. */
static bool check_nothing_else(const struct checkpoint *checkpoint, const struct stored_block *block,
                               struct error *error)
{
    for (size_t i = 0; i < checkpoint->file.count; i++) {
        const struct tensor *const tensor = &checkpoint->file.tensors[i];
        bool used = false;
        for (const struct stored_layer *layer = block->layers; layer < block->layers + LAYER_COUNT; layer++)
            used = used || tensor == layer->weight || tensor == layer->bias;
        if (!used && is_in_block(&checkpoint->config, block, tensor->name))
            return fail_input(error,
                              "tensor '%.200s' is no part of the %s block that config.json describes. Adapters, "
                              "experts, quantisation scales and learnt activations are not supported",
                              tensor->name, checkpoint->config.type_name);
    }
    return true;
}

static struct stored_block name_block(const struct model_config *config, const char *start, size_t number,
                                      const char *inner)
{
    const struct block_names *const names = &config->type->modules;
    const char *const modules[LAYER_COUNT] = {names->norm,
                                              names->ungated_pre && !config->gated ? names->ungated_pre : names->pre,
                                              config->gated ? names->up : NULL, names->out};
    struct stored_block block = {.module = string_printf("%s%zu%s%s%s", start, number, inner, names->holder ? "." : "",
                                                         names->holder ? names->holder : "")};
    for (size_t i = 0; i < LAYER_COUNT; i++)
        block.layers[i].module = modules[i] ? string_printf("%s%zu%s.%s", start, number, inner, modules[i]) : NULL;
    return block;
}

static bool fill_block(struct checkpoint *checkpoint, struct stored_block *block, struct error *error)
{
    struct model_config *const config = &checkpoint->config;
    for (enum layer i = 0; i < LAYER_COUNT; i++) {
        struct stored_layer *const layer = &block->layers[i];
        layer->weight = needs_weight(config, i) ? find_tensor(&checkpoint->file, layer->module, WEIGHT_NAMES) : NULL;
        layer->bias = needs_bias(config, i) ? find_tensor(&checkpoint->file, layer->module, BIAS_NAMES) : NULL;
    }
    /* A strange tensor may explain a missing one, so it is named first. */
    if (!check_nothing_skipped(checkpoint, block, error) || !check_nothing_else(checkpoint, block, error))
        return false;
    for (enum layer i = 0; i < LAYER_COUNT; i++)
        if (!check_present(config, i, &block->layers[i], error))
            return false;
    if (!settle_sizes(config, block->layers[LAYER_OUT].weight, error))
        return false;
    for (enum layer i = 0; i < LAYER_COUNT; i++)
        if (!check_shapes(config, i, &block->layers[i], error))
            return false;
    block->layers[LAYER_UP].first_row = config->type->modules.fused ? config->units : 0;
    return true;
}

/* One more than the highest block number that follows `start` in a tensor's name. */
static size_t blocks_stored(const struct tensor_file *file, const char *start)
{
    size_t count = 0;
    for (size_t i = 0; i < file->count; i++) {
        const char *const name = file->tensors[i].name;
        if (starts_with(name, start) && isdigit((unsigned char)name[strlen(start)]))
            count = size_max(count, size_min(strtoul(name + strlen(start), NULL, 10), MAX_WIDTH) + 1);
    }
    return count;
}

static bool find_stack(struct checkpoint *checkpoint, const char *prefix, size_t index, struct error *error)
{
    const struct stack *const stack = &checkpoint->config.type->stacks[index];
    char *const start = string_printf("%s%s", prefix, stack->start);
    const size_t stored = blocks_stored(&checkpoint->file, start), declared = checkpoint->config.blocks[index];
    bool ok = !declared || stored <= declared ||
              fail_input(error, "it holds '%.200s%zu', but %s in config.json is %zu", start, stored - 1,
                         stack->count_key, declared);
    /* An encoder may be saved without its decoder. */
    const size_t count = stored ? size_max(stored, declared) : 0;
    for (size_t number = 0; ok && number < count; number++) {
        APPEND(checkpoint->blocks, checkpoint->block_count,
               name_block(&checkpoint->config, start, number, stack->inner));
        ok = fill_block(checkpoint, &checkpoint->blocks[checkpoint->block_count - 1], error);
    }
    free(start);
    return ok;
}

/* Whether the name holds `module` after a prefix such as "model.", and that prefix's length. */
static bool has_module(const char *name, const char *module, size_t *prefix_length)
{
    for (const char *part = name; part; part = strchr(part, '.')) {
        part += *part == '.';
        *prefix_length = (size_t)(part - name);
        if (starts_with(part, module))
            return true;
    }
    return false;
}

static bool has_control_character(const char *text)
{
    while (*text && !iscntrl((unsigned char)*text))
        text++;
    return *text != '\0';
}

/* Leaves `prefix` NULL if the file has no first block under this row's names. */
static bool find_prefix(const struct tensor_file *file, const struct model_type *type, char **prefix,
                        struct error *error)
{
    char *const first = string_printf("%s0%s.", type->stacks[0].start, type->stacks[0].inner);
    char *const modules[] = {string_printf("%s%s.", first, type->modules.norm),
                             string_printf("%s%s.", first, type->modules.out)};
    bool ok = true;
    for (size_t i = 0, length; ok && i < file->count; i++) {
        const char *const name = file->tensors[i].name;
        if (!name || (!has_module(name, modules[0], &length) && !has_module(name, modules[1], &length)))
            continue;
        if (!*prefix)
            *prefix = copy_bytes(name, length);
        if (has_control_character(name))
            ok = fail_input(error, "the name of a tensor of the first block holds a control character");
        else if (strlen(*prefix) != length || !starts_with(name, *prefix))
            ok = fail_input(error, "it holds two models, under '%.200s' and '%.*s'; save one by itself", *prefix,
                            (int)size_min(length, 200), name);
    }
    free(modules[0]);
    free(modules[1]);
    free(first);
    return ok;
}

bool checkpoint_find_blocks(struct checkpoint *checkpoint, struct error *error)
{
    const struct model_type *const first = checkpoint->config.type, *const end = model_types + model_type_count;
    char *prefix = NULL;
    bool ok = true;
    for (const struct model_type *type = first; ok && !prefix && type < end && strcmp(type->names, first->names) == 0;
         type++) {
        checkpoint->config.type = type;
        ok = find_prefix(&checkpoint->file, type, &prefix, error);
    }
    ok = ok && (prefix || fail_input(error, "tensor '%s0%s.%s.weight' is missing, which every %s model has",
                                     first->stacks[0].start, first->stacks[0].inner, first->modules.out,
                                     checkpoint->config.type_name));
    for (size_t i = 0; ok && i < MAX_STACKS && checkpoint->config.type->stacks[i].start; i++)
        ok = find_stack(checkpoint, prefix, i, error);
    free(prefix);
    return ok;
}

static bool read_config(const char *path, struct model_config *config, struct error *error)
{
    json_t *const json = json_read_file(path, error);
    const bool ok = json && (model_config_parse(json, config, error) || fail_within(error, "%.500s", path));
    json_decref(json);
    return ok;
}

bool checkpoint_open(const char *path, struct checkpoint *checkpoint, struct error *error)
{
    *checkpoint = (struct checkpoint){0};
    const struct model_location *const location = &checkpoint->location;
    return model_locate(path, &checkpoint->location, error) &&
           read_config(location->config, &checkpoint->config, error) &&
           tensor_file_open(location->weights, (struct tensor_choice){0}, &checkpoint->file, error) &&
           (checkpoint_find_blocks(checkpoint, error) || fail_within(error, "%.500s", location->weights));
}

void checkpoint_close(struct checkpoint *checkpoint)
{
    for (size_t i = 0; i < checkpoint->block_count; i++) {
        free(checkpoint->blocks[i].module);
        for (size_t layer = 0; layer < LAYER_COUNT; layer++)
            free(checkpoint->blocks[i].layers[layer].module);
    }
    free(checkpoint->blocks);
    tensor_file_close(&checkpoint->file);
    model_location_free(&checkpoint->location);
    *checkpoint = (struct checkpoint){0};
}
