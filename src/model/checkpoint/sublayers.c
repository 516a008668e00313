#include "model/checkpoint/parts.h"

#include "base/memory.h"

#include <string.h>

static const char *within(struct finder *finder, const struct sublayer *sublayer, const char *name)
{
    return finder_name(finder, "%s.%s", sublayer->module, name);
}

static const char *expert_module(struct finder *finder, const char *holder, const char *name, size_t expert)
{
    const char *const number = strchr(name, '#');
    return number ? finder_name(finder, "%s.%.*s%zu%s", holder, (int)(number - name), name, expert, number + 1)
                  : finder_name(finder, "%s.%s", holder, name);
}

/* Takes `rows` of a layer's outputs: `run` of them from `first` on, in each period. */
static struct stored_layer part_of(struct stored_layer layer, size_t rows, size_t period, size_t first, size_t run)
{
    struct slice *const slices[] = {&layer.weight, &layer.bias};
    for (size_t i = 0; i < COUNT_OF(slices); i++) {
        slices[i]->rows = rows;
        slices[i]->period = period;
        slices[i]->first = first;
        slices[i]->run = run;
    }
    return layer;
}

static struct layer_shape shape_of(struct finder *finder, const struct sublayer_type *type, struct config_switch biases,
                                   size_t outputs, size_t inputs)
{
    return (struct layer_shape){outputs, inputs, .transposed = type->transposed, .biased = finder_flag(finder, biases)};
}

/* The size of a head follows from the last matrix, and the number of heads for k and v from their own. */
static void count_heads(struct finder *finder, const struct stack *stack, struct stored_attention *attention)
{
    const size_t inner = attention->out.weight.columns,
                 given_size = finder_size(finder, "head_dim", finder_size(finder, "d_kv", 0));
    const size_t usual = given_size ? size_max(inner / given_size, 1) : finder->checkpoint->config.type->usual_heads;
    attention->heads = finder_size(finder, stack->type->heads_key, usual);
    attention->head_size = size_max(inner / attention->heads, 1);
    if (attention->head_size * attention->heads != inner)
        finder_fail(finder, "%s is %zu, which does not divide the %zu inputs of '%.200s'", stack->type->heads_key,
                    attention->heads, inner, attention->out.module);
}

static void find_projections(struct finder *finder, struct sublayer *sublayer)
{
    const struct sublayer_type *const type = sublayer->type;
    struct stored_attention *const attention = &sublayer->attention;
    const size_t size = attention->head_size, inner = attention->heads * size;
    struct layer_shape shape = shape_of(finder, type, type->input_biases, 0, finder->checkpoint->config.width);
    if (type->packing == PACKING_APART) {
        struct layer_shape of_keys = shape;
        of_keys.biased &= !type->unbiased_keys;
        attention->k = finder_layer(finder, within(finder, sublayer, type->inputs[1]), of_keys);
        shape.outputs = attention->k.weight.rows;
        attention->v = finder_layer(finder, within(finder, sublayer, type->inputs[2]), shape);
        shape.outputs = inner;
        attention->q = finder_layer(finder, within(finder, sublayer, type->inputs[0]), shape);
        return;
    }
    shape.outputs = type->packing == PACKING_INTERLEAVED ? 3 * inner : 0;
    const struct stored_layer all = finder_layer(finder, within(finder, sublayer, type->inputs[0]), shape);
    const size_t total = all.weight.rows, keys = total > inner ? size_max((total - inner) / 2, 1) : 1;
    if (inner + 2 * keys != total)
        finder_fail(finder, "the %zu outputs of '%.200s' do not divide into q, k and v", total, all.module);
    const bool by_head = type->packing == PACKING_INTERLEAVED;
    const size_t period = by_head ? 3 * size : total, q_run = by_head ? size : inner, k_run = by_head ? size : keys;
    attention->q = part_of(all, inner, period, 0, q_run);
    attention->k = part_of(all, keys, period, q_run, k_run);
    attention->v = part_of(all, keys, period, q_run + k_run, k_run);
}

