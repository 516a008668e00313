#include "sweep/words/scales.h"

#include "base/number.h"
#include "sweep/groups.h"

#include <math.h>

/* The row whose window closes first, among those of `limit`'s format or, if that is NULL, among all. */
static const struct row *tightest_row(const struct sweep *sweep, const struct row *limit)
{
    const struct row *tightest = NULL;
    for (struct group group = {0}; next_group(sweep, sweep->functions.items, &group);)
        if ((!limit || strcmp(group.lead->spec->format.name, limit->spec->format.name) == 0) &&
            isfinite(group.lead->window.hi) && (!tightest || group.lead->window.hi < tightest->window.hi))
            tightest = group.lead;
    return tightest;
}

/* The part of the row's window in which its format holds the other orders too. */
static struct window common_window(const struct sweep *sweep, const struct row *tightest)
{
    struct window window = tightest->window;
    for (struct group group = {0}; next_group(sweep, sweep->functions.items, &group);) {
        if (strcmp(group.lead->spec->format.name, tightest->spec->format.name) == 0) {
            window.lo = fmax(window.lo, group.lead->window.lo);
            window.underflow_again = fmin(window.underflow_again, group.lead->window.underflow_again);
        }
    }
    return window;
}

void add_window_sentence(struct text *text, const struct sweep *sweep, const struct row *limit)
{
    const struct row *const row = tightest_row(sweep, limit);
    if (!row)
        return;
    const struct window window = common_window(sweep, row);
    const char *const format = row->spec->format.name, *const size = distribution_size_name(&sweep->distribution);
    const char *const what = window.inputs_limit ? "overflow of the inputs" : "overflow";
    const struct digits lo = digits_rounded(window.lo, 3), hi = digits_rounded(window.hi, 3),
                        risk = digits_rounded(sweep->risk, 3);
    if (window.hi == 0)
        text_printf(text, "%s overflows too often at any %s", format, size);
    else if (window.lo >= window.hi)
        text_printf(text, "%s suits no %s: over 1%% underflows all the way to %s %s, where %s reaches %s", format, size,
                    size, hi.text, what, risk.text);
    else if (isnan(window.lo))
        text_printf(text, "%s keeps %s below %s up to %s %s", format, what, risk.text, size, hi.text);
    else if (window.lo > 0)
        text_printf(text, "%s works from %s %s (1%% underflow) to %s (%s %s)", format, size, lo.text, hi.text,
                    risk.text, what);
    else
        text_printf(text, "%s works up to %s %s (%s %s)", format, size, hi.text, risk.text, what);
    if (window.underflow_again < window.hi && window.lo < window.hi)
        text_printf(text, ", though from %s %s over 1%% of the results underflow%s", size,
                    digits_rounded(window.underflow_again, 3).text, window.lo > 0 ? " again" : "");
    text_add(text, ".");
}
