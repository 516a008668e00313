/* The stages of a feed-forward sublayer, over all its experts. */
#include "model/walk.h"

#include "base/memory.h"
#include "model/bounds/ascent.h"
#include "model/bounds/channels.h"
#include "model/bounds/drift.h"
#include "model/bounds/stages.h"
#include "model/bounds/tighten.h"
#include "model/bounds/witness.h"

#include <stdlib.h>

static bool counts_units(enum stage stage)
{
    return stage == STAGE_PRE || stage == STAGE_UP || stage == STAGE_ACT;
}

/* Keeps the point as the value's witness, unless it has a better one. */
static void try_witness(const struct feed_forward *block, enum stage stage, const double *point,
                        struct stage_value *value)
{
    float *const witness = norm_witness(block->norm, point);
    const double reached = replay(block, stage, witness);
    const bool better = !value->witness || fabs(reached) > fabs(value->reached);
    free(better ? value->witness : witness);
    if (better) {
        value->witness = witness;
        value->witness_width = block->width;
        value->reached = reached;
    }
}

static void count_units_over(const struct model_walk *walk, enum stage stage, struct stage_result *result)
{
    const struct format_list formats = walk->model->formats;
    result->units_over = result->units_over ? result->units_over : allocate(formats.count, sizeof *result->units_over);
    for (size_t j = 0; j < walk->block.units; j++) {
        const struct bounds extent = stage_extent(&walk->block, stage, j);
        for (size_t i = 0; i < formats.count; i++)
            result->units_over[i] +=
                format_overflows(&formats.items[i], extent.lo) || format_overflows(&formats.items[i], extent.hi);
    }
}

static bool record_inner_stages(struct model_walk *walk, const struct sublayer *sublayer,
                                const struct stored_expert *expert, size_t units_so_far, struct error *error)
{
    struct feed_forward *const block = &walk->block;
    const struct matrix points = matrix_new(STAGE_OUT, block->width);
    double exact[STAGE_OUT] = {0};
    struct stage_bound bounds[STAGE_OUT];
    const bool ok = bound_stages(block, &walk->activation, exact, points, error);
    if (ok)
        bound_rounded_stages(block, exact, bounds);
    for (enum stage stage = STAGE_PRE; ok && stage < STAGE_OUT; stage++) {
        if (!block->gated && (stage == STAGE_UP || stage == STAGE_PRODUCT))
            continue;
        const char *const layer = stage == STAGE_PRE  ? expert->pre.module
                                  : stage == STAGE_UP ? expert->up.module
                                                      : NULL;
        struct stage_value value = {sublayer->module, layer, units_so_far, .bound = bounds[stage]};
        try_witness(block, stage, matrix_row(points, stage), &value);
        struct stage_result *const result = walk_record(walk, stage, value);
        if (counts_units(stage))
            count_units_over(walk, stage, result);
    }
    if (ok)
        walk->model->blocks[walk->block_number].dead_units += count_dead_units(block);
    free(points.values);
    return ok;
}

/* An expert's output, while its bound is being lowered. */
struct output {
    struct out_bound bound;
    double *drifts;
    struct stage_value value;
};

/* The caller frees them. */
static struct channel *channels_of(const struct feed_forward *block, struct output *output)
{
    struct channel *const channels = allocate(block->width, sizeof *channels);
    for (size_t k = 0; k < block->width; k++)
        channels[k] =
            (struct channel){{-output->bound.outputs[block->width + k], output->bound.outputs[k]}, output->drifts[k]};
    output->value.bound = biased_channels_bound(channels, block->out_bias, block->width);
    return channels;
}

/* Of the formats in which the verdict is open, the least exact bound above `above` that would settle one; infinity if
 * there is none. */
static double next_open_limit(const struct model_walk *walk, struct output *output, double above)
{
    const struct format_list formats = walk->model->formats;
    const double drift = largest_element(output->drifts, walk->block.width);
    free(channels_of(&walk->block, output));
    const struct stage_result result = {.bound = output->value.bound, .reached = output->value.reached};
    double least = INFINITY;
    for (const struct format *format = formats.items; format < formats.items + formats.count; format++) {
        const double limit = safe_limit(format) - bound_in(walk->model, (struct stage_bound){0, drift}, 0, format);
        if (safety_of(walk->model, &result, format) == SAFETY_OPEN && limit > above)
            least = lesser(least, limit);
    }
    return least;
}

