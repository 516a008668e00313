/* The page's tables: the overview, and each function's figures. */
#include "base/memory.h"
#include "output/html/parts.h"
#include "output/style.h"

#include <math.h>
#include <stdlib.h>

/* Mildest first. */
enum trouble {
    TROUBLE_NONE,
    TROUBLE_NO_VALUE,
    TROUBLE_OVERFLOW,
    TROUBLE_ERROR,
    TROUBLE_ZERO,
    TROUBLE_SIGN,
    TROUBLE_NONFINITE,
};

static const struct {
    const char *words, *style;
    enum input_class kind; /* CLASS_COUNT if it is no one class */
} troubles[] = {
    [TROUBLE_NONE] = {"Fine", "fine", CLASS_COUNT},
    [TROUBLE_NO_VALUE] = {"No value for some x", "limit", CLASS_COUNT},
    [TROUBLE_OVERFLOW] = {"Overflows", "limit", CLASS_OVERFLOW},
    [TROUBLE_ERROR] = {"Inaccurate", "fault", CLASS_COUNT},
    [TROUBLE_ZERO] = {"Spurious zero", "fault", CLASS_SPURIOUS_ZERO},
    [TROUBLE_SIGN] = {"Wrong sign", "fault", CLASS_WRONG_SIGN},
    [TROUBLE_NONFINITE] = {"Spurious inf/NaN", "fault", CLASS_SPURIOUS_NONFINITE},
};

static enum trouble trouble_of(const struct row *row)
{
    const struct share *const classes = row->tally.totals.classes;
    return classes[CLASS_SPURIOUS_NONFINITE].count                           ? TROUBLE_NONFINITE
           : classes[CLASS_WRONG_SIGN].count                                 ? TROUBLE_SIGN
           : classes[CLASS_SPURIOUS_ZERO].count                              ? TROUBLE_ZERO
           : row_is_at_fault(row)                                            ? TROUBLE_ERROR
           : classes[CLASS_OVERFLOW].count                                   ? TROUBLE_OVERFLOW
           : classes[CLASS_UNDEFINED].count + classes[CLASS_UNDECIDED].count ? TROUBLE_NO_VALUE
                                                                             : TROUBLE_NONE;
}

static double safe_size(const struct row *row)
{
    return row->safe_scale * distribution_size(&row->spec->inputs->distribution);
}

static double chance_of_trouble(const struct row *row)
{
    const enum input_class kind = troubles[trouble_of(row)].kind;
    return kind == CLASS_COUNT ? 0 : row->tally.totals.classes[kind].probability;
}

/* The worst of one function's orders in one format. */
static void add_overview_cell(struct text *page, const struct sweep *sweep, const struct function *function,
                              const char *format)
{
    const struct row *worst = NULL;
    double error = NAN, safe = NAN;
    size_t orders = 0, troubled = 0;
    for (struct group group = {0}; next_group(sweep, function, &group);) {
        const struct row *const row = group.lead;
        if (strcmp(row->spec->format.name, format) != 0)
            continue;
        if (!worst || trouble_of(row) > trouble_of(worst)) {
            worst = row;
            troubled = 0;
        } else if (trouble_of(row) == trouble_of(worst) && chance_of_trouble(row) > chance_of_trouble(worst)) {
            worst = row;
        }
        orders++;
        troubled += trouble_of(row) == trouble_of(worst);
        error = fmax(error, totals_max_ulp(&row->tally.totals));
        safe = fmin(safe, safe_size(row));
    }
    if (!worst)
        return;
    const enum trouble trouble = trouble_of(worst);
    text_printf(page, "<td class=\"%s\"><b>%s</b>", troubles[trouble].style, troubles[trouble].words);
    if (troubled == 1 && orders > 1)
        text_printf(page, " in the %s", order_words(worst->spec->order));
    if (troubles[trouble].kind != CLASS_COUNT && (trouble != TROUBLE_OVERFLOW || isnan(safe))) {
        text_add(page, "<small>chance ");
        html_add_text(page, class_probability(worst, troubles[trouble].kind).text);
        text_add(page, "</small>");
    }
    if (!isnan(error))
        text_printf(page, "<small>max %s ULP</small>", digits_ulp(error).text);
    if (!isnan(safe))
        text_printf(page, "<small>safe to %s %s</small>", distribution_size_name(&sweep->distribution),
                    digits_rounded(safe, 3).text);
    text_add(page, "</td>");
}

