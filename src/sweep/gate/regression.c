/* --baseline: a row against its record, binade by binade. */
#include "sweep/gate/verdict.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum trend { TREND_SAME, TREND_WORSE, TREND_BETTER };

static double or_zero(double figure)
{
    return isnan(figure) ? 0 : figure;
}

/* A new waiver changes what the mean is taken over. The inputs that remain cannot have had a mean above this. */
static double mean_of_remainder(const double *before, const struct binade *now)
{
    const double then_counted = (double)now->counted.inputs + now->figure[FIGURE_WAIVED] - before[FIGURE_WAIVED];
    const double mean = before[FIGURE_MEAN] + record_slack(before[FIGURE_MEAN]);
    return fmin(before[FIGURE_MAX], mean * then_counted / (double)now->counted.measured.count);
}

static enum trend trend_of(enum figure figure, const double *before, const struct binade *now, double tolerance)
{
    const double after = now->figure[figure];
    const bool newly_waived = now->figure[FIGURE_WAIVED] > before[FIGURE_WAIVED];
    /* Garbage in the place of an infinity is no gain. */
    if (figure == FIGURE_NONFINITE_OVERFLOW && after < before[figure] && now->figure[FIGURE_WRONG_OVERFLOW] > 0)
        return TREND_SAME;
    if (!figure_is_error(figure))
        return after > before[figure]                    ? TREND_WORSE
               : after < before[figure] && !newly_waived ? TREND_BETTER
                                                         : TREND_SAME;
    const double was = or_zero(newly_waived && figure == FIGURE_MEAN ? mean_of_remainder(before, now) : before[figure]);
    const double margin = tolerance + record_slack(was);
    const double more_nonfinite = now->figure[FIGURE_SPURIOUS_NONFINITE] - before[FIGURE_SPURIOUS_NONFINITE];
    /* A NaN that becomes a good result brings its rounding error with it; an error that becomes NaN is no gain. */
    if (after > was + margin && (more_nonfinite >= 0 || after > 1 + record_slack(1)))
        return TREND_WORSE;
    return after < was - margin && more_nonfinite <= 0 && !newly_waived ? TREND_BETTER : TREND_SAME;
}

/* One remark for all the binades in which the figure has this trend. It adds up counts; of errors, it gives those of
 * the binade that moved most. */
static void compare_figure(struct verdict *verdict, const struct baseline_row *record, struct binades binades,
                           enum figure figure, enum trend trend)
{
    const bool is_error = figure_is_error(figure), worse = trend == TREND_WORSE;
    struct remark remark = {RULE_BASELINE, is_error ? TOPIC_ERROR : TOPIC_COUNT, figure, .kind = figure_class(figure)};
    const struct binade *most = NULL;
    double largest_move = 0;
    for (size_t i = 0; i < binades.count; i++) {
        const struct binade *const binade = &binades.items[i];
        const double *const before = record_figures(record, binade->number);
        if (trend_of(figure, before, binade, verdict->check->rules.tolerance) != trend)
            continue;
        const struct span span = worse && !is_error ? binade->counted.extent[remark.kind] : binade->span;
        remark.reach = (struct span){remark.binades++ ? remark.reach.first : span.first, span.last};
        remark.was_waived |= before[FIGURE_WAIVED] > binade->figure[FIGURE_WAIVED];
        remark.before += before[figure];
        remark.after += binade->figure[figure];
        const double move = fabs(binade->figure[figure] - or_zero(before[figure]));
        if (!most || move > largest_move) {
            most = binade;
            largest_move = move;
        }
    }
    if (!most)
        return;
    remark.span = is_error ? most->span : remark.reach;
    if (is_error) {
        remark.before = record_figures(record, most->number)[figure];
        remark.after = most->figure[figure];
    }
    if (worse)
        remark.witness = is_error ? witness_of_peak(verdict->row, &most->counted.worst)
                                  : witness_of_remark(verdict, &remark, most->counted.extent[remark.kind]);
    struct remarks *const remarks = worse ? &verdict->failures : &verdict->improvements;
    APPEND(remarks->items, remarks->count, remark);
}

static void compare_special(struct verdict *verdict, const struct baseline_row *record, const struct special *special)
{
    const bool was = record->at_limit[special_index(special->x)], is = special_is_limit(verdict->row, special);
    if (waive_special(verdict->check->rules.waivers, special, was && !is) || was == is)
        return;
    const struct witness witness = witness_of_special(verdict->row, special);
    struct remarks *const remarks = was ? &verdict->failures : &verdict->improvements;
    APPEND(remarks->items, remarks->count,
           (struct remark){RULE_BASELINE, TOPIC_SPECIAL, .before = NAN, .after = NAN, .witness = witness});
}

/* Where the record has the waived inputs, the waiver is needed if they are worse. Where it left them out, it is needed
 * as the budgets say; with no budget, while they hold a fault or an error above 1 ULP. */
static bool needs_waiver(const struct verdict *verdict, const struct baseline_row *record, const struct waiver *waiver,
                         const struct band *band, const struct binade *whole)
{
    const struct rules *const rules = &verdict->check->rules;
    const double *const before = record_figures(record, whole->number);
    const struct totals *const totals = &band->totals;
    const uint64_t still_counted = waiver->nonfinite ? 0 : totals->classes[CLASS_SPURIOUS_NONFINITE].count;
    if (before[FIGURE_WAIVED] > 0)
        return !rules_have_budget(rules) && (totals_faults(totals) > still_counted || totals->worst.error > 1);
    bool worse = false;
    for (enum figure figure = 0; figure < FIGURE_WAIVED; figure++)
        worse |= (figure != FIGURE_SPURIOUS_NONFINITE || waiver->nonfinite) &&
                 trend_of(figure, before, whole, rules->tolerance) == TREND_WORSE;
    return worse;
}

static void review_waivers(const struct verdict *verdict, const struct baseline_row *record)
{
    const struct row *const row = verdict->row;
    const struct waivers waivers = verdict->check->rules.waivers;
    const struct binades whole = binades_of(row, (struct waivers){0});
    const struct binade *binade = whole.items;
    for (size_t i = 0; i < row->bands.count; i++) {
        binade += row->bands.items[i].span.first > binade->span.last;
        for (size_t k = 0; k < waivers.count; k++)
            waivers.items[k].needed |=
                waiver_covers(&waivers.items[k], row_x(row->spec, row->bands.items[i].span.first)) &&
                needs_waiver(verdict, record, &waivers.items[k], &row->bands.items[i], binade);
    }
    free(whole.items);
}

void judge_against(struct verdict *verdict, const struct baseline_row *record)
{
    const struct binades binades = binades_of(verdict->row, verdict->check->rules.waivers);
    for (enum figure figure = 0; figure < FIGURE_WAIVED; figure++) {
        compare_figure(verdict, record, binades, figure, TREND_WORSE);
        compare_figure(verdict, record, binades, figure, TREND_BETTER);
    }
    free(binades.items);
    for (size_t i = 0; i < verdict->row->special_count; i++)
        compare_special(verdict, record, &verdict->row->special[i]);
    if (verdict->check->rules.waivers.count)
        review_waivers(verdict, record);
}
