#include "sweep/findings.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

const struct finding_traits finding_traits[FINDING_KINDS] = {
    [FINDING_NONFINITE] = {"spurious_nonfinite", BLAME_FORMULA, SEVERITY_NONFINITE, CLASS_SPURIOUS_NONFINITE},
    [FINDING_OVERFLOW] = {"overflow", BLAME_FORMAT, SEVERITY_NONFINITE, CLASS_OVERFLOW},
    [FINDING_INPUT_OVERFLOW] = {"input_overflow", BLAME_FORMAT, SEVERITY_NONFINITE, CLASS_COUNT},
    [FINDING_SPURIOUS_ZERO] = {"spurious_zero", BLAME_FORMULA, SEVERITY_LOST, CLASS_SPURIOUS_ZERO},
    [FINDING_UNDERFLOW] = {"underflow", BLAME_FORMAT, SEVERITY_LOST, CLASS_UNDERFLOW_ZERO},
    [FINDING_WRONG_SIGN] = {"wrong_sign", BLAME_FORMULA, SEVERITY_ERROR, CLASS_WRONG_SIGN},
    [FINDING_ERROR] = {"error", BLAME_FORMULA, SEVERITY_ERROR, CLASS_COUNT},
    [FINDING_BIAS] = {"bias", BLAME_FORMULA, SEVERITY_ERROR, CLASS_COUNT},
    [FINDING_UNDEFINED] = {"undefined", BLAME_FUNCTION, SEVERITY_NONFINITE, CLASS_UNDEFINED},
    [FINDING_UNDECIDED] = {"undecided", BLAME_FUNCTION, SEVERITY_NOTE, CLASS_UNDECIDED},
    [FINDING_REVERSAL] = {"reversal", BLAME_FORMULA, SEVERITY_NOTE, CLASS_COUNT},
    [FINDING_LIMIT] = {"limit", BLAME_FORMULA, SEVERITY_NOTE, CLASS_COUNT},
    [FINDING_KINK] = {"kink", BLAME_FUNCTION, SEVERITY_NOTE, CLASS_COUNT},
};

/* A bias matters if it is this many ULP, and this share of the mean error. */
static const double notable_bias = 0.05, notable_bias_share = 0.25;

bool row_is_biased(const struct row *row)
{
    const struct totals *const totals = &row->tally.totals;
    const enum rounding rounding = row->spec->format.rounding;
    const bool to_nearest = rounding == ROUND_NEAREST_EVEN || rounding == ROUND_NEAREST_AWAY;
    /* Rounding to nearest is fair, whatever a few inputs average; and faults have findings of their own. */
    return (totals->misrounded || !to_nearest) && !totals_faults(totals) &&
           fabs(totals_bias(totals)) >= fmax(notable_bias, notable_bias_share * totals_mean_ulp(totals));
}

static bool misses_any_limit(const struct sweep *sweep, const struct row *row)
{
    bool misses = false;
    for (size_t i = 0; i < row->special_count; i++)
        misses |=
            misses_limit(sweep, row, &row->special[i]) && !isnan(row->special[i].x) && !isfinite(row->special[i].y);
    return misses;
}

/* Whether the row has such a finding, and how likely an input is to meet it. */
static bool occurs(const struct sweep *sweep, const struct row *row, enum finding_kind kind, double *chance)
{
    const struct totals *const totals = &row->tally.totals;
    *chance = NAN;
    switch (kind) {
    case FINDING_NONFINITE:
    case FINDING_OVERFLOW:
    case FINDING_SPURIOUS_ZERO:
    case FINDING_WRONG_SIGN:
    case FINDING_UNDEFINED:
    case FINDING_UNDECIDED:
        *chance = totals->classes[finding_traits[kind].about].probability;
        return totals->classes[finding_traits[kind].about].count > 0;
    case FINDING_INPUT_OVERFLOW:
        *chance = row->inputs_beyond;
        return !sweep->ranged && *chance >= sweep->risk && row->spec->order == sweep->specs->order;
    case FINDING_UNDERFLOW:
        *chance = row->underflow;
        return *chance >= WINDOW_UNDERFLOW;
    case FINDING_ERROR:
        *chance = row->error_chance;
        return totals->worst.error > 1;
    case FINDING_BIAS:
        return row_is_biased(row);
    case FINDING_REVERSAL:
        return totals->reversals.count > 0;
    case FINDING_LIMIT:
        return misses_any_limit(sweep, row);
    case FINDING_KINK:
        *chance = row->kink_probability;
        return row->kink_count > 0;
    case FINDING_KINDS:
        break;
    }
    return false;
}

static enum severity severity_of(const struct sweep *sweep, const struct row *row, enum finding_kind kind,
                                 double chance)
{
    const enum severity severity = finding_traits[kind].severity;
    /* An element of the user's data has been met already, however rare it is. */
    if (severity != SEVERITY_NOTE && chance < sweep->risk && !row->spec->inputs->histogram)
        return SEVERITY_REMOTE;
    return severity == SEVERITY_LOST && chance < WINDOW_UNDERFLOW ? SEVERITY_ERROR : severity;
}

static bool only_clips(const struct row_finding *finding)
{
    const uint64_t *const became = finding->row->tally.totals.became;
    return finding->kind == FINDING_INPUT_OVERFLOW ||
           (finding->kind == FINDING_OVERFLOW && !became[BECAME_INF] && !became[BECAME_NAN]);
}

enum { RANK_KEYS = 7 };

/* Smaller is worse, and an earlier key decides. */
static void rank_keys(const struct row_finding *finding, double key[RANK_KEYS])
{
    const struct row *const row = finding->row;
    const bool likely_loss = finding->severity <= SEVERITY_LOST;
    key[0] = finding->severity;
    /* Among lesser findings, those of the arithmetic that real kernels use come first. */
    key[1] = likely_loss ? only_clips(finding) : !finding->leads;
    key[2] = likely_loss ? 0 : finding->kind;
    /* Chances that agree to a float's precision are a tie. */
    key[3] =
        finding->kind == FINDING_ERROR ? -row->tally.totals.worst.error : -(double)(float)log(fmax(finding->chance, 0));
    key[4] = !finding->leads;
    const enum input_class about = finding_traits[finding->kind].about;
    key[5] = about == CLASS_COUNT ? 0 : fmax(fabs(row->onset[about]), 0);
    key[6] = finding->kind;
}

static int compare_findings(const void *first, const void *second)
{
    const struct row_finding *const a = first, *const b = second;
    double left[RANK_KEYS], right[RANK_KEYS];
    rank_keys(a, left);
    rank_keys(b, right);
    for (int i = 0; i < RANK_KEYS; i++)
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

static void add_row(struct row_findings *findings, const struct sweep *sweep, const struct row *row, bool leads)
{
    for (enum finding_kind kind = 0; kind < FINDING_KINDS; kind++) {
        double chance;
        if ((leads || finding_traits[kind].blame == BLAME_FORMULA) && occurs(sweep, row, kind, &chance))
            APPEND(findings->items, findings->count,
                   (struct row_finding){kind, severity_of(sweep, row, kind, chance), row, leads, chance});
    }
}

struct row_findings findings_of(const struct sweep *sweep)
{
    struct row_findings findings = {0};
    const struct subject all = subject_of(sweep);
    for (struct group group = {0}; subject_next_group(&all, &group);)
        for (const struct row *row = group.rows; row < group.rows + group.count; row++)
            add_row(&findings, sweep, row, row == group.lead);
    if (findings.count)
        qsort(findings.items, findings.count, sizeof *findings.items, compare_findings);
    return findings;
}
