/* The summary, then a line for each tensor, worst first, then the recipes side by side, and what to do. */
#include "base/memory.h"
#include "tensor/words/phrases.h"

#include <math.h>
#include <stdlib.h>

static void add_share(struct table *table, struct extreme share, bool alarming)
{
    table_cell(table, alarming ? TONE_WARNING : TONE_PLAIN, "%s", digits_share(share.value).text);
}

static bool has_steps(const struct tensor_study *study)
{
    const struct tensor_result *const first = study->rankings.trend.first;
    return first && first->name;
}

static void add_trend(struct table *table, const struct ranked_layer *ranked)
{
    const struct layer *const layer = ranked->layer;
    const double step = layer->first->casts[ranked->shown.storage].first_saturated_step;
    table_cell(table, TONE_PLAIN, "%s -> %s", digits_magnitude(layer->first->amax).text,
               digits_magnitude(layer->last->amax).text);
    table_cell(table, TONE_PLAIN, "%s", isnan(step) ? "never" : phrase_printf("step %s", digits_exact(step).text).text);
}

static void add_layer(struct table *table, const struct tensor_study *study, const struct ranked_layer *ranked)
{
    const struct layer *const layer = ranked->layer;
    const struct recipe *const best = &study->analysis.storages.items[ranked->best.storage].recipe;
    const double headroom = layer->peak->casts[ranked->shown.storage].headroom;
    table_cell(table, TONE_PLAIN, "%s", phrase_tensor(layer->first).text);
    table_cell(table, layer->nonfinite ? TONE_BAD : TONE_PLAIN, "%s",
               layer->nonfinite ? "inf/NaN" : digits_magnitude(layer->peak->amax).text);
    table_cell(table, ranked->overflows ? TONE_BAD : TONE_PLAIN, "%s",
               digits_magnitude(layer->nonfinite ? NAN : headroom).text);
    add_share(table, ranked->shown.saturated_share, ranked->overflows);
    add_share(table, ranked->shown.lost_share, ranked->shown.lost_share.value > NOTABLE_LOSS);
    if (has_steps(study))
        add_trend(table, ranked);
    if (ranked->best.held)
        table_cell(table, TONE_GOOD, "%s", best->kind == RECIPE_NONE ? "no scaling" : best->name);
    else
        table_cell(table, TONE_BAD, "not held");
    table_end_row(table);
}

static void add_layers(struct report *report, const struct tensor_study *study, size_t index)
{
    const struct format_ranking *const ranking = &study->rankings.formats[index];
    struct part *const heading =
        report_heading(report, ranking->format->name, "Worst first. Magnitudes %s; shares of the non-zeros, under %s.",
                       phrase_stage(study).text, phrase_recipe(study, ranking->shown->storage).text);
    heading->rank = index < FORMATS_IN_DETAIL ? (int)index + 1 : RANK_LAST_ON_PAGE;
    struct table *const table = report_table(report, has_steps(study) ? "lrrrrrrl" : "lrrrrl", 0);
    table_headings(table, "tensor,largest,headroom,saturated,underflow");
    table_headings(table, has_steps(study) ? "first -> last,saturates,best recipe" : "best recipe");
    table_end_row(table);
    for (size_t i = 0; i < study->rankings.layer_count; i++) {
        table->rank = (int)size_min(i + 1, RANK_ALL);
        add_layer(table, study, &ranking->layers[i]);
    }
}

static void add_recipe(struct table *table, const struct tensor_study *study, const struct assessment *recipe)
{
    const struct storage *const storage = &study->analysis.storages.items[recipe->storage];
    const struct held_limits *const limits = &storage->limits;
    const size_t layers = study->rankings.layer_count;
    table_cell(table, TONE_PLAIN, "%s", storage->format.name);
    table_cell(table, TONE_PLAIN, "%s", storage->recipe.name);
    add_share(table, recipe->relative_error, recipe->relative_error.value > limits->relative_error);
    add_share(table, recipe->bias, fabs(recipe->bias.value) > limits->bias);
    add_share(table, recipe->saturated_share, false);
    add_share(table, recipe->lost_share, recipe->lost_share.value > NOTABLE_LOSS);
    add_share(table, recipe->lost_mass, recipe->lost_mass.value > limits->lost_mass);
    const enum tone tone = recipe->held == layers ? TONE_GOOD : TONE_BAD;
    if (layers == 1)
        table_cell(table, tone, "%s", recipe->held ? "yes" : "no");
    else
        table_cell(table, tone, "%zu of %zu", recipe->held, layers);
    table_end_row(table);
}

/* Where there is no room for all, each format keeps its recommended recipe. */
static void add_recipes(struct report *report, const struct tensor_study *study)
{
    enum { RECIPES_FOR_A_TENSOR = 4 };
    const struct format_ranking *const formats = study->rankings.formats, *const end =
                                                                              formats + study->rankings.format_count;
    report_heading(report, "Recipes", "%sHeld: not much worse than a plain Gaussian in that format.",
                   study->analysis.result_count > 1 ? "Each figure at its worst. " : "")
        ->rank = 1;
    struct table *const table = report_table(report, "llr", 0);
    table_headings(table, "format,scaling,error,bias,saturated,underflow,its mass,held");
    table_end_row(table);
    size_t others = study->rankings.format_count;
    for (const struct format_ranking *ranking = formats; ranking < end; ranking++) {
        for (const struct assessment *recipe = ranking->recipes; recipe < ranking->recipes + ranking->recipe_count;
             recipe++) {
            const size_t place = recipe == ranking->chosen ? (size_t)(ranking - formats) : others++;
            table->rank = (int)(place / RECIPES_FOR_A_TENSOR) + 1;
            add_recipe(table, study, recipe);
        }
    }
}

void tensor_add_parts(const struct tensor_study *study, struct report *report)
{
    for (size_t i = 0; i < study->rankings.format_count; i++)
        add_layers(report, study, i);
    if (study->rankings.has_nonzeros)
        add_recipes(report, study);
    tensor_add_what_to_do(report);
}

void tensor_add_what_to_do(struct report *report)
{
    bool first = true;
    for (const struct finding *finding = report->findings; finding < report->findings + report->finding_count;
         finding++) {
        if (strcmp(finding->kind, "advice") != 0)
            continue;
        if (first)
            report_heading(report, "What to do", "%s", finding->text);
        else
            report_paragraph(report, TONE_PLAIN, "", "%s", finding->text);
        first = false;
    }
}
