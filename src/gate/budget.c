/* --max-ulp and --fail-on. */
#include "gate/verdict.h"

#include "base/memory.h"

#include <math.h>

const char *const rule_names[RULE_COUNT] = {"max-ulp", "fail-on", "baseline"};

/* A band's peak comes from the fast engine, and is good to this many ULP. */
static const double band_slack = 1e-6;

static void widen(struct span *hull, struct span span)
{
    hull->first = span.first < hull->first ? span.first : hull->first;
    hull->last = span.last > hull->last ? span.last : hull->last;
}

/* The narrowest span that is known to hold all of the band's errors above the limit. */
static struct span span_above(const struct band *band, double limit)
{
    struct span span = band->span;
    for (int level = 0; level < ERROR_LEVELS; level++)
        if (error_levels[level] <= limit && band->totals.above[level].any)
            span = band->totals.above[level].span;
    return span;
}

static void judge_error(struct verdict *verdict, const struct totals *counted)
{
    const struct row *const row = verdict->row;
    const struct rules *const rules = &verdict->check->rules;
    const struct witness worst = witness_of_peak(row, &counted->worst_unexcused);
    verdict->max_ulp = worst.ulps;
    if (!(worst.ulps > rules->max_ulp))
        return;
    struct span hull = {UINT64_MAX, 0};
    for (size_t i = 0; i < row->bands.count; i++) {
        const double error = band_counted(row, &row->bands.items[i], rules->waivers).worst_unexcused.error;
        if (error > rules->max_ulp + band_slack || error == counted->worst_unexcused.error)
            widen(&hull, span_above(&row->bands.items[i], rules->max_ulp));
    }
    APPEND(verdict->failures.items, verdict->failures.count,
           (struct remark){RULE_MAX_ULP, TOPIC_ERROR, FIGURE_MAX, .before = rules->max_ulp, .after = worst.ulps,
                           .span = hull, .reach = hull, .witness = worst});
}

/* A probability is a sum, whose last bits must not lift it over a limit that it equals. One that is too small for a
 * double still exceeds a limit of 0. */
static bool breaks(const struct row *row, const struct totals *totals, struct ban ban)
{
    const struct share share = totals->unexcused[ban.kind];
    return share.count > 0 && (isnan(ban.probability) || error_exceeds(share.probability, ban.probability) ||
                               (ban.probability == 0 && row_class_is_possible(row, ban.kind) &&
                                inputs_reach(row->spec->inputs, totals->extent[ban.kind])));
}

static void judge_ban(struct verdict *verdict, const struct totals *counted, enum gate_rule rule, struct ban ban)
{
    const struct row *const row = verdict->row;
    if (!breaks(row, counted, ban))
        return;
    const bool by_count = isnan(ban.probability);
    const struct share share = counted->unexcused[ban.kind];
    struct remark remark = {rule,
                            by_count ? TOPIC_COUNT : TOPIC_PROBABILITY,
                            .kind = ban.kind,
                            .before = by_count ? 0 : ban.probability,
                            .after = by_count ? (double)share.count : share.probability,
                            .span = {UINT64_MAX, 0}};
    /* The example comes from where inputs are likeliest; failing that, from nearest to zero. */
    struct span likeliest = {0};
    double most = -1;
    for (size_t i = 0; i < row->bands.count; i++) {
        const struct totals band = band_counted(row, &row->bands.items[i], verdict->check->rules.waivers);
        const struct span extent = band.extent[ban.kind];
        const double probability = band.unexcused[ban.kind].probability;
        if (band.unexcused[ban.kind].count == 0)
            continue;
        widen(&remark.span, extent);
        if (probability > most ||
            (probability == most && fabs(row_x(row->spec, extent.first)) < fabs(row_x(row->spec, likeliest.first)))) {
            most = probability;
            likeliest = extent;
        }
    }
    remark.reach = remark.span;
    remark.witness = witness_search(verdict, &remark, likeliest);
    APPEND(verdict->failures.items, verdict->failures.count, remark);
}

static bool needs_waiver(const struct row *row, const struct rules *rules, const struct waiver *waiver,
                         struct totals inside)
{
    if (!waiver->nonfinite)
        inside.unexcused[CLASS_SPURIOUS_NONFINITE].count = 0;
    bool needed = !isnan(rules->max_ulp) &&
                  (inside.unexcused[CLASS_SPURIOUS_NONFINITE].count || inside.unexcused[CLASS_UNDECIDED].count ||
                   witness_of_peak(row, &inside.worst_unexcused).ulps > rules->max_ulp);
    for (size_t i = 0; i < rules->ban_count; i++)
        needed |= inside.unexcused[rules->bans[i].kind].count && breaks(row, &row->tally.totals, rules->bans[i]);
    return needed;
}

static void review_waiver(const struct row *row, const struct rules *rules, struct waiver *waiver)
{
    struct totals inside = totals_empty();
    for (size_t i = 0; i < row->bands.count; i++)
        if (waiver_covers(waiver, row_x(row->spec, row->bands.items[i].span.first)))
            totals_merge(&inside, &row->bands.items[i].totals);
    waiver->inputs += inside.inputs;
    waiver->needed = waiver->needed || needs_waiver(row, rules, waiver, inside);
}

void judge_budgets(struct verdict *verdict)
{
    const struct row *const row = verdict->row;
    const struct rules *const rules = &verdict->check->rules;
    struct totals counted = totals_empty();
    for (size_t i = 0; i < row->bands.count; i++) {
        const struct totals band = band_counted(row, &row->bands.items[i], rules->waivers);
        totals_merge(&counted, &band);
    }
    judge_error(verdict, &counted);
    if (!isnan(rules->max_ulp)) {
        judge_ban(verdict, &counted, RULE_MAX_ULP, (struct ban){CLASS_SPURIOUS_NONFINITE, NAN});
        judge_ban(verdict, &counted, RULE_MAX_ULP, (struct ban){CLASS_UNDECIDED, NAN});
    }
    for (size_t i = 0; i < rules->ban_count; i++)
        judge_ban(verdict, &counted, RULE_FAIL_ON, rules->bans[i]);
    for (size_t i = 0; i < rules->waivers.count; i++)
        review_waiver(row, rules, &rules->waivers.items[i]);
}
