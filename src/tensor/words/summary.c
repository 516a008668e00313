/* What a tensor report says first: what is already broken, what overflows, what holds, and on what evidence. */
#include "base/memory.h"
#include "tensor/words/phrases.h"

#include <math.h>

enum { NAMES_SHOWN = 3, OTHER_FORMATS_SHOWN = 6 };

/* The sentence being written, and the summary that it will join. */
struct draft {
    const struct tensor_study *study;
    const struct tensor_rankings *rankings;
    struct report *report;
    struct text sentence;
};

static struct finding *conclude(struct draft *draft, const char *kind, bool in_paragraph)
{
    if (in_paragraph)
        report_say(draft->report, "%s", text_string(&draft->sentence));
    struct finding *const finding = report_find(draft->report, kind, "%s", text_string(&draft->sentence));
    text_free(&draft->sentence);
    return finding;
}

static void conclude_about(struct draft *draft, const char *kind, const struct tensor_result *result, size_t storage)
{
    finding_add_row(conclude(draft, kind, true), tensor_row(&draft->study->analysis, result, storage));
}

/* Concludes about every row of a storage that `concerns` picks. */
static void conclude_where(struct draft *draft, const char *kind, size_t storage,
                           bool (*concerns)(const struct tensor_result *result, size_t storage))
{
    const struct tensor_analysis *const analysis = &draft->study->analysis;
    struct finding *const finding = conclude(draft, kind, true);
    for (size_t r = 0; r < analysis->result_count; r++)
        if (concerns(analysis->results[r], storage))
            finding_add_row(finding, tensor_row(analysis, analysis->results[r], storage));
}

static bool is_nonfinite(const struct tensor_result *result, size_t storage)
{
    (void)storage;
    return result->nonfinite > 0;
}

static bool overflows(const struct tensor_result *result, size_t storage)
{
    return result->casts[storage].overflows_unscaled;
}

static bool is_held(const struct tensor_result *result, size_t storage)
{
    return result->casts[storage].held;
}

static bool is_unheld(const struct tensor_result *result, size_t storage)
{
    return !result->casts[storage].held;
}

static bool is_unscaled(const struct draft *draft, const struct assessment *assessment)
{
    return draft->study->analysis.storages.items[assessment->storage].recipe.kind == RECIPE_NONE;
}

/* " in NAME", unless there is only one place that it could be. */
static struct phrase where(const struct draft *draft, const struct tensor_result *result)
{
    if (draft->study->analysis.result_count == 1)
        return phrase_printf("%s", "");
    return phrase_printf(" in %s", phrase_tensor_at_step(result).text);
}

static void say_nonfinite(struct draft *draft)
{
    const size_t count = draft->rankings->nonfinite_layers;
    if (!count)
        return;
    text_printf(&draft->sentence, "%s already hold%s infinities or NaN, which no format or recipe can mend:",
                phrase_some_tensors(draft->study, count).text, count == 1 ? "s" : "");
    for (size_t i = 0; i < size_min(count, NAMES_SHOWN); i++) {
        const struct tensor_result *const result = draft->rankings->formats[0].layers[i].layer->nonfinite;
        if (i == 0)
            text_printf(&draft->sentence, " %s of %s elements%s", digits_grouped(result->nonfinite).text,
                        digits_grouped(result->elements).text, where(draft, result).text);
        else
            text_printf(&draft->sentence, "%s%s", i == 1 ? ", and some in " : ", ", phrase_tensor_at_step(result).text);
    }
    if (count > NAMES_SHOWN)
        text_printf(&draft->sentence, " and %s more", digits_grouped(count - NAMES_SHOWN).text);
    text_add(&draft->sentence, ".");
    conclude_where(draft, "nonfinite", 0, is_nonfinite);
}

