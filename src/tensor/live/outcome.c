#include "tensor/live/outcome.h"

#include "base/memory.h"
#include "tensor/figures.h"

#include <math.h>
#include <stdlib.h>

/* The history of amax that the package keeps for delayed scaling. */
enum { RECORDED_HISTORY = 1024 };
static const double fp16_max = 65504;

static bool is_fixed(const struct recipe *recipe)
{
    return recipe->kind == RECIPE_NONE || recipe->kind == RECIPE_STATIC;
}

bool live_check_request(const struct tensor_analysis *analysis, struct error *error)
{
    const char *const path = analysis->request.paths->items[0];
    if (analysis->quantity.functions.count || analysis->quantity.rotated)
        return fail_input(error, "%.200s holds histograms, and --fn, --def and --hadamard need the elements", path);
    for (size_t i = 0; i < analysis->storages.count; i++) {
        const struct storage *const storage = &analysis->storages.items[i];
        const struct recipe *const recipe = &storage->recipe;
        const bool recorded = (recipe->kind == RECIPE_TENSOR && !recipe->pow2 && !storage->by_formula) ||
                              (recipe->kind == RECIPE_DELAYED && recipe->history == RECORDED_HISTORY);
        if (!is_fixed(recipe) && !(recorded && is_for_linear_layers(&storage->format)))
            return fail_input(error,
                              "%.200s holds histograms, and '%s' needs the elements; use --scaling none or static:S, "
                              "or for 8 bits or fewer tensor or delayed",
                              path, recipe->name);
    }
    return true;
}

/* Notes the first of the peaks that overflows once it is multiplied, unless an earlier one has. */
static void find_first_overflow(const json_t *peaks, const struct storage *storage, double multiplier,
                                struct cast_figures *cast)
{
    for (size_t i = 0; i < json_array_size(peaks) && isnan(cast->first_saturated_step); i++) {
        const json_t *const peak = json_array_get(peaks, i), *const moment = json_array_get(peak, 2);
        double amax, inherited;
        if (!json_read_double(json_array_get(peak, 1), &amax) ||
            (isfinite(amax) && !storage_overflows(storage, amax * multiplier)))
            continue;
        cast->first_saturated_step = json_number_value(json_array_get(peak, 0));
        cast->outcome.moment = moment ? json_number_value(moment) : NAN;
        cast->outcome.inherits = json_read_double(json_array_get(peak, 3), &inherited) &&
                                 (isinf(inherited) || storage_overflows(storage, inherited * multiplier));
    }
}

/* Each call had a scale of its own, so the sums are taken as they were scaled, and then brought to the tensor's size.
 */
static bool cast_under_recipe(const json_t *parts, const struct storage *storage, const struct moments *unscaled,
                              struct cast_sums *sums, struct cast_figures *cast, struct error *error)
{
    struct moments scaled = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(parts); i++) {
        struct recorded_counts part;
        ok = recorded_counts_read(json_array_get(parts, i), &part, error);
        if (ok) {
            const double multiplier = part.scaled_to > 0 ? storage->format.max / part.scaled_to : 1;
            const struct cast_sums more =
                bins_cast(&part.bins, storage, (struct scaling){(float)multiplier, 1 / multiplier});
            const struct moments moments = bins_moments(&part.bins);
            cast_sums_add(sums, &more);
            moments_add(&scaled, &moments);
            find_first_overflow(part.peaks, storage, multiplier, cast);
        }
        free(part.bins.items);
    }
    if (scaled.nonzeros) {
        sums->of[SUM_SQUARED_ERROR] *= unscaled->squares / scaled.squares;
        sums->of[SUM_LOST_MASS] *= unscaled->mass / scaled.mass;
        sums->of[SUM_MASS] *= unscaled->mass / scaled.mass;
        sums->of[SUM_EXCESS] *= unscaled->mass / scaled.mass;
    }
    return ok;
}

static const json_t *parts_for(const struct recorded_tensor *tensor, const struct recipe *recipe)
{
    return json_object_get(tensor->recipes, recipe->kind == RECIPE_TENSOR ? "tensor" : "delayed");
}

/* Takes back the figures that would need elements which were not counted, or not scaled. */
static void drop_unknown_figures(const struct recorded_tensor *tensor, const struct storage *storage,
                                 const struct tensor_result *result, struct cast_figures *cast)
{
    const bool unscaled = !is_fixed(&storage->recipe) && !parts_for(tensor, &storage->recipe);
    if (!unscaled && !tensor->traits.only_large)
        return;
    cast->lost = cast->lost_share = cast->lost_mass = cast->bias = cast->relative_error = NAN;
    cast->window = (struct bounds){NAN, NAN};
    cast->held = !unscaled && !cast->outcome.overflows;
    const bool uncounted =
        cast->saturated > 0 && storage_overflows(storage, tensor->counted_from * storage->recipe.multiplier);
    if (unscaled || uncounted)
        cast->saturated = cast->broken = NAN;
    cast->saturated_share = cast->saturated == 0 && result->amax > 0 ? 0 : NAN;
}

