#include "sweep/findings.h"

#include "base/memory.h"
#include "sweep/steps.h"

#include <math.h>
#include <stdlib.h>

const struct finding_traits finding_traits[FINDING_KINDS] = {
    [FINDING_OTHER_FUNCTION] = {"other_function", BLAME_FORMULA, SEVERITY_OTHER_FUNCTION, CLASS_COUNT},
    [FINDING_NONFINITE] = {"spurious_nonfinite", BLAME_FORMULA, SEVERITY_NONFINITE, CLASS_SPURIOUS_NONFINITE},
    [FINDING_WRONG_OVERFLOW] = {"wrong_overflow", BLAME_FORMULA, SEVERITY_NONFINITE, CLASS_COUNT},
    [FINDING_NONFINITE_DATA] = {"nonfinite_data", BLAME_FORMAT, SEVERITY_NONFINITE, CLASS_COUNT},
    [FINDING_OVERFLOW] = {"overflow", BLAME_FORMAT, SEVERITY_NONFINITE, CLASS_OVERFLOW},
    [FINDING_INPUT_OVERFLOW] = {"input_overflow", BLAME_FORMAT, SEVERITY_NONFINITE, CLASS_COUNT},
    [FINDING_SPURIOUS_ZERO] = {"spurious_zero", BLAME_FORMULA, SEVERITY_ZEROS, CLASS_SPURIOUS_ZERO},
    [FINDING_UNDERFLOW] = {"underflow", BLAME_FORMAT, SEVERITY_ZEROS, CLASS_UNDERFLOW_ZERO},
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

static double share_of(const struct sweep *sweep, const struct row *row, enum input_class kind)
{
    const struct share share = row->tally.totals.classes[kind];
    return sweep_is_weighed(sweep) ? share.probability : (double)share.count / (double)row->tally.totals.inputs;
}

/* Whether the row has such a finding, and how likely an input is to meet it. */
static bool occurs(const struct sweep *sweep, const struct row *row, enum finding_kind kind, double *chance)
{
    const struct totals *const totals = &row->tally.totals;
    const bool weighed = sweep_is_weighed(sweep);
    *chance = NAN;
    switch (kind) {
    case FINDING_OTHER_FUNCTION:
        return !isnan(row->other_function);
    case FINDING_NONFINITE:
    case FINDING_OVERFLOW:
    case FINDING_SPURIOUS_ZERO:
    case FINDING_WRONG_SIGN:
    case FINDING_UNDEFINED:
    case FINDING_UNDECIDED:
        *chance = share_of(sweep, row, finding_traits[kind].about);
        return totals->classes[finding_traits[kind].about].count > 0;
    case FINDING_NONFINITE_DATA:
        *chance = 1;
        return sweep->request.histogram && sweep->request.histogram->nonfinite &&
               row->spec->function == sweep->functions.items && row->spec->order == sweep->specs->order;
    case FINDING_WRONG_OVERFLOW:
        *chance = share_of(sweep, row, CLASS_OVERFLOW);
        return totals->wrong_overflows > 0;
    case FINDING_INPUT_OVERFLOW:
        *chance = row->inputs_beyond;
        return weighed && !sweep->ranged && *chance >= sweep->risk && row->spec->order == sweep->specs->order;
    case FINDING_UNDERFLOW:
        *chance = weighed ? row->underflow : share_of(sweep, row, CLASS_UNDERFLOW_ZERO);
        return *chance >= WINDOW_UNDERFLOW;
    case FINDING_ERROR:
        *chance = weighed ? row->error_chance : NAN;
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

static double start_of(const struct row *row, enum finding_kind kind)
{
    if (kind == FINDING_WRONG_OVERFLOW)
        kind = FINDING_OVERFLOW;
    const enum input_class about = finding_traits[kind].about;
    const double *const nearest = row->tally.totals.nonfinite.input;
    if (kind == FINDING_NONFINITE && row->spec->input_count > 1)
        return fmax(fabs(nearest[INPUT_X]), fmax(fabs(nearest[INPUT_U]), fabs(nearest[INPUT_V])));
    if (kind == FINDING_OVERFLOW && !isnan(row->least_equal_overflow))
        return row->least_equal_overflow;
    if (about == CLASS_COUNT)
        return kind == FINDING_ERROR ? fmax(fabs(row->error_onset), 0) : 0;
    return fmax(fabs(row->onset[about]), 0);
}

static bool is_remote(const struct sweep *sweep, const struct row_finding *finding)
{
    /* An element of the user's data has been met already, however rare it is. */
    if (sweep->request.histogram)
        return false;
    return sweep_is_weighed(sweep) ? finding->chance < sweep->risk : finding->start > REMOTE_INPUT;
}

static enum severity severity_of(const struct sweep *sweep, const struct row_finding *finding)
{
    const enum severity severity = finding_traits[finding->kind].severity;
    const struct row_spec *const spec = finding->row->spec;
    if (severity == SEVERITY_NOTE)
        return severity;
    if (!finding->leads && spec->native && format_width(&spec->format) <= 8 && !sweep->request.text[OPTION_COMPUTE])
        return SEVERITY_NARROW_ARITHMETIC;
    if (finding->kind == FINDING_UNDERFLOW && !sweep_is_weighed(sweep))
        return SEVERITY_UNDERFLOW;
    if (is_remote(sweep, finding))
        return SEVERITY_REMOTE;
    return severity == SEVERITY_ZEROS && finding->chance < WINDOW_UNDERFLOW ? SEVERITY_ERROR : severity;
}

static bool only_clips(const struct row_finding *finding)
{
    const uint64_t *const became = finding->row->tally.totals.became;
    return finding->kind == FINDING_INPUT_OVERFLOW ||
           (finding->kind == FINDING_OVERFLOW && !became[BECAME_INF] && !became[BECAME_NAN]);
}

/* Negative if `a` is the less, as qsort wants. */
static int compare(double a, double b)
{
    return (a > b) - (a < b);
}

/* How far a finding reaches, among those of its severity; more is worse. Chances that agree to a float's precision are
 * a tie. */
static double reach_of(const struct row_finding *finding)
{
    if (finding->kind == FINDING_ERROR)
        return finding->row->tally.totals.worst.error;
    if (!finding->weighed && finding_traits[finding->kind].severity == SEVERITY_NONFINITE)
        return -finding->start;
    return (double)(float)log(fmax(finding->chance, 0));
}

/* Rare zeros and signs are most often one face of a large error, which says more. */
static int kind_order(const struct row_finding *finding)
{
    return finding->kind == FINDING_ERROR && finding->severity == SEVERITY_ERROR ? -1 : (int)finding->kind;
}

static int worst_first(const void *first, const void *second)
{
    const struct row_finding *const a = first, *const b = second;
    const bool grave = a->severity <= SEVERITY_ZEROS;
    if (a->severity != b->severity)
        return compare(a->severity, b->severity);
    if (grave && only_clips(a) != only_clips(b))
        return only_clips(a) ? 1 : -1; /* a clipped value is still of use; a NaN is not */
    if (!grave && a->leads != b->leads)
        return a->leads ? -1 : 1; /* the arithmetic that real kernels use */
    if (!grave && a->kind != b->kind)
        return compare(kind_order(a), kind_order(b));
    if (reach_of(a) != reach_of(b))
        return compare(reach_of(b), reach_of(a));
    if (a->leads != b->leads)
        return a->leads ? -1 : 1;
    if (a->start != b->start)
        return compare(a->start, b->start);
    return a->kind != b->kind ? compare(a->kind, b->kind) : compare((double)(a->row - b->row), 0);
}

static void look_for_other_function(const struct sweep *sweep, struct row *row)
{
    if (!row->spec->implementation.text || !(row->tally.totals.worst.error > 1))
        return;
    struct explanation explanation;
    explain_input(sweep, row->spec, row->tally.totals.worst.input, &explanation);
    if (explanation.cause == CAUSE_FORMULA)
        row->other_function = explanation.unrounded;
    explanation_free(&explanation);
}

static void add_row(struct row_findings *findings, const struct sweep *sweep, const struct row *row, bool leads)
{
    for (enum finding_kind kind = 0; kind < FINDING_KINDS; kind++) {
        struct row_finding finding = {kind, .row = row, .leads = leads, .weighed = sweep_is_weighed(sweep),
                                      .start = start_of(row, kind)};
        if ((!leads && finding_traits[kind].blame != BLAME_FORMULA) || !occurs(sweep, row, kind, &finding.chance))
            continue;
        finding.severity = severity_of(sweep, &finding);
        APPEND(findings->items, findings->count, finding);
    }
}

struct row_findings findings_of(struct sweep *sweep)
{
    struct row_findings findings = {0};
    for (size_t i = 0; i < sweep->row_count; i++)
        look_for_other_function(sweep, &sweep->rows[i]);
    const struct subject all = subject_of(sweep);
    for (struct group group = {0}; subject_next_group(&all, &group);)
        for (const struct row *row = group.rows; row < group.rows + group.count; row++)
            add_row(&findings, sweep, row, row == group.lead);
    if (findings.count)
        qsort(findings.items, findings.count, sizeof *findings.items, worst_first);
    return findings;
}