static void find_attention(struct finder *finder, const struct stack *stack, struct sublayer *sublayer)
{
    const struct sublayer_type *const type = sublayer->type;
    struct stored_attention *const attention = &sublayer->attention;
    attention->out = finder_layer(finder, within(finder, sublayer, type->out),
                                  shape_of(finder, type, type->out_bias, finder->checkpoint->config.width, 0));
    count_heads(finder, stack, attention);
    find_projections(finder, sublayer);
    attention->kv_heads = size_max(attention->k.weight.rows / attention->head_size, 1);
    if (attention->kv_heads * attention->head_size != attention->k.weight.rows ||
        attention->heads % attention->kv_heads)
        finder_fail(finder, "the %zu keys of '%.200s' do not divide among %zu heads of %zu", attention->k.weight.rows,
                    attention->k.module, attention->heads, attention->head_size);
    if (type->q_norm && finder->checkpoint->config.head_norms) {
        attention->q_norm = finder_norm(finder, within(finder, sublayer, type->q_norm), attention->head_size);
        attention->k_norm = finder_norm(finder, within(finder, sublayer, type->k_norm), attention->head_size);
    }
    if (type->score_bias)
        attention->score_bias =
            stack->sublayer_count ? stack->sublayers[0].attention.score_bias
                                  : finder_table(finder, within(finder, sublayer, type->score_bias), attention->heads);
    attention->has_sinks =
        type->sinks && finder_table(finder, within(finder, sublayer, type->sinks), attention->heads).tensor;
}

/* `count` is that of the experts along a first axis, or 0. */
static struct stored_expert find_expert(struct finder *finder, const struct sublayer *sublayer, size_t number,
                                        size_t count)
{
    const struct sublayer_type *const type = sublayer->type;
    const size_t width = finder->checkpoint->config.width;
    struct layer_shape shape = shape_of(finder, type, type->out_bias, width, finder_size(finder, type->units_key, 0));
    shape.experts = count;
    struct stored_expert expert = {
        .out = finder_layer(finder, expert_module(finder, sublayer->module, type->out, number), shape)};
    const size_t units = expert.out.weight.columns;
    const bool packed = type->packing != PACKING_APART, by_unit = type->packing == PACKING_INTERLEAVED;
    shape = shape_of(finder, type, type->input_biases, packed ? 2 * units : units, width);
    shape.experts = count;
    expert.pre = finder_layer(finder, expert_module(finder, sublayer->module, type->inputs[0], number), shape);
    if (packed) {
        const size_t run = by_unit ? 1 : units;
        expert.up = part_of(expert.pre, units, 2 * run, run, run);
        expert.pre = part_of(expert.pre, units, 2 * run, 0, run);
    } else if (type->gated) {
        expert.up = finder_layer(finder, expert_module(finder, sublayer->module, type->inputs[1], number), shape);
    }
    struct slice *const slices[] = {&expert.pre.weight, &expert.pre.bias,   &expert.up.weight,
                                    &expert.up.bias,    &expert.out.weight, &expert.out.bias};
    for (size_t i = 0; count && i < COUNT_OF(slices); i++)
        slices[i]->start = number * slices[i]->outputs * slices[i]->columns;
    return expert;
}

static struct stored_expert find_shared_expert(struct finder *finder, const struct sublayer *sublayer)
{
    const size_t width = finder->checkpoint->config.width;
    const bool biased = finder_flag(finder, (struct config_switch){"mlp_bias", false});
    struct stored_expert expert = {.shared = true};
    expert.out = finder_layer(finder, within(finder, sublayer, sublayer->type->shared_out),
                              (struct layer_shape){width, .biased = biased});
    expert.pre = finder_layer(finder, within(finder, sublayer, sublayer->type->shared_inputs),
                              (struct layer_shape){expert.out.weight.columns, width, .biased = biased});
    return expert;
}

