#include "model/checkpoint/checkpoint.h"

#include "arrays/store.h"
#include "base/memory.h"
#include "model/checkpoint/parts.h"
#include "model/checkpoint/python_json.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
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

static bool check_names(const struct tensor_file *file, struct error *error)
{
    for (size_t i = 0; i < file->count; i++)
        if (!file->tensors[i].name || has_control_character(file->tensors[i].name))
            return fail_input(error, "a tensor has no name, or one that holds a control character");
    return true;
}

/* Leaves the prefix NULL if the file has no first block under the names of the type's row. */
static void find_prefix(struct finder *finder)
{
    struct checkpoint *const checkpoint = finder->checkpoint;
    const struct stack_type *const stacks = checkpoint->config.type->stacks;
    for (size_t s = 0; s < MAX_STACKS && stacks[s].blocks && !checkpoint->prefix; s++) {
        const char *const first = finder_name(finder, "%s0.", stacks[s].blocks);
        for (size_t i = 0, length; i < checkpoint->file.count; i++) {
            const char *const name = checkpoint->file.tensors[i].name;
            if (!has_module(name, first, &length) || strstr(name, "vision_tower.") || starts_with(name, "mtp."))
                continue;
            if (!checkpoint->prefix)
                checkpoint->prefix = finder_name(finder, "%.*s", (int)length, name);
            if (strlen(checkpoint->prefix) != length || !starts_with(name, checkpoint->prefix))
                finder_fail(finder, "it holds two models, under '%.200s' and '%.*s'; save one by itself",
                            checkpoint->prefix, (int)size_min(length, 200), name);
        }
    }
}

/* Where config.json gives no width, an embedding's last axis does. */
static size_t width_of_embedding(struct finder *finder, const struct embedding_type *type)
{
    const char *const module = finder_outer_module(finder, type->tokens ? type->tokens : type->added[0]);
    return module ? size_min(tensor_row_length(finder_weight(finder, module)), MAX_WIDTH) : 1;
}

/* Each sublayer was found with the normalisation that follows it, and takes the one that comes before. */
static void shift_norms(struct stack *stack)
{
    stack->final_norm = stack->embedding.norm;
    for (size_t i = 0; i < stack->sublayer_count; i++) {
        const struct stored_norm after = stack->sublayers[i].norm;
        stack->sublayers[i].norm = stack->final_norm;
        stack->final_norm = after;
    }
}

static void find_stack(struct finder *finder, const struct stack_type *type)
{
    struct checkpoint *const checkpoint = finder->checkpoint;
    struct network *const network = &checkpoint->network;
    const char *const start = finder_name(finder, "%s%s", checkpoint->prefix, type->blocks);
    const size_t stored = finder_count_numbered(finder, start), listed = config_listed_layers(&checkpoint->config);
    const size_t declared = listed ? listed : finder_size(finder, type->count_key, stored);
    if (!stored) /* an encoder may be saved without its decoder */
        return;
    if (stored > declared)
        finder_fail(finder, "it holds '%.200s%zu', but %s in config.json is %zu", start, stored - 1, type->count_key,
                    declared);
    struct stack *const stack = &network->stacks[network->stack_count++];
    stack->type = type;
    if (!checkpoint->config.width)
        checkpoint->config.width = width_of_embedding(finder, &type->embedding);
    find_embedding(finder, stack);
    /* A block beyond the number of tensors is missing, and one such is enough to say so. */
    for (size_t number = 0; number < size_min(size_min(declared, stored + 1), checkpoint->file.count + 1); number++)
        find_block(finder, stack, number, network->block_count++);
    if (type->normalises_after)
        shift_norms(stack);
    else
        stack->final_norm = finder_norm(finder, finder_name(finder, "%s%s", checkpoint->prefix, type->final_norm),
                                        checkpoint->config.width);
}

