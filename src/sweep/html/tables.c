/* The page's tables: the overview, and each function's figures. */
#include "base/memory.h"
#include "report/style.h"
#include "sweep/html/parts.h"

#include <math.h>
#include <stdlib.h>

/* The worst finding for one function in one format, in the arithmetic that leads; NULL if there is no fault. */
static const struct row_finding *worst_in(const struct sweep_report *report, const struct function *function,
                                          const char *format)
{
    for (const struct row_finding *finding = report->ranked->items;
         finding < report->ranked->items + report->ranked->count; finding++)
        if (finding->leads && finding->severity != SEVERITY_NOTE && finding->row->spec->function == function &&
            strcmp(finding->row->spec->format.name, format) == 0)
            return finding;
    return NULL;
}

static void add_overview_cell(struct text *page, const struct sweep_report *report, const struct function *function,
                              const char *format)
{
    double error = NAN;
    struct window tightest = {.hi = INFINITY};
    for (struct group group = {0}; next_group(report->sweep, function, &group);) {
        if (strcmp(group.lead->spec->format.name, format) == 0) {
            error = fmax(error, totals_max_ulp(&group.lead->tally.totals));
            tightest = group.lead->window.hi < tightest.hi ? group.lead->window : tightest;
        }
    }
    const struct row_finding *const worst = worst_in(report, function, format);
    if (worst) {
        text_printf(page, "<td class=\"%s\"><b>%s</b>%s", severity_style(worst->severity), finding_label(worst->kind),
                    worst->severity == SEVERITY_REMOTE ? ", remote," : "");
        text_printf(page, " in the %s", order_words(worst->row->spec->order));
    } else {
        text_printf(page, "<td class=\"%s</b>", isnan(error) ? "plain\"><b>Nothing measured" : "fine\"><b>Fine");
    }
    if (worst && !isnan(worst->chance)) {
        text_printf(page, "<small>chance %s", worst->kind == FINDING_ERROR ? "at most " : "");
        html_add_text(page, digits_probability(worst->chance, true).text);
        text_add(page, "</small>");
    }
    if (!isnan(error))
        text_printf(page, "<small>max %s ULP</small>", digits_ulp(error).text);
    if (isfinite(tightest.hi))
        text_printf(page, "<small>%s from %s %s</small>", tightest.inputs_limit ? "inputs overflow" : "overflows",
                    distribution_size_name(&report->sweep->distribution), digits_rounded(tightest.hi, 3).text);
    text_add(page, "</td>");
}

void html_add_overview(struct text *page, const struct sweep_report *report)
{
    const struct sweep *const sweep = report->sweep;
    struct words formats = {0}, arithmetics = {0};
    const struct subject all = subject_of(sweep);
    for (struct group group = {0}; subject_next_group(&all, &group);) {
        char *const arithmetic = row_legend(sweep, group.lead->spec);
        words_add_once(&arithmetics, arithmetic);
        words_add_once(&formats, group.lead->spec->format.name);
        free(arithmetic);
    }
    text_add(page, "<p class=\"note\">The worst that you would meet (");
    for (size_t i = 0; i < arithmetics.count; i++) {
        text_add(page, i ? "; " : "");
        html_add_text(page, arithmetics.items[i]);
    }
    text_printf(
        page,
        "). <span class=\"tag fault\">Orange</span>is an infinity, NaN or lost result, <span class=\"tag "
        "limit\">yellow</span>an error, and <span class=\"tag plain\">grey</span>a fault less likely than %s.</p>\n"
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
            add_overview_cell(page, report, &all.functions[i], formats.items[k]);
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
    const double mean = totals_weighted_ulp(totals);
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
    struct text window = {0};
    add_window(&window, &row->window);
    html_add_element(page, "td", text_string(&window));
    text_free(&window);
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
                "<th>Chance of overflow</th><th>Works for %s</th><th>Exactly zero</th></tr></thead><tbody>\n",
                distribution_size_name(&sweep->distribution));
    for (struct group group = {0}; next_group(sweep, function, &group);)
        for (size_t i = 0; i < group.count; i++)
            add_figures_line(page, sweep, group_layer(&group, i));
    text_add(page, "</tbody></table></div>\n");
}
