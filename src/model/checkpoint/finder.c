#include "model/checkpoint/finder.h"

#include "base/bounds.h"
#include "base/memory.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* Tensors that transformers does not load: masks and tables that it makes anew, and a head for drafting tokens. */
static const char *const ignored[] = {
    "*.attn.bias",   "*attention.bias",  "*.masked_bias", "*rotary_emb.inv_freq",
    "*position_ids", "*.token_type_ids", "mtp.*",         "*.EncDecAttention.relative_attention_bias.weight",
};

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const struct tensor *const *)a)->name, (*(const struct tensor *const *)b)->name);
}

struct finder finder_new(struct checkpoint *checkpoint, struct error *error)
{
    const struct tensor_file *const file = &checkpoint->file;
    const struct finder finder = {checkpoint, allocate(file->count, sizeof(const struct tensor *)), error, false};
    for (size_t i = 0; i < file->count; i++)
        finder.sorted[i] = &file->tensors[i];
    qsort(finder.sorted, file->count, sizeof(const struct tensor *), compare_names);
    checkpoint->loaded = allocate(file->count, sizeof *checkpoint->loaded);
    return finder;
}

void finder_fail(struct finder *finder, const char *pattern, ...)
{
    struct text message = {0};
    va_list arguments;
    va_start(arguments, pattern);
    text_vprintf(&message, pattern, arguments);
    va_end(arguments);
    if (!finder->failed)
        error_set(finder->error, STATUS_BAD_INPUT, "%s", text_string(&message));
    finder->failed = true;
    text_free(&message);
}

bool finder_flag(struct finder *finder, struct config_switch setting)
{
    struct error error;
    bool flag;
    if (!config_flag(&finder->checkpoint->config, setting, &flag, &error))
        finder_fail(finder, "%s", error.message);
    return flag;
}

size_t finder_size(struct finder *finder, const char *key, size_t otherwise)
{
    struct error error;
    if (!config_size(&finder->checkpoint->config, key, &otherwise, &error))
        finder_fail(finder, "%s", error.message);
    return otherwise;
}

const char *finder_name(struct finder *finder, const char *pattern, ...)
{
    struct text name = {0};
    va_list arguments;
    va_start(arguments, pattern);
    text_vprintf(&name, pattern, arguments);
    va_end(arguments);
    struct words *const names = &finder->checkpoint->names;
    APPEND(names->items, names->count, text_take(&name));
    return names->items[names->count - 1];
}

/* The place of the first name that does not come before this one. */
static size_t place_of(const struct finder *finder, const char *name)
{
    struct bisection search = {0, finder->checkpoint->file.count};
    while (search.lo < search.hi)
        bisection_halve(&search, strcmp(finder->sorted[bisection_middle(search)]->name, name) < 0);
    return search.lo;
}

/* NULL once the names no longer start so. */
static const struct tensor *starting_with(const struct finder *finder, size_t place, const char *start)
{
    const struct tensor *const tensor = place < finder->checkpoint->file.count ? finder->sorted[place] : NULL;
    return tensor && strncmp(tensor->name, start, strlen(start)) == 0 ? tensor : NULL;
}

static const struct tensor *find(const struct finder *finder, const char *module, const char *const endings[3])
{
    const struct tensor *found = NULL;
    for (size_t i = 0; !found && i < 3; i++) {
        char *const name = string_printf("%s%s", module, endings[i]);
        const struct tensor *const tensor = starting_with(finder, place_of(finder, name), name);
        found = tensor && strcmp(tensor->name, name) == 0 ? tensor : NULL;
        free(name);
    }
    return found;
}

/* Older files of BERT call a normalisation's weight and bias gamma and beta. */
const struct tensor *finder_weight(const struct finder *finder, const char *module)
{
    return find(finder, module, (const char *const[]){".weight", ".gamma", ""});
}

const struct tensor *finder_bias(const struct finder *finder, const char *module)
{
    return find(finder, module, (const char *const[]){".bias", ".beta", "_bias"});
}

