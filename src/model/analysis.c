#include "model/analysis.h"

#include "base/memory.h"
#include "model/activation.h"
#include "model/bounds/ascent.h"
#include "model/bounds/blas.h"
#include "model/bounds/stages.h"
#include "model/bounds/tighten.h"
#include "model/bounds/witness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The layer that computes each stage. The activation and the product belong to the block itself. */
static const enum layer stage_layers[STAGE_COUNT] = {LAYER_NORM,  LAYER_PRE,   LAYER_UP,
                                                     LAYER_COUNT, LAYER_COUNT, LAYER_OUT};

/* Keeps the point as the stage's witness, unless it has a better one. */
static void try_witness(const struct feed_forward *block, enum stage stage, const double *point,
                        struct stage_result *result)
{
    float *const witness = witness_of(block, point);
    const double reached = replay(block, stage, witness);
    if (result->witness && fabs(reached) <= fabs(result->reached)) {
        free(witness);
        return;
    }
    free(result->witness);
    result->witness = witness;
    result->reached = reached;
}

/* Of the formats in which the verdict is open, the least limit above `above`; infinity if there is none. */
static double next_open_limit(const struct stage_result *result, struct format_list formats, double above)
{
    double limit = INFINITY;
    for (const struct format *format = formats.items; format < formats.items + formats.count; format++)
        if (safety_of(result, format) == SAFETY_OPEN && safe_limit(format) > above)
            limit = lesser(limit, safe_limit(format));
    return limit;
}

/* No bound can go below what was reached, so the limits under that are left to the search. */
static void settle_open_verdicts(const struct feed_forward *block, struct format_list formats, struct out_bound *bound,
                                 double *point, struct stage_result *result)
{
    for (double limit = fabs(result->reached); isfinite(limit = next_open_limit(result, formats, limit));) {
        tighten(block, limit, bound);
        result->bound = out_bound_largest(block, bound);
    }
    if (isfinite(next_open_limit(result, formats, 0))) {
        search_outputs(block, bound->outputs, SEARCH_THOROUGH, point);
        try_witness(block, STAGE_OUT, point, result);
    }
}

static void analyse_out(const struct feed_forward *block, const struct model_result *model, double *point,
                        struct stage_result *result)
{
    struct out_bound bound = bound_by_units(block);
    if (!model->quick)
        bound_by_pairs(block, model->quadratic, &bound);
    result->bound = out_bound_largest(block, &bound);
    result->reached = NAN;
    if (!model->quick) {
        search_outputs(block, bound.outputs, SEARCH_BRIEF, point);
        try_witness(block, STAGE_OUT, point, result);
        settle_open_verdicts(block, model->formats, &bound, point, result);
    }
    out_bound_free(&bound);
}

static bool analyse_block(struct feed_forward *block, const struct formula *activation,
                          const struct model_result *model, struct block_result *result, struct error *error)
{
    const struct matrix points = matrix_new(STAGE_COUNT, block->width);
    double bounds[STAGE_OUT];
    const bool ok = bound_stages(block, activation, bounds, points, error);
    for (enum stage stage = 0; ok && stage < STAGE_OUT; stage++) {
        if (!has_stage(model, stage))
            continue;
        result->stages[stage].bound = bounds[stage];
        try_witness(block, stage, matrix_row(points, stage), &result->stages[stage]);
    }
    if (ok) {
        result->dead_units = count_dead_units(block);
        analyse_out(block, model, matrix_row(points, STAGE_OUT), &result->stages[STAGE_OUT]);
    }
    free(points.values);
    return ok;
}

/* The witnesses are replayed without BLAS, so this would notice a library that computes wrongly. */
static bool check_consistent(const struct block_result *result, struct error *error)
{
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
        if (fabs(result->stages[stage].reached) > result->stages[stage].bound)
            return fail_environment(error,
                                    "an input passes the bound on %s, so no verdict can be trusted; this is a "
                                    "fault in actprec or in the BLAS library",
                                    stage_names[stage]);
    return true;
}

