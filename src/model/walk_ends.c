/* The stages before a network's blocks, and after them. */
#include "model/walk.h"

#include "base/memory.h"
#include "model/bounds/channels.h"

#include <assert.h>
#include <stdlib.h>

/* GELU is never below this, nor steeper than that. */
static const double least_gelu = -0.17, steepest_gelu = 1.13;

static struct stage_result *record_embedding(struct model_walk *walk, const char *module,
                                             const struct channel *channels)
{
    const size_t width = walk->checkpoint->config.width;
    return walk_record(walk, STAGE_EMBEDDING,
                       (struct stage_value){module, .units = width, .bound = channels_bound(channels, width)});
}

static void apply_gelu(struct channel *channels, size_t count, struct storing storing)
{
    for (struct channel *channel = channels; channel < channels + count; channel++) {
        /* This holds 0 too, with which the next convolution is padded. */
        channel->values = (struct bounds){least_gelu, greater(channel->values.hi, 0)};
        channel->drift = steepest_gelu * channel->drift * (1 + storing.unit) +
                         storing.unit * (bounds_magnitude(channel->values) + storing.floor);
    }
}

static struct channel *convolve(struct model_walk *walk, const struct stored_embedding *embedding)
{
    const struct storing storing = walk->model->storing;
    const size_t width = walk->checkpoint->config.width;
    const bool has_two = embedding->convolutions[1].module != NULL; /* those are padded with zeros */
    struct channel signal = {walk->signal, storing.unit * (bounds_magnitude(walk->signal) + storing.floor)};
    if (!walk->request->range)
        return equal_channels((struct channel){{-INFINITY, INFINITY}, 0}, width);
    if (has_two)
        signal = channel_hull(signal, (struct channel){0});
    walk_record(walk, STAGE_EMBEDDING, (struct stage_value){embedding->module, .bound = channel_bound(signal)});
    struct channel *const first = layer_channels(&embedding->convolutions[0], &signal, 1, storing);
    if (!has_two)
        return first;
    record_embedding(walk, embedding->convolutions[0].module, first);
    apply_gelu(first, width, storing);
    struct channel *const second = layer_channels(&embedding->convolutions[1], first, width, storing);
    record_embedding(walk, embedding->convolutions[1].module, second);
    apply_gelu(second, width, storing);
    free(first);
    return second;
}

/* The normalisation of images is a part of the vision tower's row, which is open already. */
static struct channel *project_images(const struct model_walk *walk, const struct stored_embedding *embedding)
{
    struct normalisation norm = norm_read(&embedding->image_norm, 1, walk->model->storing);
    struct unit *const units = norm_fold_layer(&norm, &embedding->image_projector, norm.width, 1, NULL, NULL);
    struct channel *const channels = unit_channels(units, embedding->image_projector.weight.rows);
    free(units);
    norm_free(&norm);
    return channels;
}

struct channel *walk_embedding(struct model_walk *walk, const struct stored_embedding *embedding)
{
    const struct model_config *const config = &walk->checkpoint->config;
    const struct storing storing = walk->model->storing;
    const size_t width = config->width;
    struct channel *stream = embedding->convolutions[0].module ? convolve(walk, embedding) : NULL;
    for (const struct slice *table = embedding->tokens; table < embedding->tokens + MAX_TOKEN_TABLES && table->tensor;
         table++) {
        stream = channels_hull(
            stream, table_channels(table, config->scaled_embedding ? sqrt((double)width) : 1, storing), width);
        /* Where this is a setting, some versions of transformers ignore it. */
        if (config->scaled_embedding && config->type->scaled_embedding.key)
            stream = channels_hull(stream, table_channels(table, 1, storing), width);
    }
    if (embedding->image_projector.module)
        stream = channels_hull(stream, project_images(walk, embedding), width);
    struct stage_result *const result = record_embedding(walk, embedding->module, stream);
    for (const struct slice *table = embedding->added;
         table < embedding->added + COUNT_OF(embedding->added) && table->tensor; table++) {
        assert(stream);
        struct channel *const added = table_channels(table, 1, storing);
        for (size_t k = 0; k < width; k++)
            stream[k] = channel_sum(stream[k], added[k]);
        free(added);
        record_embedding(walk, embedding->module, stream)->additions++;
    }
    walk_square(walk, result, result->bound, width);
    if (embedding->norm.module) {
        struct normalisation norm = norm_read(&embedding->norm, 1, storing);
        free(stream);
        stream = norm_channels(&norm);
        record_embedding(walk, embedding->norm.module, stream);
        norm_free(&norm);
    }
    tensor_file_release_pages(&walk->checkpoint->file);
    return stream;
}

