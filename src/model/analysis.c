#include "model/analysis.h"

#include "base/memory.h"
#include "model/activation.h"
#include "model/bounds/attention.h"
#include "model/bounds/blas.h"
#include "model/bounds/channels.h"
#include "model/fix/reach.h"
#include "model/walk.h"
#include "model/weights.h"
#include "options/arguments.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

static const struct stage_bound no_bound = {INFINITY, INFINITY};

static void record_side(struct model_walk *walk, enum stage stage, const struct sublayer *sublayer,
                        const struct stored_layer *layer, struct query_bound side)
{
    struct stage_value value = {
        sublayer->module,       layer->module,
        layer->weight.rows,     greater_bound(side.projected.bound, greater_bound(side.unnormed, side.final)),
        side.projected.reached, side.projected.witness,
        sublayer->norm.width};
    /* The witness knows nothing of a rotation or a later normalisation, so it is given only where it settles something.
     */
    bool settles = value.bound.exact == side.projected.bound.exact;
    for (size_t i = 0; i < walk->model->formats.count; i++)
        settles |= format_width(&walk->model->formats.items[i]) > 8 &&
                   format_overflows(&walk->model->formats.items[i], value.reached);
    if (!settles) {
        free(value.witness);
        value.witness = NULL;
    }
    struct stage_result *const result = walk_record(walk, stage, value);
    result->unnormed = side.unnormed;
    result->final = side.unnormed.exact > 0 ? side.final : value.bound;
    walk_square(walk, result, side.unnormed, sublayer->attention.head_size);
}

static struct channel *walk_attention(struct model_walk *walk, const struct sublayer *sublayer,
                                      const struct normalisation *norm)
{
    const struct model_config *const config = &walk->checkpoint->config;
    const struct stored_attention *const weights = &sublayer->attention;
    const struct sublayer_stages stages = stages_of(sublayer->type->kind);
    const bool is_cross = sublayer->type->kind == SUBLAYER_CROSS_ATTENTION;
    struct normalisation encoder = {0};
    if (is_cross)
        encoder = norm_read(&walk->checkpoint->network.stacks[0].final_norm, 1, norm->storing);
    const struct attention_bounds bounds = bound_attention(&(struct attention_request){
        weights, norm, is_cross ? &encoder : norm, config->type->rotation, config->rotation_factor,
        config->score_factor, walk->request->effort == EFFORT_QUICK, walk->threads});
    record_side(walk, stages.q, sublayer, &weights->q, bounds.q);
    record_side(walk, stages.k, sublayer, &weights->k, bounds.k);
    walk_record(walk, stages.v,
                (struct stage_value){sublayer->module, weights->v.module, weights->v.weight.rows, bounds.v.bound,
                                     bounds.v.reached, bounds.v.witness, norm->width});
    walk_record(walk, stages.scores,
                (struct stage_value){sublayer->module, .units = weights->heads, .bound = bounds.scores});
    walk_record(walk, stages.out,
                (struct stage_value){sublayer->module, weights->out.module, norm->width, .bound = bounds.largest_out});
    norm_free(&encoder);
    tensor_file_release_pages(&walk->checkpoint->file);
    progress_advance(walk->request->progress, 1);
    return bounds.out;
}

/* The residual stream. */
struct stream {
    struct channel *channels;
    size_t additions;
};

/* What the sublayer adds to the stream; NULL on failure. */
static struct channel *walk_sublayer(struct model_walk *walk, const struct sublayer *sublayer,
                                     const struct normalisation *norm, struct error *error)
{
    const struct sublayer_stages stages = stages_of(sublayer->type->kind);
    if (sublayer->unbounded) {
        walk_record(walk, stages.out, (struct stage_value){sublayer->module, .units = norm->width, .bound = no_bound});
        return equal_channels((struct channel){{-INFINITY, INFINITY}, 0}, norm->width);
    }
    struct channel *added = sublayer->type->kind == SUBLAYER_FEED_FORWARD
                                ? walk_feed_forward(walk, sublayer, norm, error)
                                : walk_attention(walk, sublayer, norm);
    if (added && sublayer->post_norm.module) {
        struct stage_result *const out = walk->model->blocks[sublayer->block].stages[stages.out];
        struct normalisation after = walk_norm(walk, stages.post_norm, sublayer->module, &sublayer->post_norm);
        walk_square(walk, out, out->bound, norm->width);
        free(added);
        added = norm_channels(&after);
        norm_free(&after);
    }
    return added;
}