const char *finder_outer_module(struct finder *finder, const char *names)
{
    const char *const prefix = finder->checkpoint->prefix, *found = NULL;
    struct words choices = words_split(names, ' ');
    for (size_t i = 0; i < choices.count; i++) {
        for (size_t length = 0; !found && length <= strlen(prefix); length += strcspn(prefix + length, ".") + 1) {
            const char *const module = finder_name(finder, "%.*s%s", (int)length, prefix, choices.items[i]);
            found = finder_weight(finder, module) ? module : NULL;
        }
    }
    words_free(&choices);
    return found;
}

static void fail_quantised(struct finder *finder, const char *name)
{
    finder_fail(finder,
                "tensor '%.200s' is quantised, or holds no floats; only 16, 32 and 64-bit floats are supported, so use "
                "the checkpoint from before it was quantised",
                name);
}

void finder_claim(struct finder *finder, const struct tensor *tensor)
{
    if (!tensor)
        return;
    finder->checkpoint->loaded[tensor - finder->checkpoint->file.tensors] = true;
    if (tensor_is_quantised(tensor))
        fail_quantised(finder, tensor->name);
}

size_t finder_claim_all(struct finder *finder, const char *module)
{
    const char *const start = finder_name(finder, "%s.", module);
    const size_t first = place_of(finder, start);
    size_t count = 0;
    while (starting_with(finder, first + count, start))
        finder_claim(finder, finder->sorted[first + count++]);
    return count;
}

size_t finder_count_numbered(const struct finder *finder, const char *start)
{
    size_t count = 0;
    for (size_t place = place_of(finder, start); starting_with(finder, place, start); place++) {
        const char *const number = finder->sorted[place]->name + strlen(start);
        if (isdigit((unsigned char)*number))
            count = size_max(count, size_min(strtoul(number, NULL, 10), MAX_WIDTH) + 1);
    }
    return count;
}

static void add_shape(struct text *text, const uint64_t *shape, size_t rank)
{
    for (size_t axis = 0; axis < rank; axis++)
        text_printf(text, "%s%llu", axis ? ", " : "", (unsigned long long)shape[axis]);
}

/* Claims the tensor, and returns it if it is there and has the shape. */
static const struct tensor *checked(struct finder *finder, const struct tensor *tensor, const char *module,
                                    const char *role, const uint64_t *shape, size_t rank)
{
    finder_claim(finder, tensor);
    if (!tensor) {
        finder_fail(finder, "tensor '%.200s.%s' is missing, though config.json calls for it", module, role);
        return NULL;
    }
    if (tensor->rank == rank && memcmp(tensor->shape, shape, rank * sizeof *shape) == 0)
        return tensor;
    struct text got = {0}, wanted = {0};
    add_shape(&got, tensor->shape, tensor->rank);
    add_shape(&wanted, shape, rank);
    finder_fail(finder, "tensor '%.200s' has the shape [%.200s], but config.json and the other tensors call for [%s]",
                tensor->name, text_string(&got), text_string(&wanted));
    text_free(&got);
    text_free(&wanted);
    return NULL;
}

static void settle_sizes(struct finder *finder, const struct tensor *weight, struct layer_shape *shape)
{
    const size_t first = shape->experts > 0;
    if (weight && (shape->convolution ? weight->rank < 2 : weight->rank != first + 2))
        finder_fail(finder, "tensor '%.200s' must be a matrix%s", weight->name, first ? " for each expert" : "");
    else if (weight) {
        const size_t outputs = weight->shape[first + shape->transposed];
        shape->outputs = shape->outputs ? shape->outputs : outputs;
        shape->inputs = shape->inputs ? shape->inputs : weight->count / outputs / (first ? weight->shape[0] : 1);
    }
    if (weight && (shape->outputs > MAX_WIDTH || shape->inputs > MAX_WIDTH))
        finder_fail(finder, "tensor '%.200s' has more than %d rows or columns", weight->name, MAX_WIDTH);
    shape->outputs = size_max(shape->outputs, 1);
    shape->inputs = size_max(shape->inputs, 1);
}

