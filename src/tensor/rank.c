#include "tensor/rank.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void extend_layer(struct layer *layer, const struct tensor_result *result)
{
    layer->first = layer->first ? layer->first : result;
    layer->last = result;
    if (!layer->peak || result->amax > layer->peak->amax)
        layer->peak = result;
    if (!layer->nonfinite && result->nonfinite)
        layer->nonfinite = result;
}

static void add_layer(struct tensor_rankings *rankings, const struct tensor_result *first)
{
    struct layer layer = {0};
    for (const struct tensor_result *result = first; result; result = layer_next(result))
        extend_layer(&layer, result);
    rankings->finite_layers += layer.nonfinite == NULL;
    rankings->nonfinite_layers += layer.nonfinite != NULL;
    rankings->gradient_layers += first->gradient;
    APPEND(rankings->layers, rankings->layer_count, layer);
}

static void consider_trend(struct tensor_rankings *rankings, const struct tensor_result *first)
{
    struct layer trend = {first, first, first, NULL};
    for (const struct tensor_result *result = first; result; result = result->later)
        extend_layer(&trend, result);
    if (!rankings->trend.peak || trend.peak->amax > rankings->trend.peak->amax)
        rankings->trend = trend;
}

static void survey_results(const struct tensor_analysis *analysis, struct tensor_rankings *rankings)
{
    for (size_t r = 0; r < analysis->result_count; r++) {
        const struct tensor_result *const result = analysis->results[r];
        if (!result->earlier || !result->name)
            add_layer(rankings, result);
        if (!result->earlier && result->later)
            consider_trend(rankings, result);
        rankings->has_nonzeros |= result->nonzeros > 0;
        rankings->peak = result->amax > rankings->peak->amax ? result : rankings->peak;
        for (size_t i = 0; !rankings->first_overflow && i < analysis->storages.count; i++)
            if (result->nonfinite || result->casts[i].overflows_unscaled)
                rankings->first_overflow = result;
    }
}

static void reach(struct extreme *extreme, double value, const struct tensor_result *at)
{
    if (fabs(value) > fabs(extreme->value))
        *extreme = (struct extreme){value, at};
}

static void assess(struct assessment *assessment, const struct layer *layer)
{
    bool held = true;
    for (const struct tensor_result *result = layer->first; result; result = layer_next(result)) {
        const struct cast_figures *const cast = &result->casts[assessment->storage];
        if (cast->outcome.excuse != EXCUSE_NONE)
            continue;
        reach(&assessment->relative_error, cast->broken > 0 ? INFINITY : cast->relative_error, result);
        reach(&assessment->bias, cast->bias, result);
        reach(&assessment->saturated_share, cast->saturated_share, result);
        reach(&assessment->lost_share, cast->lost_share, result);
        reach(&assessment->lost_mass, cast->lost_mass, result);
        reach(&assessment->broken, cast->broken, result);
        held &= cast->held;
    }
    assessment->held += held;
}

static struct assessment assessment_of(size_t storage, const struct layer *layer)
{
    struct assessment assessment = {.storage = storage};
    assess(&assessment, layer);
    return assessment;
}

/* A few outliers can hold the whole norm, so the error alone would hide the loss. */
static double harm(const struct assessment *assessment)
{
    return assessment->relative_error.value + assessment->lost_mass.value;
}

/* `possible` is how many layers any storage could hold. */
static bool is_better(const struct tensor_analysis *analysis, const struct assessment *a, const struct assessment *b,
                      size_t possible)
{
    const enum recipe_kind a_kind = analysis->storages.items[a->storage].recipe.kind;
    const enum recipe_kind b_kind = analysis->storages.items[b->storage].recipe.kind;
    if (a->held != b->held)
        return a->held > b->held;
    return a->held && a->held == possible && a_kind != b_kind ? a_kind < b_kind : harm(a) < harm(b);
}

static struct ranked_layer rank_layer(const struct tensor_analysis *analysis, const struct format_ranking *ranking,
                                      const struct layer *layer)
{
    struct ranked_layer ranked = {.layer = layer, .shown = assessment_of(ranking->shown->storage, layer)};
    ranked.best = ranked.shown;
    for (const struct assessment *recipe = ranking->recipes; recipe < ranking->recipes + ranking->recipe_count;
         recipe++) {
        const struct assessment assessment = assessment_of(recipe->storage, layer);
        if (is_better(analysis, &assessment, &ranked.best, 1))
            ranked.best = assessment;
        ranked.chosen_holds |= recipe == ranking->chosen && assessment.held;
    }
    for (const struct tensor_result *result = layer->first; result; result = layer_next(result)) {
        const struct cast_figures *const cast = &result->casts[ranking->shown->storage];
        ranked.overflows |= cast->overflows_unscaled && cast->outcome.excuse == EXCUSE_NONE;
    }
    return ranked;
}

/* Greater is worse, and an earlier figure outweighs a later one. */
enum { SEVERITIES = 5 };

static void severity_of(const struct ranked_layer *ranked, double severity[SEVERITIES])
{
    const struct layer *const layer = ranked->layer;
    severity[0] = layer->nonfinite ? -(double)layer->nonfinite->number : -INFINITY;
    severity[1] = ranked->overflows ? layer->peak->amax : 0;
    severity[2] = ranked->shown.held ? 0 : harm(&ranked->shown);
    severity[3] = layer->peak->amax;
    severity[4] = -(double)layer->first->number;
}

