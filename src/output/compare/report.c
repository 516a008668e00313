#include "output/compare/report.h"

#include "output/style.h"

#include <math.h>

enum { INDENT = 12, DIGITS = 9 };

static struct digits shown(double value)
{
    return digits_rounded(value, DIGITS);
}

static void print_paragraph(const struct page *page, enum tone tone, const char *label, struct text *text)
{
    page_paragraph(page, INDENT, tone, label, text_string(text));
    text_free(text);
}

static void print_fit(const struct page *page, const struct comparison *comparison)
{
    struct text text = {0};
    text_printf(&text, "%s = %s %s.", comparison->parameter, shown(comparison->fitted).text,
                comparison->above ? "is the least value at which A >= B on the whole range"
                                  : "makes the largest difference least");
    if (comparison->fit_is_loose)
        text_add(&text, " Nearby values do just as well, so this is one choice among many.");
    print_paragraph(page, TONE_HEADING, "Fit", &text);
}

static void print_difference(const struct page *page, const struct comparison *comparison)
{
    struct text text = {0};
    if (comparison->max_abs_difference > 0)
        text_printf(&text, "%s %s, at x = %s, where A = %s and B = %s.",
                    comparison_is_proven(comparison) ? "The largest is" : "The largest found is",
                    shown(comparison->max_abs_difference).text, shown(comparison->at).text,
                    shown(comparison->a_at).text, shown(comparison->b_at).text);
    else
        text_add(&text, comparison_is_proven(comparison) ? "None: A = B on the whole range." : "None was found.");
    if (comparison->max_abs_difference > 0 && (comparison->at == comparison->lo || comparison->at == comparison->hi))
        text_add(&text, " That is an end of the range; a wider --range may show more.");
    print_paragraph(page, TONE_HEADING, "Difference", &text);
    if (comparison_is_proven(comparison))
        return;
    if (isfinite(comparison->bound))
        text_printf(&text, "The search proved only that the difference is nowhere above %s.",
                    shown(comparison->bound).text);
    else
        text_add(&text, "The search proved no bound: there may be a pole, or too many jumps. Narrow --range.");
    print_paragraph(page, TONE_WARNING, "Bound", &text);
}

void comparison_print(FILE *out, const struct comparison *comparison)
{
    const struct page page = page_on(out);
    if (comparison->parameter)
        print_fit(&page, comparison);
    print_difference(&page, comparison);
    fputc('\n', out);
    page_paragraph(&page, INDENT, TONE_FAINT, "A", comparison->a.label);
    page_paragraph(&page, INDENT, TONE_FAINT, "B", comparison->b.label);
    struct text text = {0};
    text_printf(&text, "Every real x from %s to %s, as exact mathematics: nothing is rounded.",
                shown(comparison->lo).text, shown(comparison->hi).text);
    print_paragraph(&page, TONE_FAINT, "Range", &text);
}

json_t *comparison_json(const struct comparison *comparison)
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
    return json_pack("[o]", row);
}