static size_t count_units_over(const struct feed_forward *block, enum stage stage, const struct format *format)
{
    size_t count = 0;
    for (size_t j = 0; stage_counts_units(stage) && j < block->units; j++) {
        const struct bounds extent = stage_extent(block, stage, j);
        count += format_overflows(format, extent.lo) || format_overflows(format, extent.hi);
    }
    return count;
}

static void add_rows(const struct feed_forward *block, const struct stored_block *stored, size_t index,
                     struct model_result *model)
{
    struct block_result *const result = &model->blocks[index];
    result->module = copy_string(stored->module);
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
        if (!has_stage(model, stage))
            continue;
        const enum layer layer = stage_layers[stage];
        result->stages[stage].module =
            copy_string(layer == LAYER_COUNT ? stored->module : stored->layers[layer].module);
        result->stages[stage].units = stage == STAGE_NORM || stage == STAGE_OUT ? block->width : block->units;
        for (const struct format *format = model->formats.items; format < model->formats.items + model->formats.count;
             format++)
            APPEND(model->rows, model->row_count,
                   (struct model_row){index, stage, format, safety_of(&result->stages[stage], format),
                                      count_units_over(block, stage, format)});
    }
}

static bool analyse_blocks(const struct checkpoint *checkpoint, const struct model_request *request,
                           const struct formula *activation, struct model_result *model, struct error *error)
{
    const size_t threads = model->quick ? request->threads : size_min(request->threads, MAX_BLAS_CALLERS);
    struct feed_forward block = block_new(&checkpoint->config, threads, request->progress);
    const size_t steps = 1 + (model->quick ? 0 : bound_by_pairs_steps(&block, model->quadratic));
    progress_expect(request->progress, steps * checkpoint->block_count);
    bool ok = true;
    for (size_t i = 0; ok && i < checkpoint->block_count; i++) {
        ok = block_read(&block, checkpoint, i, error) &&
             ((analyse_block(&block, activation, model, &model->blocks[i], error) &&
               check_consistent(&model->blocks[i], error)) ||
              fail_within(error, "%.200s", checkpoint->blocks[i].module));
        if (ok)
            add_rows(&block, &checkpoint->blocks[i], i, model);
        progress_advance(request->progress, 1);
    }
    block_free(&block);
    return ok && tensor_file_check_unchanged(&checkpoint->file, error);
}

static struct model_result empty_result(const struct checkpoint *checkpoint, const struct model_request *request,
                                        const struct function *function)
{
    const struct model_config *const config = &checkpoint->config;
    const size_t count = request->formats.count;
    struct format *const formats = allocate(count, sizeof *formats);
    memcpy(formats, request->formats.items, count * sizeof *formats);
    return (struct model_result){.name = copy_string(request->name),
                                 .type = copy_string(config->type_name),
                                 .activation = copy_string(function->label),
                                 .gated = config->gated,
                                 .quadratic = function->activation->quadratic,
                                 .quick = request->quick,
                                 .replaced = request->activation != NULL,
                                 .width = config->width,
                                 .units = config->units,
                                 .formats = {formats, count},
                                 .blocks = allocate(checkpoint->block_count, sizeof(struct block_result)),
                                 .block_count = checkpoint->block_count};
}

bool model_analyse(const struct checkpoint *checkpoint, const struct model_request *request, struct model_result *model,
                   struct error *error)
{
    *model = (struct model_result){0};
    struct function function;
    bool ok = choose_activation(&checkpoint->config, request->activation, &function, error) &&
              (request->quick || blas_load(error));
    if (ok) {
        *model = empty_result(checkpoint, request, &function);
        const struct formula activation = function_exact(&function, ORDER_VALUE);
        ok = analyse_blocks(checkpoint, request, &activation, model, error);
        expr_free(activation.expr);
    }
    function_free(&function);
    return ok;
}