struct stored_layer finder_layer(struct finder *finder, const char *module, struct layer_shape shape)
{
    const struct tensor *weight = finder_weight(finder, module), *bias = NULL;
    settle_sizes(finder, weight, &shape);
    const size_t absent = shape.experts == 0; /* how many of the first axes */
    const uint64_t of_bias[] = {shape.experts, shape.outputs};
    const uint64_t of_weight[] = {shape.experts, shape.transposed ? shape.inputs : shape.outputs,
                                  shape.transposed ? shape.outputs : shape.inputs};
    if (weight && shape.convolution && weight->count == shape.outputs * shape.inputs)
        finder_claim(finder, weight);
    else
        weight = checked(finder, weight, module, "weight", of_weight + absent, COUNT_OF(of_weight) - absent);
    if (shape.biased)
        bias =
            checked(finder, finder_bias(finder, module), module, "bias", of_bias + absent, COUNT_OF(of_bias) - absent);
    struct stored_layer layer = {module, slice_whole(weight, shape.outputs, shape.inputs),
                                 slice_whole(bias, shape.outputs, 1)};
    layer.weight.transposed = shape.transposed;
    return layer;
}

struct stored_norm finder_norm(struct finder *finder, const char *module, size_t width)
{
    const struct model_config *const config = &finder->checkpoint->config;
    const uint64_t shape[] = {width};
    struct stored_norm norm = {.module = module,
                               .width = width,
                               .centred = config->type->norm.centred,
                               .one_plus = config->type->norm.one_plus,
                               .epsilon = config->epsilon};
    if (!config->bare_norms)
        norm.gain = slice_whole(checked(finder, finder_weight(finder, module), module, "weight", shape, 1), width, 1);
    if (!config->bare_norms && norm.centred)
        norm.shift = slice_whole(checked(finder, finder_bias(finder, module), module, "bias", shape, 1), width, 1);
    return norm;
}

struct slice finder_table(struct finder *finder, const char *module, size_t columns)
{
    const struct tensor *tensor = finder_weight(finder, module);
    uint64_t shape[MAX_RANK] = {0};
    const size_t rank = tensor ? size_max(tensor->rank, 1) : 1;
    if (tensor)
        memcpy(shape, tensor->shape, sizeof shape);
    shape[rank - 1] = columns;
    tensor = checked(finder, tensor, module, "weight", shape, rank);
    return slice_whole(tensor, tensor ? tensor->count / columns : 1, columns);
}

static bool is_ignored(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        if (fnmatch(ignored[i], name, 0) == 0)
            return true;
    return false;
}

/* A tensor that the type's row leaves out may be an adapter, a scale, an expert or a learnt activation. */
bool finder_finish(struct finder *finder)
{
    const struct checkpoint *const checkpoint = finder->checkpoint;
    const struct error earlier = *finder->error;
    const bool had_failed = finder->failed;
    finder->failed = false;
    for (size_t i = 0; i < checkpoint->file.skipped.count; i++)
        if (!is_ignored(checkpoint->file.skipped.items[i]))
            fail_quantised(finder, checkpoint->file.skipped.items[i]);
    for (size_t i = 0; !finder->failed && i < checkpoint->file.count; i++) {
        const char *const name = checkpoint->file.tensors[i].name;
        if (!checkpoint->loaded[i] && !is_ignored(name))
            finder_fail(
                finder,
                "%.900s%stensor '%.200s' is no part of the %s model that config.json describes. Adapters, further "
                "experts or heads, quantisation scales and learnt activations are not supported. " OTHER_WAYS,
                had_failed ? earlier.message : "", had_failed ? "; and " : "", name, checkpoint->config.type_name);
    }
    free(finder->sorted);
    return !had_failed && !finder->failed;
}