static void say_overflow(struct draft *draft, const struct format_ranking *ranking)
{
    const struct tensor_result *const peak = draft->rankings->peak;
    const struct format *const format = ranking->format;
    const bool alone = draft->rankings->layer_count == 1;
    struct text *const text = &draft->sentence;
    if (ranking->overflowing)
        text_printf(text, "%s overflow%s %s without scaling",
                    phrase_some_tensors(draft->study, ranking->overflowing).text, ranking->overflowing == 1 ? "s" : "",
                    format->name);
    else if (ranking > draft->rankings->formats && !ranking[-1].overflowing)
        text_printf(text, "Nor does %s overflow %s", alone ? "it" : "any", format->name);
    else if (draft->rankings->nonfinite_layers)
        text_printf(text, "No finite element overflows %s", format->name);
    else if (alone)
        text_printf(text, "%s does not overflow %s, even without scaling", phrase_tensor(peak).text, format->name);
    else
        text_printf(text, "None of the %s tensors overflows %s, even without scaling",
                    digits_grouped(draft->rankings->layer_count).text, format->name);
    if (ranking == draft->rankings->formats)
        text_printf(text, ": the largest %smagnitude is %s%s (%s), against a limit of %s.",
                    draft->rankings->nonfinite_layers ? "finite " : "", digits_magnitude(peak->amax).text,
                    where(draft, peak).text, phrase_stage(draft->study).text, digits_magnitude(format->max).text);
    else
        text_printf(text, " (limit %s).", digits_magnitude(format->max).text);
    conclude_where(draft, ranking->overflowing ? "overflow" : "no_overflow", ranking->shown->storage, overflows);
}

/* The order of a file need not be that of computing, so this stays out of the paragraph. */
static void say_first_overflow(struct draft *draft)
{
    const struct tensor_analysis *const analysis = &draft->study->analysis;
    const struct tensor_result *const first = draft->rankings->first_overflow;
    if (!first)
        return;
    size_t storage = 0;
    while (!first->nonfinite && !overflows(first, storage))
        storage++;
    text_printf(&draft->sentence, "The first tensor in order that %s%s is %s.",
                first->nonfinite ? "is not finite" : "overflows ",
                first->nonfinite ? "" : analysis->storages.items[storage].format.name,
                phrase_tensor_at_step(first).text);
    finding_add_row(conclude(draft, "first_overflow", false), tensor_row(analysis, first, storage));
}

static void say_cast_varies(struct draft *draft)
{
    const char *const remark = format_remark(draft->study->analysis.request.storages.formats);
    if (remark) {
        text_add(&draft->sentence, remark);
        conclude(draft, "remark", true);
    }
}

static void say_broken_by_rule(struct draft *draft, const struct format_ranking *ranking)
{
    for (size_t i = 0; i < ranking->recipe_count; i++) {
        const struct assessment *const recipe = &ranking->recipes[i];
        if (!recipe->broken.at || !draft->study->analysis.storages.items[recipe->storage].by_formula)
            continue;
        text_printf(&draft->sentence, "In %s, %s of %s elements become NaN%s: the rule gives 0, an infinity or NaN.",
                    phrase_storage(draft->study, recipe->storage).text,
                    digits_grouped((uint64_t)round(recipe->broken.value)).text,
                    digits_grouped(recipe->broken.at->elements).text, where(draft, recipe->broken.at).text);
        conclude_about(draft, "broken", recipe->broken.at, recipe->storage);
        return;
    }
}

static bool has_quadratic_branch(const struct draft *draft)
{
    const struct quantity *const quantity = &draft->study->analysis.quantity;
    const bool squared = quantity->functions.count && strcmp(quantity->functions.items->name, "sqrelu") == 0;
    return squared && quantity->order == ORDER_VALUE && !quantity->rotated;
}

static void say_saturation(struct draft *draft, const struct format_ranking *ranking)
{
    const size_t storage = ranking->shown->storage;
    const struct extreme worst = ranking->shown->saturated_share;
    /* Under stochastic rounding, the last bit of a scale gives a chance of saturating that is not worth a word. */
    if (!worst.at || worst.at->casts[storage].saturated < 0.5)
        return;
    const bool quadratic = has_quadratic_branch(draft), unscaled = is_unscaled(draft, ranking->shown);
    const bool breaks = worst.at->casts[storage].broken > 0 && unscaled;
    text_printf(&draft->sentence, "In %s, %s of %s %s%s%s", phrase_storage(draft->study, storage).text,
                digits_share(worst.value).text, quadratic ? "the quadratic branch" : "the non-zeros",
                quadratic || !breaks ? "saturates" : "overflows", where(draft, worst.at).text,
                breaks ? ", and a plain cast makes that infinite or NaN" : "");
    const struct tensor_result *const first = ranking->first_saturated;
    if (first)
        text_printf(&draft->sentence, "; it begins at step %s, in %s",
                    digits_exact(first->casts[storage].first_saturated_step).text, phrase_tensor(first).text);
    text_add(&draft->sentence, ".");
    /* Otherwise the sentence on overflow has said enough. */
    finding_add_row(conclude(draft, "saturated", quadratic || first || !unscaled),
                    tensor_row(&draft->study->analysis, worst.at, storage));
}