/* A head's hidden layer has the model's activation, or GELU or ReLU, which make nothing larger. */
static bool record_head_activation(struct model_walk *walk, const struct stored_head *head, struct stage_bound inputs,
                                   struct error *error)
{
    struct activation_band band = {0};
    const double reach = greater(isfinite(inputs.rounded) ? inputs.rounded : inputs.exact, 1);
    const bool ok = band_cover(&band, &walk->activation, reach, 1, error);
    if (ok) {
        const double exact = bounds_magnitude(band_extent(&band, (struct bounds){-inputs.exact, inputs.exact}));
        const double rounded = bounds_magnitude(band_extent(&band, (struct bounds){-reach, reach}));
        struct stage_result *const result = walk_record(
            walk, STAGE_HEAD,
            (struct stage_value){head->hidden.module,
                                 .bound = {exact, rounded * (1 + roundings(walk->model->storing.unit, 8))}});
        walk_square(walk, result, result->bound, head->norm.width);
    }
    band_free(&band);
    return ok;
}

/* After tanh or ReLU, with no normalisation, each input of the last layer lies in an interval. */
static void record_classes(struct model_walk *walk, enum stage stage, const struct stored_head *head,
                           const struct unit *units)
{
    const size_t count = head->hidden.weight.rows, classes = head->output.weight.rows;
    struct channel *const inputs =
        head->type->squashed ? equal_channels((struct channel){{-1, 1}, 0}, count) : unit_channels(units, count);
    for (size_t j = 0; !head->type->squashed && j < count; j++)
        inputs[j].values = (struct bounds){0, greater(inputs[j].values.hi, 0)};
    struct channel *const outputs = layer_channels(&head->output, inputs, count, walk->model->storing);
    walk_record(walk, stage,
                (struct stage_value){head->output.module, .units = classes, .bound = channels_bound(outputs, classes)});
    free(outputs);
    free(inputs);
}

static bool walk_head(struct model_walk *walk, const struct stored_head *head, const struct normalisation *final,
                      enum stage last, struct error *error)
{
    if (!head->hidden.module) {
        free(walk_layer(walk, last, head->output.module, final, &head->output));
        return true;
    }
    struct unit *const units = walk_layer(walk, STAGE_HEAD, head->hidden.module, final, &head->hidden);
    bool ok = true;
    if (head->norm.module) {
        ok = record_head_activation(walk, head, walk->model->blocks[walk->block_number].stages[STAGE_HEAD]->bound,
                                    error);
        struct normalisation norm = walk_norm(walk, STAGE_HEAD_NORM, head->norm.module, &head->norm);
        if (head->output.module)
            free(walk_layer(walk, last, head->output.module, &norm, &head->output));
        norm_free(&norm);
    } else if (head->output.module) {
        record_classes(walk, last, head, units);
    }
    free(units);
    return ok;
}

bool walk_heads(struct model_walk *walk, const struct stored_norm *final_norm, struct error *error)
{
    const struct network *const network = &walk->checkpoint->network;
    bool ok = true, predicts_tokens = false;
    for (size_t number = 0; ok && number < network->head_count; number++) {
        const struct stored_head *const head = &network->heads[number];
        const bool scaled = head->type->of_tokens && walk->checkpoint->config.scaled_head;
        struct normalisation final =
            norm_read(final_norm, scaled ? 1 / sqrt((double)final_norm->width) : 1, walk->model->storing);
        /* The head for tokens comes first, and then has the logits to itself. */
        ok = walk_head(walk, head, &final, predicts_tokens ? STAGE_HEAD : STAGE_LOGITS, error);
        predicts_tokens |= head->type->of_tokens && head->output.module;
        norm_free(&final);
    }
    return ok;
}
