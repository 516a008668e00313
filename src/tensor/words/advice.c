/* What to do about a tensor report: which tensors to keep in a wider format, and what else to try. */
#include "base/memory.h"
#include "tensor/words/phrases.h"

enum { NAMES_SHOWN = 6, LIST_LENGTH = 200 };

typedef bool layer_test(const struct ranked_layer *ranked);

static bool is_nonfinite(const struct ranked_layer *ranked)
{
    return ranked->layer->nonfinite != NULL;
}

static bool overflows_forward(const struct ranked_layer *ranked)
{
    return ranked->overflows && !ranked->layer->first->gradient && !is_nonfinite(ranked);
}

static bool fails_chosen(const struct ranked_layer *ranked)
{
    return !ranked->chosen_holds && !is_nonfinite(ranked);
}

static bool is_near_ceiling(const struct ranked_layer *ranked)
{
    return ranked->shown.held && ranked->layer->peak->casts[ranked->shown.storage].headroom < (double)SLIM_HEADROOM;
}

/* Advises "BEFORE names AFTER" if any layer passes the test. The finding has a row for each of them. */
static void advise_on(const struct tensor_study *study, const struct format_ranking *ranking, layer_test *test,
                      const char *before, const char *after, struct report *report)
{
    const struct ranked_layer *const end = ranking->layers + study->rankings.layer_count;
    struct text names = {0};
    size_t count = 0, named = 0;
    for (const struct ranked_layer *ranked = ranking->layers; ranked < end; ranked++)
        if (test(ranked) && ++count <= NAMES_SHOWN && names.length < LIST_LENGTH)
            text_printf(&names, "%s%s", named++ ? ", " : "", phrase_tensor(ranked->layer->first).text);
    if (count > named)
        text_printf(&names, " and %s more", digits_grouped(count - named).text);
    struct finding *const finding =
        count ? report_find(report, "advice", "%s %s%s", before, text_string(&names), after) : NULL;
    for (const struct ranked_layer *ranked = ranking->layers; finding && ranked < end; ranked++)
        if (test(ranked))
            finding_add_row(finding, tensor_row(&study->analysis, ranked->layer->peak, ranking->shown->storage));
    text_free(&names);
}

/* NULL if no recipe is likely to do better. */
static const char *next_to_try(const struct tensor_study *study, const struct storage *storage)
{
    const struct recipe *const recipe = &storage->recipe;
    const int width = format_width(&storage->format);
    if (storage->by_formula)
        return "compare your rule with the recipe's own, by leaving out --scale-rule";
    if (recipe->tensor_amax != TENSOR_AMAX_CURRENT && !recipe->width)
        return "try a scale from the current data (--scaling tensor,block:128)";
    if (width > 8)
        return NULL;
    if (!recipe->width || recipe->width > 16)
        return width > 4 ? "try smaller blocks (--scaling block:16,mx:ceil)" : "try smaller blocks (--scaling nvfp4)";
    return study->analysis.quantity.rotated ? NULL : "try spreading the outliers (--hadamard 16)";
}

static void advise_unheld(const struct tensor_study *study, const struct format_ranking *ranking, struct report *report)
{
    const size_t chosen = ranking->chosen->storage;
    const char *const remedy = next_to_try(study, &study->analysis.storages.items[chosen]);
    const struct phrase before = phrase_printf("%s: %s%skeep in a wider format:", ranking->format->name,
                                               remedy ? remedy : "", remedy ? "; failing that, " : "");
    const struct phrase rest = phrase_printf(". For the rest, use %s.", phrase_recipe(study, chosen).text);
    advise_on(study, ranking, fails_chosen, before.text, ranking->chosen->held ? rest.text : ".", report);
}

static void advise_use(const struct tensor_study *study, const struct format_ranking *ranking, const char *what,
                       struct report *report)
{
    struct finding *const finding = report_find(report, "advice", "%s: use %s%s.", ranking->format->name, what,
                                                study->rankings.nonfinite_layers ? " for the rest" : "");
    finding_add_row(finding, tensor_row(&study->analysis, study->rankings.peak, ranking->chosen->storage));
}

static void advise_format(const struct tensor_study *study, const struct format_ranking *ranking, struct report *report)
{
    const struct format *const format = ranking->format;
    const size_t chosen = ranking->chosen->storage;
    if (ranking->keeps_wide)
        advise_on(study, ranking, overflows_forward,
                  phrase_printf("%s: keep in %s:", format->name, phrase_wider(format)).text, ".", report);
    if (ranking->takes_loss_scale)
        advise_use(study, ranking, phrase_printf("a loss scale %s", phrase_window(ranking->window).text).text, report);
    const bool settled = ranking->keeps_wide || ranking->takes_loss_scale;
    if (!settled && ranking->chosen->held < study->rankings.finite_layers)
        advise_unheld(study, ranking, report);
    else if (!settled && study->rankings.finite_layers)
        advise_use(study, ranking, phrase_recipe(study, chosen).text, report);
    if (ranking->keeps_wide || study->analysis.storages.items[chosen].recipe.kind == RECIPE_NONE)
        advise_on(study, ranking, is_near_ceiling,
                  phrase_printf("%s: the headroom is under %d in", format->name, SLIM_HEADROOM).text,
                  format_width(format) > 8 ? "; a wider format is safer there." : "; a scale from the data is safer.",
                  report);
}

void tensor_add_advice(const struct tensor_study *study, struct report *report)
{
    const struct tensor_rankings *const rankings = &study->rankings;
    advise_on(study, rankings->formats, is_nonfinite, "Compute in fp32 or bf16 whatever makes",
              ", and capture again: later layers may only inherit the fault.", report);
    for (size_t i = 0; rankings->has_nonzeros && i < size_min(rankings->format_count, FORMATS_IN_DETAIL); i++)
        advise_format(study, &rankings->formats[i], report);
}
