#include "model/walk.h"

#include "base/memory.h"

#include <float.h>
#include <stdlib.h>

enum { LAYER_PANEL = 64 };

static void name_stage(const struct model_walk *walk, struct stage_result *result, const struct stage_value *value)
{
    free(result->module);
    free(result->computed_by);
    free(result->loaded_module);
    result->module = copy_string(value->module);
    result->computed_by = copy_string(value->computed_by ? value->computed_by : value->module);
    result->loaded_module =
        checkpoint_loaded_name(walk->checkpoint, value->computed_by ? value->computed_by : value->module);
}

struct stage_result *walk_record(struct model_walk *walk, enum stage stage, struct stage_value value)
{
    struct stage_result **const place = &walk->model->blocks[walk->block_number].stages[stage];
    const bool is_first = *place == NULL;
    if (is_first) {
        *place = allocate(1, sizeof **place);
        (*place)->reached = NAN;
    }
    struct stage_result *const result = *place;
    const bool goes_further = value.witness && !(fabs(value.reached) <= fabs(result->reached));
    /* The names go with the witness, so that it can be given to the right layer. */
    if (is_first || goes_further || (!result->witness && value.bound.exact > result->bound.exact))
        name_stage(walk, result, &value);
    result->units = size_max(result->units, value.units);
    result->bound = greater_bound(result->bound, value.bound);
    free(goes_further ? result->witness : value.witness);
    if (goes_further) {
        result->witness = value.witness;
        result->witness_width = value.witness_width;
        result->reached = value.reached;
    }
    return result;
}

struct normalisation walk_norm(struct model_walk *walk, enum stage stage, const char *module,
                               const struct stored_norm *stored)
{
    const struct normalisation norm = norm_read(stored, 1, walk->model->storing);
    double *const point = allocate(norm.width, sizeof *point);
    const struct stage_bound bound = norm_bound(&norm, point);
    float *const witness = norm_witness(&norm, point);
    walk_record(walk, stage,
                (struct stage_value){module, stored->module, norm.width, bound, norm_replay(&norm, witness), witness,
                                     norm.width});
    free(point);
    return norm;
}

void walk_square(struct model_walk *walk, struct stage_result *result, struct stage_bound bound, size_t width)
{
    walk->model->largest_square = greater(walk->model->largest_square, bound.exact * bound.exact);
    /* bf16 holds values whose squares overflow the normalisation's own fp32. */
    if (bound.rounded * bound.rounded * (double)width > FLT_MAX / 4)
        result->bound.rounded = INFINITY;
}

struct unit *walk_layer(struct model_walk *walk, enum stage stage, const char *module, const struct normalisation *norm,
                        const struct stored_layer *layer)
{
    struct unit *const units = norm_fold_layer(norm, layer, LAYER_PANEL, walk->threads, NULL, NULL);
    const struct layer_peak peak = norm_layer_peak(norm, layer, units);
    walk_record(walk, stage,
                (struct stage_value){module, layer->module, layer->weight.rows, peak.bound, peak.reached, peak.witness,
                                     norm->width});
    tensor_file_release_pages(&walk->checkpoint->file);
    return units;
}
