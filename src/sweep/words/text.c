#include "sweep/words/text.h"

#include "base/memory.h"
#include "sweep/words/tables.h"

#include <stdlib.h>

enum { MOST_FINDINGS_SHOWN = 4, LONGEST_FORMULA_SHOWN = 300 };

static void add_formula(struct text *text, const char *formula)
{
    for (size_t i = 0; formula[i] && i < LONGEST_FORMULA_SHOWN; i++)
        text_add_bytes(text, (unsigned char)formula[i] < ' ' ? " " : formula + i, 1);
    text_add(text, strlen(formula) > LONGEST_FORMULA_SHOWN ? "..." : "");
}

static void print_heading(const struct page *page, const struct sweep *sweep, const struct function *function)
{
    struct text text = {0};
    text_printf(&text, "%s = ", function->activation ? function->name : "f");
    add_formula(&text, function->definition);
    add_parameters(&text, function);
    const char *const *const given = sweep->request.text;
    text_printf(&text, "%s%s%s", sweep->request.histogram ? ", on the " : ", on every finite ",
                given[SETTING_IN] ? sweep->rows->spec->inputs->format.name : "", given[SETTING_IN] ? " " : "");
    text_add(&text, sweep->request.histogram ? "elements of " : "input");
    text_add(&text, sweep->request.histogram ? sweep->request.data_name : "");
    if (sweep->ranged)
        text_printf(&text, " with %s <= x <= %s", digits_exact(sweep->lo).text, digits_exact(sweep->hi).text);
    if (!sweep->request.histogram)
        text_printf(&text, "; chances under %s", sweep->distribution.name);
    text_add(&text, ".");
    if (sweep->request.source)
        text_printf(&text, " Results come from %s.", sweep->request.source->description);
    for (enum setting i = SETTING_IMPL; i <= SETTING_GRAD_IMPL && !sweep->all_variants; i++) {
        if (given[i]) {
            text_add(&text, i == SETTING_IMPL ? "\nComputed as: " : "\nGradient as: ");
            add_formula(&text,
                        i == SETTING_IMPL && sweep->request.python_source ? sweep->request.python_source : given[i]);
        }
    }
    page_paragraph(page, 0, TONE_PLAIN, "", text_string(&text));
    text_free(&text);
}

static void print_title(const struct page *page, const char *title)
{
    fputc('\n', page->out);
    page_paragraph(page, 0, TONE_HEADING, title, "");
}

/* The table has the format's remote overflows and its underflow, and under --impl all the variants' faults. */
static bool is_in_table(const struct sweep *sweep, const struct row_finding *finding)
{
    return finding->kind == FINDING_UNDERFLOW ||
           (finding->kind == FINDING_OVERFLOW && finding->severity == SEVERITY_REMOTE) ||
           (sweep->all_variants && finding_traits[finding->kind].blame == BLAME_FORMULA);
}

/* What the summary has not said of the finding; empty if that is nothing. A row's remedy comes once. */
static char *finding_text(const struct sweep *sweep, const struct told_finding *told, bool *remedied)
{
    const struct row *const row = told->worst->row;
    const bool remedies = finding_traits[told->worst->kind].blame == BLAME_FORMULA &&
                          told->worst->severity != SEVERITY_NOTE && !remedied[row - sweep->rows];
    remedied[row - sweep->rows] |= remedies;
    char *const scope = told_scope(sweep, told), *const sentence = told_sentence(sweep, told);
    char *const detail = finding_detail(sweep, told->worst), *const remedy =
                                                                 remedies ? row_remedy(sweep, row) : copy_string("");
    struct text text = {0};
    if (!told->in_summary)
        text_add(&text, sentence);
    else if (*detail || *remedy)
        text_printf(&text, "In %s, as above.", scope);
    text_printf(&text, "%s%s%s%s", *detail ? " " : "", detail, *remedy ? "\n" : "", remedy);
    free(scope);
    free(sentence);
    free(detail);
    free(remedy);
    return text_take(&text);
}

static void print_findings(const struct page *page, const struct sweep_report *report, const struct function *function,
                           enum listing listing)
{
    static const enum tone tones[] = {[SEVERITY_NONFINITE] = TONE_BAD,
                                      [SEVERITY_LOST] = TONE_BAD,
                                      [SEVERITY_ERROR] = TONE_WARNING,
                                      [SEVERITY_REMOTE] = TONE_HEADING,
                                      [SEVERITY_NOTE] = TONE_FAINT};
    bool *const remedied = allocate(report->sweep->row_count, sizeof *remedied);
    size_t count = 0;
    for (const struct told_finding *told = report->items; told < report->items + report->count; told++) {
        if (told_function(told) != function || (listing == LIST_WORST && is_in_table(report->sweep, told->worst)))
            continue;
        char *const text = finding_text(report->sweep, told, remedied);
        if (*text && (++count <= MOST_FINDINGS_SHOWN || listing == LIST_ALL)) {
            fputs(count == 1 ? "\n" : "", page->out);
            page_paragraph(page, LABEL_COLUMN, tones[told->worst->severity], finding_label(told->worst->kind), text);
        }
        free(text);
    }
    if (listing == LIST_WORST && count > MOST_FINDINGS_SHOWN)
        fprintf(page->out, "--all lists %zu lesser finding%s too.\n", count - MOST_FINDINGS_SHOWN,
                count - MOST_FINDINGS_SHOWN == 1 ? "" : "s");
    free(remedied);
}

static void print_function(const struct page *page, const struct sweep_report *report, size_t index,
                           enum listing listing)
{
    const struct sweep *const sweep = report->sweep;
    const struct function *const function = &sweep->functions.items[index];
    print_heading(page, sweep, function);
    if (sweep->functions.count > 1)
        page_paragraph(page, 2, TONE_PLAIN, "", report->paragraphs[index]);
    print_figures(page, sweep, function);
    if (sweep->all_variants) {
        print_title(page, "Variants, best first: the largest error in ULP (and inputs with a spurious result)");
        print_ranking(page, sweep, function);
    }
    print_findings(page, report, function, listing);
    for (const struct row *row = sweep->rows;
         sweep->breakdown != BREAKDOWN_NONE && row < sweep->rows + sweep->row_count; row++) {
        if (row->spec->function != function)
            continue;
        char *const arithmetic = arithmetic_words(row->spec);
        const bool variant = sweep->all_variants && row->spec->implementation.name;
        char *const title =
            string_printf("By range: %s %s, %s%s%s", row->spec->format.name, order_words(row->spec->order), arithmetic,
                          variant ? ", " : "", variant ? row->spec->implementation.name : "");
        print_title(page, title);
        print_breakdown(page, row);
        free(title);
        free(arithmetic);
    }
}

void sweep_write_text(FILE *out, const struct sweep_report *report, enum listing listing)
{
    const struct page page = page_on(out);
    summary_print(&page, report->summary);
    for (size_t i = 0; i < report->sweep->functions.count; i++) {
        fputs(i ? "\n\n" : "", out);
        print_function(&page, report, i, listing);
    }
}