void html_add_overview(struct text *page, const struct sweep *sweep)
{
    struct words formats = {0}, arithmetics = {0};
    const struct subject all = subject_of(sweep);
    for (struct group group = {0}; subject_next_group(&all, &group);) {
        char *const arithmetic = row_legend(sweep, group.lead->spec);
        legend_index(&arithmetics, arithmetic);
        legend_index(&formats, group.lead->spec->format.name);
        free(arithmetic);
    }
    text_add(page, "<p class=\"note\">The worst that happens at any input, however unlikely (");
    for (size_t i = 0; i < arithmetics.count; i++) {
        text_add(page, i ? "; " : "");
        html_add_text(page, arithmetics.items[i]);
    }
    text_printf(page,
                "). <span class=\"tag fault\">Orange</span>is the formula&#39;s fault, and <span class=\"tag limit\">"
                "yellow</span>the format&#39;s limit. The safe scale is where the chance of overflow reaches %s.</p>\n"
                "<div class=\"scroll\"><table class=\"overview\"><thead><tr><td></td>",
                digits_rounded(sweep->risk, 3).text);
    for (size_t i = 0; i < formats.count; i++)
        text_printf(page, "<th style=\"width:%zu%%\">%s</th>", 86 / formats.count, formats.items[i]);
    text_add(page, "</tr></thead><tbody>\n");
    for (size_t i = 0; i < all.count; i++) {
        text_printf(page, "<tr><th><a href=\"#function-%zu\">", i + 1);
        html_add_text(page, all.functions[i].label);
        text_add(page, "</a></th>");
        for (size_t k = 0; k < formats.count; k++)
            add_overview_cell(page, sweep, &all.functions[i], formats.items[k]);
        text_add(page, "</tr>\n");
    }
    text_add(page, "</tbody></table></div>\n");
    words_free(&formats);
    words_free(&arithmetics);
}

static void add_figures_line(struct text *page, const struct sweep *sweep, const struct row *row)
{
    const struct totals *const totals = &row->tally.totals;
    char *const arithmetic = row_legend(sweep, row->spec);
    const double mean = totals_weighted_ulp(totals), safe = safe_size(row);
    struct text at = {0};
    for (int k = 0; totals->worst.error > 0 && k < row->spec->input_count; k++)
        text_printf(&at, "%s%s", k ? ", " : "", input_digits(row->spec, totals->worst.input[k]).text);
    text_add(page, "<tr>");
    html_add_element(page, "td", row->spec->format.name);
    html_add_element(page, "td", order_words(row->spec->order));
    html_add_element(page, "td", arithmetic);
    html_add_element(page, totals->worst.error > 1 ? "td class=\"fault\"" : "td",
                     digits_ulp(totals_max_ulp(totals)).text);
    html_add_element(page, "td", at.length ? text_string(&at) : "-");
    html_add_element(page, "td", isnan(mean) ? "-" : digits_rounded(mean, 2).text);
    html_add_element(page, totals_faults(totals) ? "td class=\"fault\"" : "td",
                     digits_grouped(totals_faults(totals)).text);
    html_add_element(page, "td",
                     totals->classes[CLASS_OVERFLOW].count ? class_probability(row, CLASS_OVERFLOW).text
                     : row->spec->samples                  ? "none seen"
                                                           : "never");
    html_add_element(page, "td", isnan(safe) ? "-" : digits_rounded(safe, 3).text);
    html_add_element(page, "td", class_probability(row, CLASS_ZERO).text);
    text_add(page, "</tr>\n");
    text_free(&at);
    free(arithmetic);
}

void html_add_figures(struct text *page, const struct sweep *sweep, const struct function *function)
{
    text_printf(page,
                "<div class=\"scroll\"><table class=\"figures\"><thead><tr><th>Format</th><th>Order</th>"
                "<th>Computed with</th><th>Max ULP</th><th>at</th><th>Weighted mean ULP</th><th>Spurious results</th>"
                "<th>Chance of overflow</th><th>Safe %s</th><th>Exactly zero</th></tr></thead><tbody>\n",
                distribution_size_name(&sweep->distribution));
    for (struct group group = {0}; next_group(sweep, function, &group);)
        for (size_t i = 0; i < group.count; i++)
            add_figures_line(page, sweep, group_layer(&group, i));
    text_add(page, "</tbody></table></div>\n");
}