bool checkpoint_find_network(struct checkpoint *checkpoint, struct error *error)
{
    if (!check_names(&checkpoint->file, error))
        return false;
    struct finder finder = finder_new(checkpoint, error);
    const struct model_type *const first = checkpoint->config.type, *const end = model_types + model_type_count;
    for (const struct model_type *type = first;
         !checkpoint->prefix && type < end && strcmp(type->names, first->names) == 0; type++) {
        checkpoint->config.type = type;
        find_prefix(&finder);
    }
    if (!checkpoint->prefix)
        finder_fail(&finder, "the tensors of '%s0' are missing, which every %s model has", first->stacks[0].blocks,
                    checkpoint->config.type_name);
    if (finder.failed) {
        free(finder.sorted);
        return false;
    }
    for (size_t i = 0; i < MAX_STACKS && checkpoint->config.type->stacks[i].blocks; i++)
        find_stack(&finder, &checkpoint->config.type->stacks[i]);
    find_heads(&finder);
    return finder_finish(&finder);
}

static bool read_config(struct checkpoint *checkpoint, struct error *error)
{
    struct store text = {0};
    if (store_open(&text, checkpoint->location.config, error))
        checkpoint->json = python_json_parse((const char *)text.bytes.start, text.bytes.size, error);
    store_free(&text);
    return (checkpoint->json && model_config_parse(checkpoint->json, &checkpoint->config, error)) ||
           fail_within(error, "%.500s", checkpoint->location.config);
}

bool checkpoint_open(const char *path, struct checkpoint *checkpoint, struct error *error)
{
    *checkpoint = (struct checkpoint){0};
    const struct model_location *const location = &checkpoint->location;
    return model_locate(path, &checkpoint->location, error) && read_config(checkpoint, error) &&
           tensor_file_open(location->weights, (struct tensor_choice){0}, &checkpoint->file, error) &&
           (checkpoint_find_network(checkpoint, error) || fail_within(error, "%.500s", location->weights));
}

void checkpoint_close(struct checkpoint *checkpoint)
{
    for (const struct stack *stack = checkpoint->network.stacks; stack < checkpoint->network.stacks + MAX_STACKS;
         stack++) {
        for (size_t i = 0; i < stack->sublayer_count; i++)
            free(stack->sublayers[i].experts);
        free(stack->sublayers);
    }
    free(checkpoint->network.heads);
    free(checkpoint->loaded);
    words_free(&checkpoint->names);
    json_decref(checkpoint->json);
    tensor_file_close(&checkpoint->file);
    model_location_free(&checkpoint->location);
    *checkpoint = (struct checkpoint){0};
}

/* Whether the name is that of a part, which may be absent, or of a module around it. */
static bool is_named(const char *part, const char *name)
{
    return part && starts_with(part, name) && strchr(".", part[strlen(name)]);
}

static bool is_in_head(const struct checkpoint *checkpoint, const char *module)
{
    for (size_t i = 0; i < checkpoint->network.head_count; i++) {
        const struct stored_head *const head = &checkpoint->network.heads[i];
        const bool is_pooler = head->type->hidden && starts_with(head->type->hidden, "pooler.");
        if (is_named(head->output.module, module) || is_named(head->norm.module, module) ||
            (is_named(head->hidden.module, module) && !is_pooler))
            return true;
    }
    return false;
}

char *checkpoint_loaded_name(const struct checkpoint *checkpoint, const char *module)
{
    const struct model_config *const config = &checkpoint->config;
    const char *const outer = config->type->loaded_prefix;
    char *name;
    if (is_in_head(checkpoint, module))
        name = copy_string(starts_with(module, "language_model.") ? strchr(module, '.') + 1 : module);
    else if (!outer || !config->architecture)
        name = copy_string(module);
    else if (!starts_with(module, checkpoint->prefix))
        name = string_printf("%s%s", config_has_head(config) && !starts_with(module, outer) ? outer : "", module);
    else
        name = string_printf("%s%s%s", config_has_head(config) ? outer : "",
                             config->type->has_vision ? "language_model." : "", module + strlen(checkpoint->prefix));
    for (size_t i = 0; i < MAX_RENAMINGS && config->type->renamings[i][0]; i++) {
        const char *const *const renaming = config->type->renamings[i], *const at = strstr(name, renaming[0]);
        char *const renamed =
            at ? string_printf("%.*s%s%s", (int)(at - name), name, renaming[1], at + strlen(renaming[0]))
               : copy_string(name);
        free(name);
        name = renamed;
    }
    /* All of a block's experts become one module. */
    char *const experts = strstr(name, ".experts.");
    if (experts)
        experts[strlen(".experts")] = '\0';
    return name;
}
