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

struct witness witness_of_remark(const struct verdict *verdict, const struct remark *remark, struct span span)
{
    const struct sweep *const sweep = verdict->check->sweep;
    struct sought sought = {remark->kind, ANY_RESULT, sweep->run.atol};
    if (remark->topic == TOPIC_MISROUNDED)
        sought = (struct sought){CLASS_COUNT, MISROUNDED_RESULT, -1};
    else if (remark->rule == RULE_BASELINE && remark->figure == FIGURE_WRONG_OVERFLOW)
        sought = (struct sought){CLASS_OVERFLOW, WRONG_OVERFLOW_RESULT, -1};
    else if (remark->rule == RULE_BASELINE)
        sought = (struct sought){remark->kind, remark->kind == CLASS_OVERFLOW ? NONFINITE_RESULT : ANY_RESULT, -1};
    return witness_search(sweep, verdict->row, sought, span);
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

static void judge_shortfall(struct verdict *verdict, const struct totals *counted)
{
    const double limit = verdict->check->rules.max_ulp;
    if (!(counted->shortfall.error > limit))
        return;
    const struct span span = counted->extent[CLASS_OVERFLOW];
    APPEND(verdict->failures.items, verdict->failures.count,
           (struct remark){RULE_MAX_ULP, TOPIC_SHORTFALL, .before = limit, .after = counted->shortfall.error,
                           .span = span, .reach = span, .witness = witness_of_peak(verdict->row, &counted->shortfall)});
}

static bool is_waived(struct waivers waivers, double x)
{
    bool waived = false;
    for (size_t i = 0; i < waivers.count; i++)
        waived |= waiver_covers(&waivers.items[i], x);
    return waived;
}

/* Inputs that overflow the input format stand in its outermost values. These are the ones whose results there do not
 * count as overflows already. With several inputs, some may be in both, so the sum is an upper bound. */
static struct share overflowing_inputs(const struct verdict *verdict, const struct totals *counted)
{
    const struct sweep *const sweep = verdict->check->sweep;
    const struct row_spec *const spec = verdict->row->spec;
    const struct span overflows = counted->extent[CLASS_OVERFLOW];
    const bool any = counted->classes[CLASS_OVERFLOW].count && spec->input_count == 1;
    const double largest = spec->inputs->format.max;
    struct share share = {.probability = (spec->input_count - 1) * verdict->row->inputs_beyond};
    for (int positive = 0; positive < 2; positive++) {
        const bool in_range = positive ? sweep->hi > largest : sweep->lo < -largest;
        const bool in_results = any && (positive ? overflows.last == spec->inputs->count - 1 : overflows.first == 0);
        if (!in_range || in_results || is_waived(verdict->check->rules.waivers, positive ? largest : -largest))
            continue;
        share.count += spec->inputs->histogram ? spec->inputs->histogram->clipped[positive] : 0;
        share.probability += inputs_mass_beyond_end(spec->inputs, positive);
    }
    return share;
}

/* What --fail-on overflow judges beside the results: a count of elements, or a chance. */
static double overflow_of_inputs(const struct verdict *verdict, const struct totals *counted, bool by_count)
{
    const struct histogram *const data = verdict->row->spec->inputs->histogram;
    const struct share share = overflowing_inputs(verdict, counted);
    if (!data)
        return by_count ? 0 : share.probability;
    const double count = (double)(share.count + data->nonfinite);
    return by_count ? count : count / (double)(data->before[data->count] + data->nonfinite);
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
    const bool by_count = isnan(ban.probability);
    const struct histogram *const data = row->spec->inputs->histogram;
    const double from_inputs = ban.kind == CLASS_OVERFLOW ? overflow_of_inputs(verdict, counted, by_count) : 0;
    struct share share = counted->unexcused[ban.kind];
    if (data && ban.kind == CLASS_OVERFLOW)
        share.probability = (double)share.count / (double)(data->before[data->count] + data->nonfinite);
    const double figure = by_count ? (double)share.count + from_inputs : fmin(share.probability + from_inputs, 1);
    if (from_inputs > 0 ? !(by_count || error_exceeds(figure, ban.probability)) : !breaks(row, counted, ban))
        return;
    struct remark remark = {rule,
                            by_count ? TOPIC_COUNT : TOPIC_PROBABILITY,
                            .kind = ban.kind,
                            .before = by_count ? 0 : ban.probability,
                            .after = figure,
                            .span = {UINT64_MAX, 0},
                            .from_inputs = from_inputs};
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
    if (share.count)
        remark.witness = witness_of_remark(verdict, &remark, likeliest);
    else
        remark.span = row->spec->span;
    remark.reach = remark.span;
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
            remark.witness = witness_of_remark(verdict, &remark, band->span);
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
    bool needed =
        !isnan(rules->max_ulp) && (inside.unexcused[CLASS_SPURIOUS_NONFINITE].count ||
                                   inside.unexcused[CLASS_UNDECIDED].count || inside.shortfall.error > rules->max_ulp ||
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
    judge_shortfall(verdict, &counted);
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