static int compare_layers(const void *a, const void *b)
{
    double left[SEVERITIES], right[SEVERITIES];
    severity_of(a, left);
    severity_of(b, right);
    for (size_t i = 0; i < SEVERITIES; i++)
        if (left[i] != right[i])
            return left[i] > right[i] ? -1 : 1;
    return 0;
}

static void follow_shown(const struct tensor_analysis *analysis, bool only_gradients, struct format_ranking *ranking)
{
    const size_t storage = ranking->shown->storage;
    ranking->window = (struct bounds){NAN, NAN};
    for (size_t r = 0; r < analysis->result_count; r++) {
        const struct tensor_result *const result = analysis->results[r], *const first = ranking->first_saturated;
        const struct cast_figures *const cast = &result->casts[storage];
        if (result->gradient == only_gradients && cast->outcome.excuse == EXCUSE_NONE)
            ranking->window =
                (struct bounds){fmax(ranking->window.lo, cast->window.lo), fmin(ranking->window.hi, cast->window.hi)};
        const bool starts = (cast->saturated > 0 || result->nonfinite) && !isnan(cast->first_saturated_step);
        if (starts && (!first || cast->first_saturated_step < first->casts[storage].first_saturated_step))
            ranking->first_saturated = result;
    }
}

static void choose_remedy(const struct tensor_analysis *analysis, const struct tensor_rankings *rankings,
                          struct format_ranking *ranking)
{
    if (format_width(ranking->format) <= 8 ||
        analysis->storages.items[ranking->shown->storage].recipe.kind != RECIPE_NONE)
        return;
    bool needs_scale = false;
    for (const struct ranked_layer *ranked = ranking->layers; ranked < ranking->layers + rankings->layer_count;
         ranked++) {
        ranking->keeps_wide |= ranked->overflows && !ranked->layer->first->gradient;
        needs_scale |= !ranked->shown.held && !ranked->layer->nonfinite && ranked->layer->first->gradient;
    }
    ranking->takes_loss_scale = needs_scale && ranking->window.lo <= ranking->window.hi;
}

static void rank_format(const struct tensor_analysis *analysis, const struct tensor_rankings *rankings,
                        struct format_ranking *ranking)
{
    ranking->shown = ranking->chosen = ranking->recipes;
    for (struct assessment *recipe = ranking->recipes; recipe < ranking->recipes + ranking->recipe_count; recipe++) {
        for (size_t i = 0; i < rankings->layer_count; i++)
            assess(recipe, &rankings->layers[i]);
        if (analysis->storages.items[recipe->storage].recipe.kind == RECIPE_NONE)
            ranking->shown = recipe;
        if (is_better(analysis, recipe, ranking->chosen, rankings->finite_layers))
            ranking->chosen = recipe;
    }
    ranking->layers = allocate(rankings->layer_count, sizeof *ranking->layers);
    for (size_t i = 0; i < rankings->layer_count; i++) {
        ranking->layers[i] = rank_layer(analysis, ranking, &rankings->layers[i]);
        ranking->overflowing += ranking->layers[i].overflows;
    }
    qsort(ranking->layers, rankings->layer_count, sizeof *ranking->layers, compare_layers);
    follow_shown(analysis, rankings->gradient_layers > 0, ranking);
    choose_remedy(analysis, rankings, ranking);
}

/* nvfp4 is the same storage under every format, so it comes once. */
static void add_storage(const struct storage_list *storages, size_t index, struct tensor_rankings *rankings)
{
    const struct storage *const storage = &storages->items[index];
    size_t f = 0;
    while (f < rankings->format_count && strcmp(rankings->formats[f].format->name, storage->format.name) != 0)
        f++;
    if (f == rankings->format_count)
        APPEND(rankings->formats, rankings->format_count, (struct format_ranking){.format = &storage->format});
    struct format_ranking *const ranking = &rankings->formats[f];
    for (size_t i = 0; i < ranking->recipe_count; i++)
        if (strcmp(storages->items[ranking->recipes[i].storage].recipe.name, storage->recipe.name) == 0)
            return;
    APPEND(ranking->recipes, ranking->recipe_count, (struct assessment){.storage = index});
}

struct tensor_rankings tensor_rankings_of(const struct tensor_analysis *analysis)
{
    struct tensor_rankings rankings = {.peak = analysis->results[0]};
    survey_results(analysis, &rankings);
    for (size_t i = 0; i < analysis->storages.count; i++)
        add_storage(&analysis->storages, i, &rankings);
    for (size_t i = 0; i < rankings.format_count; i++)
        rank_format(analysis, &rankings, &rankings.formats[i]);
    return rankings;
}

void tensor_rankings_free(struct tensor_rankings *rankings)
{
    for (size_t i = 0; i < rankings->format_count; i++) {
        free(rankings->formats[i].recipes);
        free(rankings->formats[i].layers);
    }
    free(rankings->formats);
    free(rankings->layers);
    *rankings = (struct tensor_rankings){0};
}