static void find_feed_forward(struct finder *finder, struct sublayer *sublayer)
{
    const struct sublayer_type *const type = sublayer->type;
    size_t count = 1;
    if (type->router) {
        const size_t declared =
            finder_size(finder, "num_local_experts",
                        finder_size(finder, "num_experts", finder_size(finder, "n_routed_experts", 0)));
        sublayer->router = finder_layer(
            finder, within(finder, sublayer, type->router),
            (struct layer_shape){declared, finder->checkpoint->config.width, .biased = type->input_biases.usual});
        count = sublayer->router.weight.tensor ? sublayer->router.weight.rows : 1;
    }
    if (type->router_offsets)
        finder_table(finder, within(finder, sublayer, type->router_offsets), count);
    const bool in_one_tensor = type->router && !strchr(type->out, '#');
    for (size_t i = 0; i < size_min(count, finder->checkpoint->file.count * (in_one_tensor ? count : 1)); i++) {
        const struct stored_expert expert = find_expert(finder, sublayer, i, in_one_tensor ? count : 0);
        APPEND(sublayer->experts, sublayer->expert_count, expert);
    }
    if (type->shared_out)
        APPEND(sublayer->experts, sublayer->expert_count, find_shared_expert(finder, sublayer));
}

static const char *holder_of(struct finder *finder, const struct sublayer_type *type, const char *block_module)
{
    return type->holder ? finder_name(finder, "%s.%s", block_module, type->holder) : block_module;
}

static struct sublayer find_sublayer(struct finder *finder, const struct stack *stack, const struct sublayer_type *type,
                                     const char *block_module)
{
    const struct checkpoint *const checkpoint = finder->checkpoint;
    struct sublayer sublayer = {
        .type = type, .module = holder_of(finder, type, block_module), .block_module = block_module};
    sublayer.norm =
        finder_norm(finder, finder_name(finder, "%s.%s", block_module, type->norm), checkpoint->config.width);
    if (type->post_norm)
        sublayer.post_norm =
            finder_norm(finder, finder_name(finder, "%s.%s", block_module, type->post_norm), checkpoint->config.width);
    const bool lacks_encoder = type->kind == SUBLAYER_CROSS_ATTENTION && stack == checkpoint->network.stacks;
    sublayer.unbounded = type->kind == SUBLAYER_MAMBA || lacks_encoder;
    if (sublayer.unbounded && !finder_claim_all(finder, sublayer.module))
        finder_fail(finder, "the tensors of '%.200s' are missing, though config.json calls for them", sublayer.module);
    else if (!sublayer.unbounded && type->kind == SUBLAYER_FEED_FORWARD)
        find_feed_forward(finder, &sublayer);
    else if (!sublayer.unbounded)
        find_attention(finder, stack, &sublayer);
    return sublayer;
}

static bool is_spelt_so(struct finder *finder, const struct sublayer_type *type, const char *block_module)
{
    return type && type->another_spelling &&
           finder_weight(finder, expert_module(finder, holder_of(finder, type, block_module), type->out, 0));
}

void find_block(struct finder *finder, struct stack *stack, size_t number, size_t block)
{
    const char *const module = finder_name(finder, "%s%s%zu", finder->checkpoint->prefix, stack->type->blocks, number);
    const char letter = config_layer_letter(&finder->checkpoint->config, number);
    const struct sublayer_type *const *const types = stack->type->sublayers;
    const size_t before = stack->sublayer_count;
    for (size_t i = 0; letter && i + 1 < MAX_LISTED_SUBLAYERS && types[i]; i++) {
        if (types[i]->another_spelling || (types[i]->when && !strchr(types[i]->when, letter)))
            continue;
        struct sublayer sublayer =
            find_sublayer(finder, stack, types[i + is_spelt_so(finder, types[i + 1], module)], module);
        sublayer.block = block;
        APPEND(stack->sublayers, stack->sublayer_count, sublayer);
    }
    if (stack->sublayer_count == before)
        finder_fail(finder, "config.json does not say what kind of layer '%.200s' is", module);
}
