/* What to do about a tensor report: which tensors to keep in a wider format, and what else to try. */
#include "base/memory.h"
#include "output/tensor/phrases.h"

enum { NAMES_SHOWN = 6, LIST_LENGTH = 200 };

typedef bool layer_test(const struct ranked_layer *ranked);

static bool is_nonfinite(const struct ranked_layer *ranked)
{
    return ranked->layer->nonfinite != NULL;
}

static bool fails_unscaled(const struct ranked_layer *ranked)
{
    return !ranked->shown.held && !is_nonfinite(ranked);
}

static bool fails_chosen(const struct ranked_layer *ranked)
{
    return !ranked->chosen_holds && !is_nonfinite(ranked);
}

static bool is_near_ceiling(const struct ranked_layer *ranked)
{
    return ranked->shown.held && ranked->layer->peak->casts[ranked->shown.storage].headroom < SLIM_HEADROOM;
}

/* Advises "BEFORE names AFTER" if any layer passes the test. The finding has a row for each of them. */
static void advise_on(const struct tensor_report *report, const struct format_ranking *ranking, layer_test *test,
                      const char *before, const char *after, struct summary *summary)
{
    const struct ranked_layer *const end = ranking->layers + report->rankings.layer_count;
    struct text names = {0};
    size_t count = 0, named = 0;
    for (const struct ranked_layer *ranked = ranking->layers; ranked < end; ranked++)
        if (test(ranked) && ++count <= NAMES_SHOWN && names.length < LIST_LENGTH)
            text_printf(&names, "%s%s", named++ ? ", " : "", phrase_tensor(ranked->layer->first).text);
    if (count > named)
        text_printf(&names, " and %s more", digits_grouped(count - named).text);
    struct finding *const finding =
        count ? summary_add_finding(summary, "advice", "%s %s%s", before, text_string(&names), after) : NULL;
    for (const struct ranked_layer *ranked = ranking->layers; finding && ranked < end; ranked++)
        if (test(ranked))
            finding_add_row(finding, tensor_row(&report->analysis, ranked->layer->peak, ranking->shown->storage));
    text_free(&names);
}

static const char *next_to_try(const struct tensor_report *report, const struct storage *storage)
{
    const struct format *const format = &storage->format;
    if (report->analysis.recorded)
        return " Scaling recipes may hold more; to try them, save the tensors themselves.";
    if (storage->by_formula)
        return " Or compare your rule with the recipe's own, by leaving out --scale-rule.";
    if (storage->recipe.tensor_amax != TENSOR_AMAX_CURRENT && !storage->recipe.width)
        return " Or try a scale from the data (--scaling tensor,block:128).";
    if (format_width(format) > 8)
        return "";
    if (!storage->recipe.width || storage->recipe.width > 32 || storage->recipe.kind == RECIPE_MX)
        return " Or try other blocks (--scaling block:16,mx:ceil).";
    return report->analysis.quantity.rotated ? "" : " Or try spreading the outliers (--hadamard 16).";
}

static void advise_wide_layers(const struct tensor_report *report, const struct format_ranking *ranking,
                               struct summary *summary)
{
    const bool scalable =
        ranking->window.lo <= ranking->window.hi && (report->rankings.gradient_layers || ranking->window.lo > 1);
    const struct phrase before =
        phrase_printf("%s: %skeep in %s:", ranking->format->name, scalable ? "use the scale above, or " : "",
                      phrase_wider(ranking->format));
    advise_on(report, ranking, fails_unscaled, before.text, ".", summary);
}

static void advise_unheld(const struct tensor_report *report, const struct format_ranking *ranking,
                          struct summary *summary)
{
    const size_t chosen = ranking->chosen->storage;
    const struct phrase rest = phrase_printf(" For the rest, use %s.", phrase_recipe(report, chosen).text);
    const struct phrase after = phrase_printf(".%s%s", ranking->chosen->held ? rest.text : "",
                                              next_to_try(report, &report->analysis.storages.items[chosen]));
    advise_on(report, ranking, fails_chosen, phrase_printf("%s: keep in a wider format:", ranking->format->name).text,
              after.text, summary);
}

static void advise_format(const struct tensor_report *report, const struct format_ranking *ranking,
                          struct summary *summary)
{
    const struct storage *const storages = report->analysis.storages.items;
    const size_t possible = report->rankings.finite_layers;
    const struct assessment *advised = ranking->chosen;
    if (format_width(ranking->format) > 8 && storages[ranking->shown->storage].recipe.kind == RECIPE_NONE &&
        ranking->shown->held < possible) {
        advised = ranking->shown;
        advise_wide_layers(report, ranking, summary);
    } else if (advised->held < possible) {
        advise_unheld(report, ranking, summary);
    } else if (possible) {
        finding_add_row(summary_add_finding(summary, "advice", "%s: use %s%s.", ranking->format->name,
                                            phrase_recipe(report, advised->storage).text,
                                            report->rankings.nonfinite_layers ? " for the rest" : ""),
                        tensor_row(&report->analysis, report->rankings.peak, advised->storage));
    }
    if (storages[advised->storage].recipe.kind == RECIPE_NONE)
        advise_on(report, ranking, is_near_ceiling,
                  phrase_printf("%s: the headroom is under %d in", ranking->format->name, SLIM_HEADROOM).text,
                  format_width(ranking->format) > 8 ? "; a wider format is safer there."
                                                    : "; a scale from the data is safer.",
                  summary);
}

void tensor_add_advice(const struct tensor_report *report, struct summary *summary)
{
    const struct tensor_rankings *const rankings = &report->rankings;
    advise_on(report, rankings->formats, is_nonfinite, "Compute in fp32 or bf16 whatever makes",
              ", and capture again: later layers may only inherit the fault.", summary);
    for (size_t i = 0; rankings->has_nonzeros && i < size_min(rankings->format_count, FORMATS_IN_DETAIL); i++)
        advise_format(report, &rankings->formats[i], summary);
}
