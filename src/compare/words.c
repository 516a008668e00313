#include "compare/words.h"

#include "report/findings.h"
#include "report/style.h"

#include <math.h>

enum { DIGITS = 9 };

static struct digits shown(double value)
{
    return digits_rounded(value, DIGITS);
}

static void find_fit(struct summary *summary, const struct comparison *comparison)
{
    summary_add_finding(summary, "fit", "%s = %s %s.%s", comparison->parameter, shown(comparison->fitted).text,
                        comparison->above ? "is the least value at which A >= B on the whole range"
                                          : "makes the largest difference least",
                        comparison->fit_is_loose ? " Nearby values do just as well, so this is one choice among many."
                                                 : "");
}

static void find_difference(struct summary *summary, const struct comparison *comparison)
{
    const bool proven = comparison_is_proven(comparison),
               at_end = comparison->at == comparison->lo || comparison->at == comparison->hi;
    if (comparison->max_abs_difference > 0)
        summary_add_finding(summary, "difference",
                            "The largest difference %s %s, at x = %s, where A = %s and B = %s.%s",
                            proven ? "is" : "found is", shown(comparison->max_abs_difference).text,
                            shown(comparison->at).text, shown(comparison->a_at).text, shown(comparison->b_at).text,
                            at_end ? " That is an end of the range; a wider --range may show more." : "");
    else
        summary_add_finding(summary, "difference", proven ? "A = B on the whole range." : "No difference was found.");
    if (!proven && isfinite(comparison->bound))
        summary_add_finding(summary, "bound", "The search proved only that the difference is nowhere above %s.",
                            shown(comparison->bound).text);
    else if (!proven)
        summary_add_finding(summary, "bound",
                            "The search proved no bound: there may be a pole, or too many jumps. Narrow --range.");
}

static struct summary summarise(const struct comparison *comparison)
{
    struct summary summary = {0};
    if (comparison->parameter)
        find_fit(&summary, comparison);
    find_difference(&summary, comparison);
    for (size_t i = 0; i < summary.count; i++) {
        text_printf(&summary.text, "%s%s", i ? " " : "", summary.findings[i].text);
        finding_add_row(&summary.findings[i], 0);
    }
    return summary;
}

void comparison_print(FILE *out, const struct comparison *comparison)
{
    const struct page page = page_on(out);
    struct summary summary = summarise(comparison);
    summary_print(&page, text_string(&summary.text));
    summary_free(&summary);
    page_paragraph(&page, LABEL_COLUMN, TONE_FAINT, "A", comparison->a.label);
    page_paragraph(&page, LABEL_COLUMN, TONE_FAINT, "B", comparison->b.label);
    struct text text = {0};
    text_printf(&text, "Every real x from %s to %s, as exact mathematics: nothing is rounded.",
                shown(comparison->lo).text, shown(comparison->hi).text);
    page_paragraph(&page, LABEL_COLUMN, TONE_FAINT, "Range", text_string(&text));
    text_free(&text);
}

json_t *comparison_document(const struct comparison *comparison)
{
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
    struct summary summary = summarise(comparison);
    json_t *const document = document_json(json_pack("[o]", row), &summary);
    summary_free(&summary);
    return document;
}
