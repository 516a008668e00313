/* A gate passes only on what it has judged. */
#include "sweep/gate/verdict.h"

/* With n samples and no hit, a chance above 3/n is ruled out at the 95% level. */
static const double rule_of_three = 3;

static bool check_measured(const struct rules *rules, const struct totals *totals, struct error *error)
{
    const bool all_unknown =
        totals->classes[CLASS_UNDEFINED].count + totals->classes[CLASS_UNDECIDED].count == totals->inputs;
    const bool needs_errors = !isnan(rules->max_ulp) || rules->forbids[FLAW_REVERSAL];
    if (totals->measured.count || !(needs_errors || (all_unknown && rules_have_budget(rules))))
        return true;
    return fail_input(
        error, "no input was measured, since %s, so --%s would pass by accident; change --range, --fmt or the function",
        totals->classes[CLASS_OVERFLOW].count ? "the results overflow" : "none has a finite, known result",
        isnan(rules->max_ulp) ? "fail-on" : "max-ulp");
}

/* An undecided input is in no other class, so it could be in any. */
static bool check_decided(const struct verdict *verdict, struct error *error)
{
    const struct rules *const rules = &verdict->check->rules;
    uint64_t undecided = 0;
    for (size_t i = 0; i < verdict->row->bands.count; i++)
        undecided +=
            band_counted(verdict->row, &verdict->row->bands.items[i], rules->waivers).classes[CLASS_UNDECIDED].count;
    bool allowed = !rules->ban_count && !rules->forbids[FLAW_MISROUNDED] && !rules->forbids[FLAW_REVERSAL];
    for (size_t i = 0; i < rules->ban_count; i++)
        allowed |= rules->bans[i].kind == CLASS_UNDECIDED;
    return !undecided || allowed ||
           fail_input(error,
                      "the exact result of %s inputs could not be decided, so --fail-on cannot judge them; narrow "
                      "--range, or allow them with --fail-on undecided:P",
                      digits_grouped(undecided).text);
}

static bool check_samples(const struct rules *rules, uint64_t samples, struct error *error)
{
    for (const struct ban *ban = rules->bans; samples && ban < rules->bans + rules->ban_count; ban++)
        if (ban->probability < rule_of_three / (double)samples)
            return fail_input(error,
                              "%s samples are too few to rule out a chance of %s for %s; that takes --samples %s, or a "
                              "narrower --in, whose inputs can all be tried",
                              digits_grouped(samples).text, digits_rounded(ban->probability, 6).text,
                              class_names[ban->kind], digits_rounded(ceil(rule_of_three / ban->probability), 10).text);
    return true;
}

static bool check_limits(const struct verdict *verdict, struct error *error)
{
    const struct row *const row = verdict->row;
    bool judged = false;
    for (const struct special *special = row->special; special < row->special + row->special_count; special++) {
        if (!sweep_reaches(verdict->check->sweep, special->x))
            continue;
        if (!special->has_limit && !waive_special(verdict->check->rules.waivers, special, true))
            return fail_input(error,
                              "the function's limit at x = %s is not known, so --fail-on limit cannot judge the result "
                              "there, which is %s; name a catalogue function, or end --range before it",
                              digits_exact(special->x).text,
                              special->has_y ? digits_exact(special->y).text : "not computed");
        judged = true;
    }
    return judged || fail_input(error, "no input is infinite or NaN, so --fail-on limit would pass by accident; it "
                                       "needs one input, a format that has those, and a --range that reaches them");
}

bool check_judged(const struct verdict *verdict, struct error *error)
{
    const struct rules *const rules = &verdict->check->rules;
    const struct totals *const totals = &verdict->row->tally.totals;
    if (rules->forbids[FLAW_REVERSAL] && totals->measured.count && totals->reversals.uncounted)
        return fail_input(error, "these parts did not count reversals; sweep them again, each with --fail-on reversal");
    if (!isnan(rules->max_ulp) && isnan(totals->wrong_overflows))
        return fail_input(error, "these parts come from a release that did not judge finite results where the exact "
                                 "one overflows; sweep them again");
    return check_measured(rules, totals, error) && check_decided(verdict, error) &&
           check_samples(rules, verdict->row->spec->samples, error) &&
           (!rules->forbids[FLAW_LIMIT] || check_limits(verdict, error));
}