bool live_cast(const struct tensor_analysis *analysis, const struct recorded_tensor *tensor,
               struct tensor_result *result, struct error *error)
{
    const struct recorded_counts *const counts = &tensor->counts;
    const struct moments moments = bins_moments(&counts->bins);
    struct cast_sums *const sums = allocate(analysis->storages.count, sizeof *sums);
    bool ok = true;
    result->traits = tensor->traits;
    result->gradient = tensor->traits.role == RECORDED_GRADIENT;
    result->estimated = counts->estimated && !tensor->traits.only_large;
    for (size_t i = 0; ok && i < analysis->storages.count; i++) {
        const struct storage *const storage = &analysis->storages.items[i];
        struct cast_figures *const cast = &result->casts[i];
        cast->outcome.moment = NAN;
        if (is_fixed(&storage->recipe)) {
            sums[i] = bins_cast(&counts->bins, storage, recipe_scaling(&storage->recipe, &storage->format, 0, 0));
            find_first_overflow(counts->peaks, storage, storage->recipe.multiplier, cast);
        } else {
            ok = cast_under_recipe(parts_for(tensor, &storage->recipe), storage, &moments, &sums[i], cast, error);
            result->estimated |= !tensor->traits.only_large;
        }
    }
    result->elements = counts->elements;
    tensor_figures_derive(analysis, &moments, sums, &counts->bins, result);
    result->elements = tensor->elements;
    for (size_t i = 0; i < analysis->storages.count; i++) {
        struct cast_figures *const cast = &result->casts[i];
        /* Under stochastic rounding, the last bit of a scale gives a chance of saturating that is no overflow. */
        const bool saturates =
            analysis->storages.items[i].recipe.kind == RECIPE_NONE ? cast->overflows_unscaled : cast->saturated >= 0.5;
        cast->outcome.overflows = result->nonfinite || saturates;
        cast->first_saturated_step = tensor->has_steps ? cast->first_saturated_step : NAN;
        drop_unknown_figures(tensor, &analysis->storages.items[i], result, cast);
    }
    free(sums);
    return ok;
}

static enum excuse excuse_for(const struct tensor_analysis *analysis, const struct tensor_result *result, size_t index)
{
    const struct format *const format = &analysis->storages.items[index].format;
    const struct row_traits *const traits = &result->traits;
    if (is_for_linear_layers(format)) {
        const bool has_inputs = analysis->recording.rows_of[RECORDED_INPUT] > 0;
        const bool cast = has_inputs ? traits->role == RECORDED_INPUT : !traits->only_large;
        return cast ? EXCUSE_NONE : EXCUSE_NOT_CAST;
    }
    if (traits->absorbed && format->max >= fp16_max)
        return EXCUSE_ABSORBED;
    if (result->nonfinite)
        return EXCUSE_NONE;
    /* In a model that runs in 16 bits, the square has this excuse only if it is really held in fp32. */
    if (traits->norm_square && (traits->wide || !analysis->recording.mixed))
        return EXCUSE_NORM_SQUARE;
    return traits->wide && format_width(format) <= 16 ? EXCUSE_WIDE : EXCUSE_NONE;
}

bool live_excuse(struct tensor_analysis *analysis, struct error *error)
{
    for (size_t i = 0; i < analysis->storages.count; i++) {
        const struct storage *const storage = &analysis->storages.items[i];
        if (!is_fixed(&storage->recipe) && !analysis->recording.rows_of[RECORDED_INPUT])
            return fail_input(error,
                              "these histograms have no input of a linear layer, which is what '%s' scales; use "
                              "--scaling none or static:S",
                              storage->recipe.name);
        size_t judged = 0;
        for (size_t r = 0; r < analysis->result_count; r++) {
            struct cast_figures *const cast = &analysis->results[r]->casts[i];
            cast->outcome.excuse = excuse_for(analysis, analysis->results[r], i);
            cast->held |= cast->outcome.excuse != EXCUSE_NONE && cast->outcome.excuse != EXCUSE_NOT_CAST;
            judged += cast->outcome.excuse == EXCUSE_NONE;
        }
        if (!judged)
            return fail_input(error, "none of the recorded tensors would be stored in %s, so there is nothing to judge",
                              storage->format.name);
    }
    return true;
}