static bool add_sublayer(struct model_walk *walk, const struct stack *stack, const struct sublayer *sublayer,
                         struct stream *stream, struct error *error)
{
    const bool parallel = walk->checkpoint->config.parallel;
    walk->block_number = sublayer->block;
    struct normalisation norm =
        walk_norm(walk, stages_of(sublayer->type->kind).norm, sublayer->module, &sublayer->norm);
    if (stack->type->normalises_after) {
        free(stream->channels);
        *stream = (struct stream){norm_channels(&norm), 0};
    }
    struct channel *const added = walk_sublayer(walk, sublayer, &norm, error);
    /* Where the sublayers are added to each other first, any of a sum's terms may be missing from it. */
    for (size_t k = 0; added && k < norm.width; k++)
        stream->channels[k] = channel_sum(
            parallel ? channel_hull(stream->channels[k], (struct channel){0}) : stream->channels[k], added[k]);
    struct stage_result *const result =
        walk_record(walk, STAGE_RESIDUAL,
                    (struct stage_value){sublayer->block_module, .units = norm.width,
                                         .bound = channels_bound(stream->channels, norm.width)});
    result->additions = ++stream->additions;
    walk_square(walk, result, result->bound, norm.width);
    norm_free(&norm);
    const bool ok = added != NULL;
    free(added);
    return ok || fail_within(error, "%.200s", sublayer->module);
}

static bool walk_stack(struct model_walk *walk, const struct stack *stack, struct error *error)
{
    walk->block_number = stack->sublayers[0].block;
    struct stream stream = {.channels = walk_embedding(walk, &stack->embedding)};
    stream.additions = walk->model->blocks[walk->block_number].stages[STAGE_EMBEDDING]->additions;
    bool ok = true;
    for (size_t i = 0; ok && i < stack->sublayer_count; i++)
        ok = add_sublayer(walk, stack, &stack->sublayers[i], &stream, error);
    struct normalisation final = walk_norm(walk, STAGE_FINAL_NORM, stack->final_norm.module, &stack->final_norm);
    norm_free(&final);
    free(stream.channels);
    return ok;
}

static bool record_weights(struct model_walk *walk, struct error *error)
{
    const struct tensor *holder;
    double largest = 0;
    if (!largest_weight(walk->checkpoint, walk->threads, &largest, &holder, error))
        return false;
    const char *const ending = strrchr(holder->name, '.');
    char *const module = copy_bytes(holder->name, ending ? (size_t)(ending - holder->name) : strlen(holder->name));
    walk_record(walk, STAGE_WEIGHTS,
                (struct stage_value){module, .units = holder->count, .bound = {fabs(largest), fabs(largest)}})
        ->reached = largest;
    free(module);
    return true;
}

/* The witnesses are replayed without BLAS, so this would notice a library that computes wrongly. */
static bool check_consistent(const struct model_result *model, struct error *error)
{
    for (const struct model_row *row = model->rows; row < model->rows + model->row_count; row++) {
        const struct stage_result *const result = model_row_result(model, row);
        if (fabs(result->reached) > result->bound.exact || isnan(result->bound.exact + result->bound.rounded))
            return fail_environment(
                error,
                "%.200s: an input passes the bound on %s, so no verdict can be trusted; this is a fault "
                "in actprec or in the BLAS library",
                result->module, stage_names[row->stage]);
    }
    return true;
}