/* No bound can go below what was reached, so the limits under that are left to the search. */
static void search_and_tighten(const struct model_walk *walk, struct output *output)
{
    const struct feed_forward *const block = &walk->block;
    double *const point = allocate(block->width, sizeof *point);
    search_outputs(block, output->bound.outputs, SEARCH_BRIEF, point);
    try_witness(block, STAGE_OUT, point, &output->value);
    for (double limit = fabs(output->value.reached);
         !block->clamped && isfinite(limit = next_open_limit(walk, output, limit));)
        tighten(block, limit, &output->bound);
    if (isfinite(next_open_limit(walk, output, -INFINITY))) {
        search_outputs(block, output->bound.outputs, SEARCH_THOROUGH, point);
        try_witness(block, STAGE_OUT, point, &output->value);
    }
    free(point);
}

static bool bounds_by_pairs(const struct model_walk *walk)
{
    return walk->request->effort != EFFORT_QUICK && !walk->block.clamped;
}

static struct channel *record_output(struct model_walk *walk, const struct sublayer *sublayer,
                                     const struct stored_expert *expert)
{
    const struct feed_forward *const block = &walk->block;
    struct output output = {
        bound_by_units(block), output_drifts(block), {sublayer->module, expert->out.module, .units = block->width}};
    if (bounds_by_pairs(walk))
        bound_by_pairs(block, walk->model->quadratic, &output.bound);
    if (walk->request->effort == EFFORT_FULL)
        search_and_tighten(walk, &output);
    struct channel *const channels = channels_of(block, &output);
    walk_record(walk, STAGE_OUT, output.value);
    out_bound_free(&output.bound);
    free(output.drifts);
    return channels;
}

/* The routing weights are not negative, and add up to at most the routing factor. Each is stored, as are its product
 * and its addition. */
static void mix_experts(const struct model_walk *walk, struct channel *channels)
{
    const struct model_config *const config = &walk->checkpoint->config;
    const struct storing storing = walk->model->storing;
    const double relative = roundings(storing.unit, (double)config->experts_at_once + 3);
    for (struct channel *channel = channels; channel < channels + config->width; channel++) {
        const double factor = rounded_up(config->routing_factor, config->routing_factor);
        channel->values =
            (struct bounds){factor * lesser(channel->values.lo, 0), factor * greater(channel->values.hi, 0)};
        channel->drift =
            factor * channel->drift * (1 + relative) + relative * (bounds_magnitude(channel->values) + storing.floor);
    }
}

struct channel *walk_feed_forward(struct model_walk *walk, const struct sublayer *sublayer,
                                  const struct normalisation *norm, struct error *error)
{
    struct channel *routed = NULL, *shared = NULL;
    size_t units = 0;
    bool ok = true;
    if (sublayer->router.module)
        free(walk_layer(walk, STAGE_ROUTER, sublayer->module, norm, &sublayer->router));
    for (const struct stored_expert *expert = sublayer->experts;
         ok && expert < sublayer->experts + sublayer->expert_count; expert++) {
        block_read(&walk->block, norm, expert, &walk->checkpoint->file);
        units += walk->block.units;
        ok = record_inner_stages(walk, sublayer, expert, units, error);
        if (ok && expert->shared)
            shared = record_output(walk, sublayer, expert);
        else if (ok)
            routed = channels_hull(routed, record_output(walk, sublayer, expert), norm->width);
        progress_advance(walk->request->progress, 1);
    }
    if (ok && routed && sublayer->router.module) {
        mix_experts(walk, routed);
        struct stage_bound bound = channels_bound(routed, norm->width);
        for (size_t k = 0; shared && k < norm->width; k++)
            routed[k] = channel_sum(routed[k], shared[k]);
        bound = greater_bound(bound, channels_bound(routed, norm->width));
        walk_record(walk, STAGE_OUT, (struct stage_value){sublayer->module, .bound = bound});
    }
    free(shared);
    if (ok)
        return routed;
    free(routed);
    return NULL;
}

size_t feed_forward_steps(const struct model_walk *walk, const struct sublayer *sublayer)
{
    size_t steps = sublayer->expert_count;
    for (size_t i = 0; bounds_by_pairs(walk) && i < sublayer->expert_count; i++) {
        const struct stored_expert *const expert = &sublayer->experts[i];
        steps += bound_by_pairs_steps(expert->pre.weight.rows, expert->up.module != NULL,
                                      sublayer->norm.centred || expert->pre.bias.tensor, walk->model->quadratic);
    }
    return steps;
}
