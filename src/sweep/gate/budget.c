/* --max-ulp and --fail-on. */
#include "sweep/gate/verdict.h"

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

static void judge_misrounded(struct verdict *verdict, const struct totals *counted)
{
    const struct row *const row = verdict->row;
    struct remark remark = {RULE_FAIL_ON, TOPIC_MISROUNDED, .after = (double)counted->misrounded,
                            .span = {UINT64_MAX, 0}};
    for (const struct band *band = row->bands.items; band < row->bands.items + row->bands.count; band++) {
        if (!band_counted(row, band, verdict->check->rules.waivers).misrounded)
            continue;
        if (remark.span.first == UINT64_MAX)
            remark.witness = witness_search(verdict, &remark, band->span);
        widen(&remark.span, band->span);
    }
    remark.reach = remark.span;
    APPEND(verdict->failures.items, verdict->failures.count, remark);
}

static void judge_reversals(struct verdict *verdict, const struct reversals *reversals)
{
    struct span pair;
    inputs_within(verdict->row->spec->inputs, reversals->first[0], reversals->first[1], &pair);
    APPEND(
        verdict->failures.items, verdict->failures.count,
        (struct remark){RULE_FAIL_ON, TOPIC_REVERSALS, .after = (double)reversals->count, .span = pair, .reach = pair});
}

bool waive_special(struct waivers waivers, const struct special *special, bool wrong)
{
    bool waived = false;
    for (size_t i = 0; i < waivers.count; i++) {
        const bool covered =
            waiver_covers(&waivers.items[i], special->x) && (isfinite(special->y) || waivers.items[i].nonfinite);
        waivers.items[i].needed |= covered && wrong;
        waived |= covered;
    }
    return waived;
}

static void judge_limits(struct verdict *verdict)
{
    const struct row *const row = verdict->row;
    for (const struct special *special = row->special; special < row->special + row->special_count; special++)
        if (misses_limit(verdict->check->sweep, row, special) &&
            !waive_special(verdict->check->rules.waivers, special, true))
            APPEND(verdict->failures.items, verdict->failures.count,
                   (struct remark){RULE_FAIL_ON, TOPIC_SPECIAL, .before = NAN, .after = NAN,
                                   .witness = witness_of_special(row, special)});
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
    return needed || (rules->forbids[FLAW_MISROUNDED] && inside.misrounded) ||
           (rules->forbids[FLAW_REVERSAL] && inside.reversals.count);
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
    if (rules->forbids[FLAW_MISROUNDED] && counted.misrounded)
        judge_misrounded(verdict, &counted);
    if (rules->forbids[FLAW_REVERSAL] && counted.reversals.count)
        judge_reversals(verdict, &counted.reversals);
    if (rules->forbids[FLAW_LIMIT])
        judge_limits(verdict);
    for (size_t i = 0; i < rules->waivers.count; i++)
        review_waiver(row, rules, &rules->waivers.items[i]);
}

bool check_judged(const struct verdict *verdict, struct error *error)
{
    const struct rules *const rules = &verdict->check->rules;
    const struct totals *const totals = &verdict->row->tally.totals;
    const bool undefined =
        totals->classes[CLASS_UNDEFINED].count + totals->classes[CLASS_UNDECIDED].count == totals->inputs;
    if (verdict->failures.count)
        return true;
    if (!totals->measured.count &&
        (!isnan(rules->max_ulp) || rules->forbids[FLAW_REVERSAL] || (undefined && rules->forbids[FLAW_MISROUNDED])))
        return fail_input(
            error,
            "no input was measured, since %s, so --%s would pass by accident; change --range, --fmt or the function",
            totals->classes[CLASS_OVERFLOW].count ? "the results overflow" : "none has a finite, known result",
            isnan(rules->max_ulp) ? "fail-on" : "max-ulp");
    return !rules->forbids[FLAW_REVERSAL] || !totals->reversals.uncounted ||
           fail_input(error, "these parts did not count reversals; sweep them again, each with --fail-on reversal");
}