static void expect_steps(const struct model_walk *walk)
{
    const struct network *const network = &walk->checkpoint->network;
    for (const struct stack *stack = network->stacks; stack < network->stacks + network->stack_count; stack++)
        for (const struct sublayer *sublayer = stack->sublayers; sublayer < stack->sublayers + stack->sublayer_count;
             sublayer++)
            progress_expect(walk->request->progress,
                            sublayer->experts ? feed_forward_steps(walk, sublayer) : !sublayer->unbounded);
}

static bool walk_network(struct model_walk *walk, struct error *error)
{
    const struct network *const network = &walk->checkpoint->network;
    expect_steps(walk);
    bool ok = record_weights(walk, error);
    if (ok && network->vision_tower)
        walk_record(walk, STAGE_VISION, (struct stage_value){network->vision_tower, .bound = no_bound});
    for (size_t i = 0; ok && i < network->stack_count; i++)
        ok = walk_stack(walk, &network->stacks[i], error);
    if (!ok || !walk_heads(walk, &network->stacks[network->stack_count - 1].final_norm, error))
        return false;
    model_add_rows(walk->model);
    return check_consistent(walk->model, error) && tensor_file_check_unchanged(&walk->checkpoint->file, error);
}

static struct model_result empty_result(const struct checkpoint *checkpoint, const struct model_request *request)
{
    const struct network *const network = &checkpoint->network;
    const size_t count = request->formats.count;
    struct format *const formats = allocate(count, sizeof *formats);
    memcpy(formats, request->formats.items, count * sizeof *formats);
    struct model_result model = {.name = copy_string(request->name),
                                 .type = copy_string(checkpoint->config.type_name),
                                 .range = request->range ? copy_string(request->range) : NULL,
                                 .quick = request->effort == EFFORT_QUICK,
                                 .takes_signals = network->stacks[0].embedding.convolutions[0].module != NULL,
                                 .replaced = request->activation != NULL,
                                 .width = checkpoint->config.width,
                                 .formats = {formats, count},
                                 .storing = storing_for(request->formats),
                                 .blocks = allocate(network->block_count, sizeof(struct block_result)),
                                 .block_count = network->block_count,
                                 .why_stream_is_fixed = why_stream_is_fixed(checkpoint)};
    for (const struct sublayer *sublayer = network->stacks->sublayers;
         sublayer < network->stacks->sublayers + network->stacks->sublayer_count; sublayer++) {
        model.gated |= sublayer->type->gated;
        model.has_experts |= sublayer->router.module != NULL;
    }
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
        model.scale_reaches[stage] = scale_reaches(checkpoint, stage);
    return model;
}

static bool read_range(struct model_walk *walk, struct error *error)
{
    const char *const range = walk->request->range;
    if (!range)
        return true;
    if (!walk->model->takes_signals)
        return fail_input(error, "--range '%.200s' limits pixels or audio, which only a ViT or a Whisper encoder takes",
                          range);
    return range_parse(range, &walk->signal.lo, &walk->signal.hi, error) &&
           (bounds_magnitude(walk->signal) <= FLT_MAX ||
            fail_input(error, "--range '%.200s' must be finite in fp32", range));
}

bool model_analyse(const struct checkpoint *checkpoint, const struct model_request *request, struct model_result *model,
                   struct error *error)
{
    *model = empty_result(checkpoint, request);
    const size_t threads = model->quick ? request->threads : size_min(request->threads, MAX_BLAS_CALLERS);
    struct model_walk walk = {checkpoint, request, model, .threads = threads,
                              .block = {.clamped = checkpoint->config.type->clamped_units,
                                        .threads = threads,
                                        .progress = request->progress}};
    struct function function;
    bool ok = choose_activation(&checkpoint->config, model->gated, request->activation, &function, error) &&
              read_range(&walk, error) && (model->quick || blas_load(error));
    if (ok) {
        model->activation = copy_string(function.label);
        model->quadratic = function.activation && function.activation->quadratic;
        walk.activation = function_exact(&function, ORDER_VALUE);
        ok = walk_network(&walk, error);
        expr_free(walk.activation.expr);
    }
    block_free(&walk.block);
    function_free(&function);
    return ok;
}