static void say_window(struct draft *draft, const struct format_ranking *ranking)
{
    const struct bounds window = ranking->window;
    const size_t storage = ranking->shown->storage;
    const struct phrase powers = phrase_window(window);
    if (isnan(window.lo))
        return;
    if (draft->rankings->gradient_layers)
        text_add_loss_scale(&draft->sentence, ranking);
    else if (window.lo > 1 && window.lo <= window.hi)
        text_printf(&draft->sentence,
                    "Unscaled, %s stores up to %s of the non-zeros as zero; use a fixed scale (for gradients, a loss "
                    "scale) %s.",
                    ranking->format->name, digits_share(ranking->shown->lost_share.value).text, powers.text);
    else
        return;
    const struct tensor_result *const losing = ranking->shown->lost_share.at;
    conclude_about(draft, "scale_window", losing ? losing : draft->rankings->peak, storage);
}

static void add_harm(struct draft *draft, const struct assessment *chosen)
{
    const char *const up_to = draft->study->analysis.result_count > 1 ? "up to " : "";
    struct text *const text = &draft->sentence;
    if (isinf(chosen->relative_error.value)) {
        text_add(text, ": elements become infinite or NaN.");
        return;
    }
    if (chosen->relative_error.at)
        text_printf(text, ", with an error of %s%s", up_to, digits_share(chosen->relative_error.value).text);
    else
        text_add(text, ", exactly");
    if (fabs(chosen->bias.value) >= NOTABLE_LOSS)
        text_printf(text, " and a bias of %s%s", up_to, digits_share(chosen->bias.value).text);
    const struct tensor_result *const losing = chosen->lost_share.at;
    if (chosen->lost_share.value >= NOTABLE_LOSS)
        text_printf(text, "; it stores %s of the non-zeros%s as zero, which carry %s of the sum",
                    digits_share(chosen->lost_share.value).text, where(draft, losing).text,
                    digits_share(losing->casts[chosen->storage].lost_mass).text);
    text_add(text, ".");
}

static void say_keep_wide(struct draft *draft, const struct format_ranking *ranking)
{
    const size_t held = ranking->shown->held;
    text_printf(&draft->sentence, "Keep what overflows %s in %s", ranking->format->name, phrase_wider(ranking->format));
    if (held)
        text_printf(&draft->sentence, "; %s fit%s as %s", phrase_some_tensors(draft->study, held).text,
                    held == 1 ? "s" : "", held == 1 ? "it is" : "they are");
    text_add(&draft->sentence, ".");
    conclude_where(draft, "unheld", ranking->shown->storage, is_unheld);
}

static void say_held(struct draft *draft, const struct assessment *chosen)
{
    const struct tensor_rankings *const rankings = draft->rankings;
    const double headroom = rankings->peak->casts[chosen->storage].headroom;
    struct text *const text = &draft->sentence;
    text_add(text, phrase_storage(draft->study, chosen->storage).text);
    if (rankings->nonfinite_layers)
        text_printf(text, " suits the other %s", digits_grouped(rankings->finite_layers).text);
    else if (rankings->layer_count <= 2)
        text_add(text, rankings->layer_count == 1 ? " holds it" : " holds both");
    else
        text_printf(text, " holds all %s", digits_grouped(rankings->layer_count).text);
    if (is_unscaled(draft, chosen) && headroom < (double)SLIM_HEADROOM)
        text_printf(text, ", but only just (headroom %s)", digits_magnitude(headroom).text);
    add_harm(draft, chosen);
    conclude_where(draft, "held", chosen->storage, is_held);
}

