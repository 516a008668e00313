#include "compare/words.h"

#include "report/report.h"

#include <math.h>

enum { DIGITS = 9 };

static struct digits shown(double value)
{
    return digits_rounded(value, DIGITS);
}

static void find_fit(struct report *report, const struct comparison *comparison)
{
    report_find(report, "fit", "%s = %s %s.%s", comparison->parameter, shown(comparison->fitted).text,
                comparison->above ? "is the least value at which A >= B on the whole range"
                                  : "makes the largest difference least",
                comparison->fit_is_loose ? " Nearby values do just as well, so this is one choice among many." : "");
}

static void find_difference(struct report *report, const struct comparison *comparison)
{
    const bool proven = comparison_is_proven(comparison),
               at_end = comparison->at == comparison->lo || comparison->at == comparison->hi;
    if (comparison->max_abs_difference > 0)
        report_find(report, "difference", "The largest difference %s %s, at x = %s, where A = %s and B = %s.%s",
                    proven ? "is" : "found is", shown(comparison->max_abs_difference).text, shown(comparison->at).text,
                    shown(comparison->a_at).text, shown(comparison->b_at).text,
                    at_end ? " That is an end of the range; a wider --range may show more." : "");
    else
        report_find(report, "difference", proven ? "A = B on the whole range." : "No difference was found.");
    if (!proven && isfinite(comparison->bound))
        report_find(report, "bound", "The search proved only that the difference is nowhere above %s.",
                    shown(comparison->bound).text);
    else if (!proven)
        report_find(report, "bound",
                    "The search proved no bound: there may be a pole, or too many jumps. Narrow --range.");
}

static json_t *row_at(const void *record, size_t index)
{
    (void)index;
    const struct comparison *const comparison = record;
    json_t *const row = json_pack("{s:o, s:o, s:[f, f], s:o, s:o, s:o, s:o, s:o}", "a", json_text(comparison->a.label),
                                  "b", json_text(comparison->b.label), "range", comparison->lo, comparison->hi,
                                  "max_abs_difference", json_double(comparison->max_abs_difference), "at",
                                  json_double(comparison->at), "a_at", json_double(comparison->a_at), "b_at",
                                  json_double(comparison->b_at), "bound", json_double(comparison->bound));
    if (comparison->parameter) {
        json_object_set_new(row, "fit", json_pack("{s:f}", comparison->parameter, comparison->fitted));
        json_object_set_new(row, "above", json_boolean(comparison->above));
        json_object_set_new(row, "fit_is_loose", json_boolean(comparison->fit_is_loose));
    }
    return row;
}

void comparison_report(struct report *report, const struct comparison *comparison)
{
    report->title = string_printf("%.100s against %.100s", comparison->a.label, comparison->b.label);
    if (comparison->parameter)
        find_fit(report, comparison);
    find_difference(report, comparison);
    for (size_t i = 0; i < report->finding_count; i++) {
        report_say(report, "%s", report->findings[i].text);
        finding_add_row(&report->findings[i], 0);
    }
    report_paragraph(report, TONE_FAINT, "A", "%s", comparison->a.label);
    report_paragraph(report, TONE_FAINT, "B", "%s", comparison->b.label);
    report_paragraph(report, TONE_FAINT, "Range",
                     "Every real x from %s to %s, as exact mathematics: nothing is rounded.",
                     shown(comparison->lo).text, shown(comparison->hi).text);
    report_rows(report, (struct row_source){row_at, comparison, 1});
}
