#include "output/sweep/text.h"

#include "output/sweep/findings.h"
#include "output/sweep/sentences.h"
#include "output/sweep/tables.h"

#include <stdlib.h>

enum { MOST_FAULTS_SHOWN = 5, LONGEST_FORMULA_SHOWN = 300 };

static void add_formula(struct text *text, const char *formula)
{
    for (size_t i = 0; formula[i] && i < LONGEST_FORMULA_SHOWN; i++)
        text_add_bytes(text, (unsigned char)formula[i] < ' ' ? " " : formula + i, 1);
    text_add(text, strlen(formula) > LONGEST_FORMULA_SHOWN ? "..." : "");
}

static void print_heading(const struct page *page, const struct sweep *sweep, const struct function *function)
{
    struct text text = {0};
    text_add(&text, "= ");
    add_formula(&text, function->definition);
    add_parameters(&text, function);
    page_paragraph(page, 0, TONE_HEADING, function->activation ? function->name : "f", text_string(&text));
    text_free(&text);

    const char *const *const given = sweep->request.text;
    text_printf(&text, "%s%s%s", sweep->request.histogram ? "The " : "Every finite ",
                given[SETTING_IN] ? sweep->rows->spec->inputs->format.name : "", given[SETTING_IN] ? " " : "");
    text_add(&text, sweep->request.histogram ? "elements of " : "input");
    text_add(&text, sweep->request.histogram ? sweep->request.data_name : "");
    if (sweep->ranged)
        text_printf(&text, " with %s <= x <= %s", digits_exact(sweep->lo).text, digits_exact(sweep->hi).text);
    if (!sweep->request.histogram)
        text_printf(&text, "; chances are under %s", sweep->distribution.name);
    text_add(&text, ".");
    if (sweep->request.source)
        text_printf(&text, " Results come from %s.", sweep->request.source->description);
    for (enum setting i = SETTING_IMPL; i <= SETTING_GRAD_IMPL && !sweep->all_variants; i++) {
        if (given[i]) {
            text_add(&text, i == SETTING_IMPL ? "\nComputed as: " : "\nGradient as: ");
            add_formula(&text, given[i]);
        }
    }
    page_paragraph(page, 0, TONE_PLAIN, "", text_string(&text));
    text_free(&text);
    fputc('\n', page->out);
    say_answer(&text, sweep, function);
    page_paragraph(page, LABEL_COLUMN, TONE_HEADING, "In short", text_string(&text));
    text_free(&text);
    fputc('\n', page->out);
}

static void print_title(const struct page *page, const char *title)
{
    fputc('\n', page->out);
    page_paragraph(page, 0, TONE_HEADING, title, "");
}

static void print_findings(const struct page *page, const struct sweep *sweep, const struct findings *findings,
                           enum blame blame)
{
    static const enum tone tones[] = {
        [SEVERITY_FAULT] = TONE_BAD, [SEVERITY_LIMIT] = TONE_WARNING, [SEVERITY_NOTE] = TONE_HEADING};
    if (blame == BLAME_FORMULA &&
        (sweep->all_variants || (sweep->rows->spec->arithmetic.kind == ARITHMETIC_EXACT &&
                                 !sweep->rows[sweep->row_count - 1].spec->implementation.text)))
        return;
    print_title(page, blame == BLAME_FORMAT   ? "The format's limits"
                      : sweep->request.source ? "The kernel's faults"
                                              : "The formula's faults");
    size_t count = 0;
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *const finding = &findings->items[i];
        if (finding->blame != blame || (++count > MOST_FAULTS_SHOWN && blame == BLAME_FORMULA))
            continue;
        char *const label = string_printf("  %s", finding->label), *const text = string_printf("%s: %s", finding->scope,
                                                                                               finding->text);
        page_paragraph(page, LABEL_COLUMN, tones[finding->severity], label, text);
        free(label);
        free(text);
    }
    if (count == 0)
        page_paragraph(page, LABEL_COLUMN, TONE_GOOD, "  None",
                       blame == BLAME_FORMAT
                           ? "Nothing overflows, and hardly anything underflows."
                           : "No spurious infinity, NaN, zero or sign, and no error beyond rounding.");
    if (blame == BLAME_FORMULA && count > MOST_FAULTS_SHOWN)
        fprintf(page->out, "  %zu lesser finding%s not shown; name one --fmt, --order or --compute to see the rest.\n",
                count - MOST_FAULTS_SHOWN, count - MOST_FAULTS_SHOWN == 1 ? " is" : "s are");
}

static void print_function(const struct page *page, const struct sweep *sweep, const struct function *function)
{
    print_heading(page, sweep, function);
    print_summary(page, sweep, function);
    if (sweep->all_variants) {
        print_title(page, "Variants, best first: the largest error in ULP (and inputs with a spurious result)");
        print_ranking(page, sweep, function);
    }
    struct findings findings = findings_for(sweep, function);
    const bool formula_first = findings.count > 0 && findings.items[0].severity == SEVERITY_FAULT;
    print_findings(page, sweep, &findings, formula_first ? BLAME_FORMULA : BLAME_FORMAT);
    print_findings(page, sweep, &findings, formula_first ? BLAME_FORMAT : BLAME_FORMULA);
    findings_free(&findings);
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

void sweep_write_text(FILE *out, const struct sweep *sweep)
{
    const struct page page = page_on(out);
    for (size_t i = 0; i < sweep->functions.count; i++) {
        fputs(i ? "\n\n" : "", out);
        print_function(&page, sweep, &sweep->functions.items[i]);
    }
}
