#include "compare/fit.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "compare/search.h"

#include <math.h>
#include <stdlib.h>

/* The scan tries 0, and both signs of 2^(k/2) for |k| <= 2*OCTAVES. */
enum { OCTAVES = 30, SCAN_SIDE = 4 * OCTAVES + 1, SCAN = 2 * SCAN_SIDE + 1 };
enum { FIRST_WITNESSES = 5, MOST_EXCHANGES = 100, MOST_NARROWINGS = 90 };

static const double golden_part = 0.381966011250105, agreement = 1e-14, above_margin = 1e-12, nudge = 1e-3;

struct trial {
    double value;
    struct formula difference; /* no expr if the value is not allowed */
    double gap;                /* the largest on the witnesses before `seen` */
    size_t seen;
};

struct fit {
    const struct family *family;
    const struct comparison *comparison;
    enum gap_kind kind;
    double usual; /* of values that do equally well, the nearest to this is chosen */
    struct evaluator evaluator;
    double *witnesses;
    size_t witness_count;
    struct trial scan[SCAN];
    size_t scan_count;
};

bool family_member(const struct family *family, double value, struct function *member, struct error *error)
{
    const struct function *const named = family->named;
    struct text text = {0};
    if (named)
        text_add(&text, named->name);
    else
        text_printf(&text, "%s=%s; %s", family->parameter, digits_exact(value).text, family->formula);
    for (size_t i = 0; named && i < MAX_PARAMETERS && named->parameters[i]; i++) {
        const struct parameter *const parameter = &named->activation->parameters[i];
        if (i == family->index)
            text_printf(&text, ":%s=%s", parameter->name, digits_exact(value).text);
        else if (strcmp(named->parameters[i], parameter->value) != 0)
            text_printf(&text, ":%s=%s", parameter->name, named->parameters[i]);
    }
    const bool ok = (named ? function_parse : function_define)(text_string(&text), member, error);
    text_free(&text);
    return ok;
}

static struct trial trial_open(const struct fit *fit, double value)
{
    struct trial trial = {.value = value, .gap = INFINITY};
    struct function member;
    struct error ignored;
    if (family_member(fit->family, value, &member, &ignored)) {
        trial.difference = difference_of(&member, &fit->comparison->b);
        trial.gap = -INFINITY;
    }
    function_free(&member);
    return trial;
}

static void trial_close(struct trial *trial)
{
    if (trial->difference.expr)
        expr_free(trial->difference.expr);
}

/* The largest gap on the witnesses, or any gap above `ceiling`. */
static double trial_gap(struct fit *fit, struct trial *trial, double ceiling)
{
    for (; trial->seen < fit->witness_count && trial->gap <= ceiling && trial->gap < INFINITY; trial->seen++) {
        const double gap = gap_at(&fit->evaluator, &trial->difference, fit->kind, fit->witnesses[trial->seen]);
        trial->gap = isnan(gap) ? INFINITY : fmax(trial->gap, gap);
    }
    return trial->gap;
}

static double witnessed_gap(struct fit *fit, double value, double ceiling)
{
    struct trial trial = trial_open(fit, value);
    const double gap = trial_gap(fit, &trial, ceiling);
    trial_close(&trial);
    return gap;
}

static struct gap whole_gap(const struct fit *fit, double value)
{
    struct trial trial = trial_open(fit, value);
    struct gap gap = {NAN, fit->comparison->lo, INFINITY};
    if (trial.difference.expr)
        gap = gap_search(&trial.difference, fit->kind, fit->comparison->lo, fit->comparison->hi);
    trial_close(&trial);
    return gap;
}

static void open_scan(struct fit *fit)
{
    for (int i = -SCAN_SIDE; i <= SCAN_SIDE; i++) {
        const double value = i == 0 ? 0 : copysign(exp2((abs(i) - 1) / 2.0 - (double)OCTAVES), i);
        const struct trial trial = trial_open(fit, value);
        if (trial.difference.expr)
            fit->scan[fit->scan_count++] = trial;
    }
}

static size_t best_scanned(struct fit *fit)
{
    size_t best = fit->scan_count / 2;
    trial_gap(fit, &fit->scan[best], INFINITY);
    for (size_t i = 0; i < fit->scan_count; i++) {
        const double gap = trial_gap(fit, &fit->scan[i], fit->scan[best].gap);
        if (gap < fit->scan[best].gap || (gap == fit->scan[best].gap && fabs(fit->scan[i].value - fit->usual) <
                                                                            fabs(fit->scan[best].value - fit->usual)))
            best = i;
    }
    return best;
}

/* The value whose largest gap on the witnesses is least: golden sections around the best of the scan. */
static double least_gap_value(struct fit *fit, double *gap)
{
    const size_t index = best_scanned(fit);
    double best = fit->scan[index].value;
    double lo = fit->scan[index - (index > 0)].value, hi = fit->scan[size_min(index + 1, fit->scan_count - 1)].value;
    *gap = fit->scan[index].gap;
    for (int i = 0; i < MOST_NARROWINGS; i++) {
        const double probe = best + golden_part * ((hi - best > best - lo ? hi : lo) - best);
        if (probe == best)
            break;
        const double probed = witnessed_gap(fit, probe, *gap);
        const double worse = probed < *gap ? best : probe;
        if (probed < *gap) {
            best = probe;
            *gap = probed;
        }
        if (worse < best)
            lo = worse;
        else
            hi = worse;
    }
    return best;
}