static void say_unheld(struct draft *draft, const struct format_ranking *ranking)
{
    const struct assessment *const chosen = ranking->chosen;
    const size_t layers = draft->rankings->layer_count;
    struct text *const text = &draft->sentence;
    if (ranking->recipe_count > 1)
        text_printf(text, "No recipe tried makes %s hold %s; the closest is %s", ranking->format->name,
                    layers > 1 ? "them all" : "it", phrase_recipe(draft->study, chosen->storage).text);
    else
        text_printf(text, "%s fails %s", phrase_storage(draft->study, chosen->storage).text,
                    phrase_some_tensors(draft->study, layers - chosen->held).text);
    add_harm(draft, chosen);
    conclude_where(draft, "unheld", chosen->storage, is_unheld);
}

static void say_choice(struct draft *draft, const struct format_ranking *ranking)
{
    if (ranking->keeps_wide)
        say_keep_wide(draft, ranking);
    else if (ranking->takes_loss_scale || !draft->rankings->finite_layers)
        return;
    else if (ranking->chosen->held == draft->rankings->finite_layers)
        say_held(draft, ranking->chosen);
    else
        say_unheld(draft, ranking);
}

static void say_other_formats(struct draft *draft)
{
    const struct tensor_rankings *const rankings = draft->rankings;
    for (size_t i = FORMATS_IN_DETAIL; i < rankings->format_count; i++) {
        const struct format_ranking *const ranking = &rankings->formats[i];
        text_printf(&draft->sentence, "In %s, %zu of %zu overflow unscaled, and with %s it holds %zu.",
                    ranking->format->name, ranking->overflowing, rankings->layer_count,
                    phrase_recipe(draft->study, ranking->chosen->storage).text, ranking->chosen->held);
        finding_add_row(conclude(draft, "other_format", i < FORMATS_IN_DETAIL + OTHER_FORMATS_SHOWN),
                        tensor_row(&draft->study->analysis, rankings->peak, ranking->chosen->storage));
    }
}

static void say_trend(struct draft *draft)
{
    const struct layer *const trend = &draft->rankings->trend;
    if (!trend->first)
        return;
    text_printf(&draft->sentence, "From step %s to step %s, the largest magnitude%s%s goes from %s to %s.",
                digits_exact(trend->first->step).text, digits_exact(trend->last->step).text,
                trend->first->name ? " of " : "", trend->first->name ? phrase_tensor(trend->first).text : "",
                digits_magnitude(trend->first->amax).text, digits_magnitude(trend->last->amax).text);
    conclude_about(draft, "trend", trend->last, 0);
}

static void say_scope(struct draft *draft)
{
    text_printf(&draft->sentence, "Only %s seen; other inputs%s can go further.",
                draft->study->analysis.result_count > 1 ? "these tensors were" : "this tensor was",
                draft->rankings->trend.first ? " and later steps" : "");
    conclude(draft, "scope", true);
}

void tensor_summarise(const struct tensor_study *study, struct report *report)
{
    static void (*const about_each_format[])(struct draft *, const struct format_ranking *) = {say_broken_by_rule,
                                                                                               say_window, say_choice};
    const struct tensor_rankings *const rankings = &study->rankings;
    const size_t formats = rankings->has_nonzeros ? size_min(rankings->format_count, FORMATS_IN_DETAIL) : 0;
    struct draft draft = {.study = study, .report = report, .rankings = rankings};
    say_nonfinite(&draft);
    for (size_t i = 0; i < formats; i++)
        say_overflow(&draft, &rankings->formats[i]);
    say_first_overflow(&draft);
    say_cast_varies(&draft);
    const size_t before_saturation = report->finding_count;
    for (size_t i = 0; i < formats && report->finding_count == before_saturation; i++)
        say_saturation(&draft, &rankings->formats[i]);
    for (size_t k = 0; k < COUNT_OF(about_each_format); k++)
        for (size_t i = 0; i < formats; i++)
            about_each_format[k](&draft, &rankings->formats[i]);
    if (rankings->has_nonzeros) {
        say_other_formats(&draft);
        say_trend(&draft);
        say_scope(&draft);
    } else {
        text_printf(&draft.sentence, "Every element %s is zero or not finite, so no format was put to the test.",
                    phrase_stage(study).text);
        conclude(&draft, "nothing_measured", true);
    }
    tensor_add_advice(study, report);
}
