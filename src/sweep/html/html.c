/* The page: the summary, the overview, then a section for each function. */
#include "sweep/html/html.h"

#include "base/memory.h"
#include "base/version.h"
#include "sweep/html/parts.h"

#include <stdlib.h>

enum { OPEN_FINDINGS = 4, PLOT_BUDGET = 9000000 };

static void add_lines(struct text *page, char *text)
{
    struct words lines = words_split(text, '\n');
    for (size_t i = 0; *text && i < lines.count; i++) {
        text_add(page, "<p>");
        if (strncmp(lines.items[i], "$ ", 2) == 0)
            html_add_element(page, "code", lines.items[i] + 2);
        else
            html_add_text(page, lines.items[i]);
        text_add(page, "</p>");
    }
    words_free(&lines);
    free(text);
}

static void add_finding(struct text *page, const struct sweep *sweep, const struct told_finding *told)
{
    const struct row_finding *const finding = told->worst;
    text_printf(page, "<div class=\"finding %s\"><p>", severity_style(finding->severity));
    html_add_element(page, "span class=\"tag\"", finding_label(finding->kind));
    char *const sentence = told_sentence(sweep, told);
    html_add_text(page, sentence);
    free(sentence);
    text_add(page, "</p>");
    add_lines(page, finding_detail(sweep, finding));
    if (finding_traits[finding->kind].blame == BLAME_FORMULA && finding->severity != SEVERITY_NOTE)
        add_lines(page, row_remedy(sweep, finding->row));
    text_add(page, "</div>\n");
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
    text_add(page, ". Made by actprec " ACTPREC_RELEASE);
    if (command) {
        text_add(page, " with ");
        html_add_element(page, "code", command);
    }
    text_add(page, "</p>\n");
    free(title);
    free(names);
}

static void add_findings(struct text *page, const struct sweep_report *report, size_t function)
{
    const struct function_list *const functions = &report->sweep->functions;
    if (functions->count > 1)
        html_add_element(page, "p", report->paragraphs[function]);
    size_t count = 0;
    for (size_t i = 0; i < report->count; i++) {
        if (told_function(&report->items[i]) != &functions->items[function])
            continue;
        if (count++ == OPEN_FINDINGS)
            text_add(page, "<details><summary>Lesser findings</summary>\n");
        add_finding(page, report->sweep, &report->items[i]);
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

bool html_write(FILE *out, const struct sweep_report *report, const struct sweep_plots *plots, const char *command,
                struct error *error)
{
    const struct sweep *const sweep = report->sweep;
    const size_t count = sweep->functions.count;
    struct text page = {0};
    add_head(&page, sweep, command);
    text_add(&page, "<h2>In short</h2>\n");
    html_add_element(&page, "p", report->summary);
    text_add(&page, "<h2>Overview</h2>\n");
    html_add_overview(&page, report);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const struct subject subject = {sweep, &sweep->functions.items[i], 1};
        add_heading(&page, subject.functions, i);
        add_findings(&page, report, i);
        /* Functions differ, so each may take more than an even share of what is left. */
        const size_t left = PLOT_BUDGET - size_min(page.length, PLOT_BUDGET);
        ok = !plots || html_add_plots(&page, &subject, plots, size_min(left, 2 * left / (count - i)), error);
        text_add(&page, "<h3>Figures</h3>\n");
        html_add_figures(&page, sweep, subject.functions);
    }
    text_add(&page, "</body>\n</html>\n");
    if (ok)
        fputs(text_string(&page), out);

    text_free(&page);
    return ok;
}