/* The least value that puts A at or above B on the witnesses; NaN if there is none. */
static double least_above_value(struct fit *fit)
{
    size_t index = 0;
    while (index < fit->scan_count && trial_gap(fit, &fit->scan[index], 0) > 0)
        index++;
    double gap = 0, hi = index < fit->scan_count ? fit->scan[index].value : least_gap_value(fit, &gap);
    if (gap > 0)
        return NAN;
    while (index > 0 && fit->scan[index - 1].value >= hi)
        index--;
    struct bounds least = {index > 0 ? fit->scan[index - 1].value : hi, hi};
    for (int i = 0; i < MOST_NARROWINGS && nextafter(least.lo, least.hi) < least.hi; i++)
        bounds_halve(&least, witnessed_gap(fit, bounds_middle(least), 0) > 0);
    /* At a tangency the witnesses only ever approach the true value from below; a hair above it, the exchange ends. */
    const double raised = fmin(least.hi + fabs(least.hi) * above_margin, hi);
    return witnessed_gap(fit, raised, 0) > 0 ? least.hi : raised;
}

static bool exchange(struct fit *fit, double *value, double *gap, struct error *error)
{
    const struct comparison *const comparison = fit->comparison;
    for (int round = 0; round < MOST_EXCHANGES; round++) {
        *gap = 0;
        *value = comparison->above ? least_above_value(fit) : least_gap_value(fit, gap);
        if (isnan(*value))
            return fail_input(error,
                              "--above: no value of %s keeps A at or above B from %s to %s; narrow --range, or "
                              "leave out --above",
                              comparison->parameter, digits_rounded(comparison->lo, 9).text,
                              digits_rounded(comparison->hi, 9).text);
        if (isinf(*gap))
            return fail_input(error,
                              "--fit: no value of %s gives A - B a finite value at every x from %s to %s; "
                              "narrow --range",
                              comparison->parameter, digits_rounded(comparison->lo, 9).text,
                              digits_rounded(comparison->hi, 9).text);
        const struct gap whole = whole_gap(fit, *value);
        if (whole.size <= *gap * (1 + agreement))
            return true;
        APPEND(fit->witnesses, fit->witness_count, whole.at);
    }
    return fail_input(error, "--fit: %s did not settle in %d rounds, and was last %s; narrow --range",
                      comparison->parameter, MOST_EXCHANGES, digits_rounded(*value, 9).text);
}

/* A value in the scan's outermost step is no answer, unless the parameter's domain ends there. */
static bool check_inside(const struct fit *fit, double value, struct error *error)
{
    const struct comparison *const comparison = fit->comparison;
    const struct trial *const first = fit->scan, *const last = fit->scan + fit->scan_count - 1;
    const bool lowest = first->value != 0 && value<first[1].value, highest = value> last[-1].value;
    if (comparison->above && lowest)
        return fail_input(error,
                          "--above: A is at or above B even with %s as low as %s, so there is no least value; "
                          "leave out --above",
                          comparison->parameter, digits_rounded(value, 3).text);
    if (!comparison->above && (lowest || highest))
        return fail_input(error,
                          "--fit: the difference still falls as %s reaches %s, so no value is best; give %s a "
                          "value, and leave out --fit",
                          comparison->parameter, digits_rounded(value, 3).text, comparison->parameter);
    return true;
}

static bool is_loose(const struct fit *fit, double value, double gap)
{
    const double step = nudge * (value == 0 ? 1 : fabs(value)), same = gap * (1 + agreement);
    return whole_gap(fit, value - step).size <= same || whole_gap(fit, value + step).size <= same;
}

bool family_fit(const struct family *family, struct comparison *comparison, struct error *error)
{
    struct fit fit = {.family = family,
                      .comparison = comparison,
                      .kind = comparison->above ? GAP_BELOW : GAP_EITHER_SIDE,
                      .usual = family->named ? function_parameter_value(family->named, family->index) : 1};
    const double first[FIRST_WITNESSES] = {0, -1, 1, -INFINITY, INFINITY};
    for (size_t i = 0; i < FIRST_WITNESSES; i++)
        APPEND(fit.witnesses, fit.witness_count, fmin(fmax(first[i], comparison->lo), comparison->hi));
    open_scan(&fit);
    double gap = 0;
    const bool ok = (fit.scan_count > 2 || fail_input(error, "--fit: A has no value for nearly every %s that was tried",
                                                      comparison->parameter)) &&
                    exchange(&fit, &comparison->fitted, &gap, error) && check_inside(&fit, comparison->fitted, error);
    comparison->fit_is_loose = ok && !comparison->above && is_loose(&fit, comparison->fitted, gap);
    for (size_t i = 0; i < fit.scan_count; i++)
        trial_close(&fit.scan[i]);
    evaluator_free(&fit.evaluator);
    free(fit.witnesses);
    return ok;
}
