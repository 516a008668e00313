/* The page: the worst findings, the overview, then a section for each function. */
#include "output/html/html.h"

#include "base/memory.h"
#include "base/version.h"
#include "output/html/parts.h"
#include "output/sweep/findings.h"
#include "output/sweep/phrases.h"

#include <stdlib.h>

enum { LEADING_FINDINGS = 3, LEADING_LINES = 2, OPEN_FINDINGS = 4, PLOT_BUDGET = 9000000 };

static void add_finding(struct text *page, const struct finding *finding, const struct sweep *sweep, size_t function,
                        bool linked)
{
    static const char *const styles[] = {
        [SEVERITY_FAULT] = "fault", [SEVERITY_LIMIT] = "limit", [SEVERITY_NOTE] = "plain"};
    text_printf(page, "<div class=\"finding %s\"><p>", styles[finding->severity]);
    html_add_element(page, "span class=\"tag\"", finding->label);
    text_add(page, "<b>");
    if (linked) {
        text_printf(page, "<a href=\"#function-%zu\">", function + 1);
        html_add_text(page, sweep->functions.items[function].label);
        text_add(page, "</a>, ");
    }
    html_add_text(page, finding->scope);
    text_add(page, "</b></p>");
    struct words lines = words_split(finding->text, '\n');
    for (size_t i = 0; i < (linked ? size_min(lines.count, LEADING_LINES) : lines.count); i++) {
        const bool is_command = strncmp(lines.items[i], "$ ", 2) == 0;
        text_add(page, "<p>");
        if (is_command)
            html_add_element(page, "code", lines.items[i] + 2);
        else
            html_add_text(page, lines.items[i]);
        text_add(page, "</p>");
    }
    text_add(page, "</div>\n");
    words_free(&lines);
}

static const struct finding *worst_of(const struct findings *findings, enum severity severity)
{
    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i].severity == severity)
            return &findings->items[i];
    return NULL;
}

/* The worst finding of that severity for each of the functions that fare worst. Returns how many. */
static size_t add_leading(struct text *page, const struct sweep *sweep, const struct findings *all,
                          enum severity severity)
{
    bool *const shown = allocate(sweep->functions.count, sizeof *shown);
    size_t count = 0;
    for (; count < LEADING_FINDINGS; count++) {
        const struct finding *worst = NULL;
        size_t owner = 0;
        for (size_t i = 0; i < sweep->functions.count; i++) {
            const struct finding *const finding = shown[i] ? NULL : worst_of(&all[i], severity);
            if (finding && (!worst || finding->rank > worst->rank)) {
                worst = finding;
                owner = i;
            }
        }
        if (!worst)
            break;
        shown[owner] = true;
        add_finding(page, worst, sweep, owner, true);
    }
    free(shown);
    return count;
}

static void add_head(struct text *page, const struct sweep *sweep, const char *command)
{
    char *const names = subject_names(&(struct subject){sweep, sweep->functions.items, sweep->functions.count});
    char *const title = string_printf("%s in narrow formats", names);
    text_add(page, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                   "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n");
    html_add_element(page, "title", title);
    html_add_style(page);
    text_add(page, "</head>\n<body>\n");
    html_add_element(page, "h1", title);
    text_add(page, "\n<p class=\"note\">Each result is compared with the exact one. Chances are under ");
    html_add_text(page, sweep_distribution_name(sweep));
    text_add(page, ". Made by actprec " ACTPREC_RELEASE " with ");
    html_add_element(page, "code", command);
    text_add(page, "</p>\n");
    free(title);
    free(names);
}

static void add_findings(struct text *page, const struct sweep *sweep, const struct findings *findings)
{
    size_t count = 0;
    for (enum severity severity = SEVERITY_FAULT; severity <= SEVERITY_NOTE; severity++)
        for (size_t i = 0; i < findings->count; i++) {
            if (findings->items[i].severity != severity)
                continue;
            if (count++ == OPEN_FINDINGS)
                text_printf(page, "<details><summary>%zu more</summary>\n", findings->count - OPEN_FINDINGS);
            add_finding(page, &findings->items[i], sweep, 0, false);
        }
    text_add(page, count > OPEN_FINDINGS ? "</details>\n" : "");
}

static void add_heading(struct text *page, const struct function *function, size_t index)
{
    text_printf(page, "<h2 id=\"function-%zu\">", index + 1);
    html_add_text(page, function->activation ? function->label : "Your function");
    text_add(page, "</h2>\n<p>");
    struct text definition = {0};
    text_add(&definition, function->definition);
    add_parameters(&definition, function);
    html_add_element(page, "code", text_string(&definition));
    text_add(page, "</p>\n");
    text_free(&definition);
}

bool html_write(FILE *out, const struct sweep *sweep, const struct sweep_plots *plots, const char *command,
                struct error *error)
{
    const size_t count = sweep->functions.count;
    struct findings *const findings = allocate(count, sizeof *findings);
    for (size_t i = 0; i < count; i++)
        findings[i] = findings_for(sweep, &sweep->functions.items[i]);
    struct text page = {0};
    add_head(&page, sweep, command);
    text_add(&page, "<h2>Main findings</h2>\n");
    const size_t limits = add_leading(&page, sweep, findings, SEVERITY_LIMIT);
    if (limits + add_leading(&page, sweep, findings, SEVERITY_FAULT) == 0)
        text_add(&page, "<p>Nothing stands out; the tables below give every row.</p>\n");
    text_add(&page, "<h2>Overview</h2>\n");
    html_add_overview(&page, sweep);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const struct subject subject = {sweep, &sweep->functions.items[i], 1};
        add_heading(&page, subject.functions, i);
        add_findings(&page, sweep, &findings[i]);
        /* Functions differ, so each may take more than an even share of what is left. */
        const size_t left = PLOT_BUDGET - size_min(page.length, PLOT_BUDGET);
        ok = html_add_plots(&page, &subject, plots, size_min(left, 2 * left / (count - i)), error);
        text_add(&page, "<h3>Figures</h3>\n");
        html_add_figures(&page, sweep, subject.functions);
    }
    text_add(&page, "</body>\n</html>\n");
    if (ok)
        fputs(text_string(&page), out);
    for (size_t i = 0; i < count; i++)
        findings_free(&findings[i]);
    free(findings);
    text_free(&page);
    return ok;
}
