#include "model/bounds/drift.h"

#include "base/memory.h"

#include <float.h>
#include <stdlib.h>

/* An activation that is written out in steps, as gelu_new is, rounds this often. A last layer stores its weight, its
 * sum, and that with its bias. */
enum { ACTIVATION_ROUNDINGS = 8, ROW_ROUNDINGS = 3, PANEL = 64 };

/* Such steps cancel, as in 1 + tanh, only while the input is within this. */
static const double cancelling_reach = 8;

/* PyTorch's own activations hold nothing larger in fp32 than this many times their input. */
static const double largest_step = 8;

static struct bounds widened(struct bounds bounds, double by)
{
    return (struct bounds){bounds.lo - by, bounds.hi + by};
}

struct bounds drifted_inputs(const struct feed_forward *block, size_t unit)
{
    const struct storing storing = block->norm->storing;
    const struct unit pre = block->pre.units[unit];
    /* The 2 covers the terms of higher order in the coarser unit. */
    const double coarser = storing.coarsest > storing.unit ? 2 * storing.coarsest / storing.unit : 1;
    return widened(unit_extent(pre), coarser * pre.drift);
}

static double activation_drift(const struct feed_forward *block, size_t unit)
{
    const struct storing storing = block->norm->storing;
    const struct bounds inputs = drifted_inputs(block, unit);
    const struct band_change change = band_change(&block->activation, inputs);
    const double moved =
        lesser(change.slope * block->pre.units[unit].drift + change.jumps, change.values.hi - change.values.lo);
    const double size =
        bounds_magnitude(block->activations[unit]) + moved + lesser(bounds_magnitude(inputs), cancelling_reach);
    return moved + roundings(storing.unit, ACTIVATION_ROUNDINGS) * (size + storing.floor);
}

static void drift_activations(void *context, struct matrix_panel units)
{
    const struct feed_forward *const block = context;
    for (size_t j = units.first; j < units.first + units.count; j++)
        block->hidden_drift[j] = block->norm->storing.unit > 0 ? activation_drift(block, j) : 0;
}

static double product_drift(const struct feed_forward *block, size_t unit, double of_activation)
{
    const struct storing storing = block->norm->storing;
    const struct bounds up = unit_extent(block->up.units[unit]);
    const double factor = bounds_magnitude((struct bounds){gate_factor(block, up.lo), gate_factor(block, up.hi)});
    const double of_factor = block->up.units[unit].drift + block->clamped * storing.unit * (factor + storing.floor);
    const double moved = of_activation * (factor + of_factor) + bounds_magnitude(block->activations[unit]) * of_factor;
    return moved + storing.unit * (bounds_magnitude(block->hidden[unit]) + moved + storing.floor);
}

void bound_rounded_stages(struct feed_forward *block, const double exact[STAGE_OUT],
                          struct stage_bound bounds[STAGE_OUT])
{
    for (enum stage stage = STAGE_PRE; stage < STAGE_OUT; stage++)
        bounds[stage] = (struct stage_bound){exact[stage], exact[stage]};
    for_each_panel(block->threads, block->units, PANEL, drift_activations, block);
    for (size_t j = 0; j < block->units; j++) {
        const double activation = bounds_magnitude(block->activations[j]) + block->hidden_drift[j];
        bounds[STAGE_PRE].rounded = greater(bounds[STAGE_PRE].rounded, unit_bound(block->pre.units[j]).rounded);
        bounds[STAGE_ACT].rounded = greater(bounds[STAGE_ACT].rounded, activation);
        if (!block->gated)
            continue;
        block->hidden_drift[j] = product_drift(block, j, block->hidden_drift[j]);
        bounds[STAGE_UP].rounded = greater(bounds[STAGE_UP].rounded, unit_bound(block->up.units[j]).rounded);
        bounds[STAGE_PRODUCT].rounded =
            greater(bounds[STAGE_PRODUCT].rounded, block->hidden[j].hi + block->hidden_drift[j]);
    }
    if (largest_step * bounds[STAGE_PRE].rounded > FLT_MAX)
        bounds[STAGE_ACT].rounded = INFINITY;
}

struct row_inputs row_inputs_new(struct storing storing, size_t count)
{
    const double relative = storing.unit > 0 ? roundings(storing.unit, ROW_ROUNDINGS) + float_sum_error(count) : 0;
    return (struct row_inputs){allocate(count, sizeof(double)), relative * storing.floor, relative, count};
}

void row_inputs_set(struct row_inputs *inputs, struct storing storing, size_t index, double size, double drift)
{
    inputs->weights[index] = drift + inputs->relative * (size + drift);
    inputs->constant += storing.floor * inputs->relative * (size + drift);
}

double row_drift(const struct row_inputs *inputs, const float *row, double bias)
{
    const double drift =
        absolute_dot(row, inputs->weights, inputs->count) + inputs->constant + inputs->relative * fabs(bias);
    return rounded_up(drift, drift);
}

struct drifting {
    const struct feed_forward *block;
    struct row_inputs inputs;
    double *drifts;
};

static void drift_outputs(void *context, struct matrix_panel channels)
{
    const struct drifting *const drifting = context;
    for (size_t k = channels.first; k < channels.first + channels.count; k++)
        drifting->drifts[k] =
            row_drift(&drifting->inputs, matrix32_row(drifting->block->out, k), drifting->block->out_bias[k]);
}

double *output_drifts(const struct feed_forward *block)
{
    const struct storing storing = block->norm->storing;
    struct drifting drifting = {block, row_inputs_new(storing, block->units), allocate(block->width, sizeof(double))};
    for (size_t j = 0; j < block->units; j++)
        row_inputs_set(&drifting.inputs, storing, j, bounds_magnitude(block->hidden[j]), block->hidden_drift[j]);
    for_each_panel(block->threads, block->width, PANEL, drift_outputs, &drifting);
    free(drifting.inputs.weights);
    return drifting.drifts;
}
