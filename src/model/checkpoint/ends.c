/* The embeddings before the blocks, and the heads after them. */
#include "model/checkpoint/parts.h"

#include "base/memory.h"

#include <string.h>

static const char *in_model(struct finder *finder, const char *name)
{
    return finder_name(finder, "%s%s", finder->checkpoint->prefix, name);
}

static void find_tokens(struct finder *finder, const char *list, struct stored_embedding *embedding)
{
    struct words names = words_split(list, ' ');
    size_t found = 0;
    for (size_t i = 0; i < names.count; i++) {
        const char *const module = in_model(finder, names.items[i]);
        if (finder_weight(finder, module)) {
            embedding->tokens[found++] = finder_table(finder, module, finder->checkpoint->config.width);
            embedding->module = embedding->module ? embedding->module : module;
        }
    }
    if (!found)
        finder_table(finder, in_model(finder, names.items[0]), finder->checkpoint->config.width);
    words_free(&names);
}

/* Images reach the text's stream through a normalisation, so that stream is bounded though the tower is not. */
static void find_vision(struct finder *finder, struct stored_embedding *embedding)
{
    static const char projector_name[] = "multi_modal_projector.mm_input_projection_weight";
    const char *const projector = finder_outer_module(finder, projector_name);
    if (!projector) {
        finder_fail(finder, "tensor '%s' is missing, though config.json calls for it", projector_name);
        return;
    }
    const int outer = (int)(strlen(projector) - strlen(projector_name));
    embedding->image_projector =
        finder_layer(finder, projector, (struct layer_shape){finder->checkpoint->config.width, .transposed = true});
    embedding->image_norm =
        finder_norm(finder, finder_name(finder, "%.*smulti_modal_projector.mm_soft_emb_norm", outer, projector),
                    embedding->image_projector.weight.columns);
    finder->checkpoint->network.vision_tower = finder_name(finder, "%.*svision_tower", outer, projector);
    finder_claim_all(finder, finder->checkpoint->network.vision_tower);
}

void find_embedding(struct finder *finder, struct stack *stack)
{
    const struct embedding_type *const type = &stack->type->embedding;
    const size_t width = finder->checkpoint->config.width;
    struct stored_embedding *const embedding = &stack->embedding;
    for (size_t i = 0; i < COUNT_OF(type->convolutions) && type->convolutions[i]; i++) {
        embedding->module = in_model(finder, type->convolutions[i]);
        embedding->convolutions[i] =
            finder_layer(finder, embedding->module, (struct layer_shape){width, .biased = true, .convolution = true});
        if (i && embedding->convolutions[i].weight.columns % width)
            finder_fail(finder, "'%.200s' does not take the %zu channels of the convolution before it",
                        embedding->module, width);
    }
    if (type->tokens)
        find_tokens(finder, type->tokens, embedding);
    for (size_t i = 0; i < COUNT_OF(type->added) && type->added[i]; i++)
        embedding->added[i] = finder_table(finder, in_model(finder, type->added[i]), width);
    if (type->norm)
        embedding->norm = finder_norm(finder, in_model(finder, type->norm), width);
    if (finder->checkpoint->config.type->has_vision)
        find_vision(finder, embedding);
}

/* The head's name, had the file held its weight. */
static const char *name_beside_model(struct finder *finder, const char *names)
{
    static const char language_model[] = "language_model.";
    const bool nested = strncmp(finder->checkpoint->prefix, language_model, strlen(language_model)) == 0;
    return finder_name(finder, "%s%.*s", nested ? language_model : "", (int)strcspn(names, " "), names);
}

static void find_output(struct finder *finder, struct stored_head *head)
{
    const struct checkpoint *const checkpoint = finder->checkpoint;
    const struct model_config *const config = &checkpoint->config;
    const struct head_type *const type = head->type;
    const struct slice tokens = checkpoint->network.stacks[checkpoint->network.stack_count - 1].embedding.tokens[0];
    const size_t inputs = head->hidden.module ? head->hidden.weight.rows : config->width;
    const char *module = finder_outer_module(finder, type->output);
    if (module) {
        head->tied = type->of_tokens && config->tied;
        head->output = finder_layer(
            finder, module, (struct layer_shape){.inputs = inputs, .biased = finder_bias(finder, module) != NULL});
    } else if (type->of_tokens && tokens.tensor && (head->hidden.module || config_predicts_tokens(config))) {
        module = name_beside_model(finder, type->output);
        head->tied = head->borrowed = config->tied || config->type->t5_settings;
        if (head->tied)
            head->output = (struct stored_layer){.module = module, .weight = tokens};
        else if (config->architecture)
            finder_layer(finder, module, (struct layer_shape){.inputs = inputs});
        if (head->tied && finder_bias(finder, module))
            head->output.bias = slice_whole(
                finder_table(finder, finder_name(finder, "%s.bias", module), tokens.rows).tensor, tokens.rows, 1);
        if (head->tied && inputs != tokens.columns)
            finder_fail(finder, "'%.200s' does not have the embedding's width", head->hidden.module);
    }
    const char *const bias =
        head->output.module && type->output_bias ? finder_outer_module(finder, type->output_bias) : NULL;
    const struct tensor *const other = bias ? finder_table(finder, bias, head->output.weight.rows).tensor : NULL;
    if (other && !head->output.bias.tensor)
        head->output.bias = slice_whole(other, head->output.weight.rows, 1);
}

/* A classifier of whole sequences and one of tokens have the same name, and only the class tells them apart. */
static bool follows_pooler(const struct checkpoint *checkpoint, const struct stored_head *head)
{
    const char *const name = checkpoint->config.architecture;
    bool taken = false;
    for (size_t i = 0; !head->hidden.module && i < checkpoint->network.head_count; i++)
        taken |= checkpoint->network.heads[i].output.weight.tensor == head->output.weight.tensor;
    return taken && name && (strstr(name, "SequenceClassification") || strstr(name, "MultipleChoice"));
}

void find_heads(struct finder *finder)
{
    struct network *const network = &finder->checkpoint->network;
    const struct model_config *const config = &finder->checkpoint->config;
    for (const struct head_type *type = config->type->heads; type->hidden || type->output; type++) {
        struct stored_head head = {.type = type};
        const char *const hidden = type->hidden ? finder_outer_module(finder, type->hidden) : NULL;
        if (type->hidden && !hidden)
            continue;
        if (hidden)
            head.hidden = finder_layer(finder, hidden, (struct layer_shape){.inputs = config->width, .biased = true});
        if (hidden && type->norm)
            head.norm = finder_norm(
                finder, finder_name(finder, "%.*s%s", (int)(strlen(hidden) - strlen(type->hidden)), hidden, type->norm),
                head.hidden.weight.rows);
        /* An encoder that was saved without its decoder predicts no tokens. */
        const bool lacks_decoder =
            config->type->stacks[1].blocks && network->stacks[network->stack_count - 1].type == config->type->stacks;
        if (type->output && !(type->of_tokens && lacks_decoder))
            find_output(finder, &head);
        if ((head.hidden.module || head.output.module) && !follows_pooler(finder->checkpoint, &head))
            APPEND(network->heads, network->head_count, head);
    }
}
