#include "sweep/words/report.h"

#include "base/memory.h"
#include "sweep/words/summary.h"

#include <stdlib.h>

/* Whether the finding may stand in one sentence with others, given the same clause. */
static bool is_alike(const struct sweep *sweep, const struct row_finding *a, const struct row_finding *b)
{
    const struct row_spec *const first = a->row->spec, *const second = b->row->spec;
    const bool is_note = a->severity == SEVERITY_NOTE && finding_traits[a->kind].about == CLASS_COUNT;
    return a->kind == b->kind && a->severity == b->severity && first->order == second->order &&
           (!sweep->all_variants || first->variant == second->variant) &&
           (is_note || finding_traits[a->kind].blame != BLAME_FORMULA ||
            strcmp(first->format.name, second->format.name) == 0);
}

struct indices {
    size_t *items;
    size_t count;
};

static void tell(struct sweep_report *report, const struct row_finding *finding, struct indices *of_function)
{
    char *const clause = finding_clause(report->sweep, finding);
    for (size_t i = 0; i < of_function->count; i++) {
        struct told_finding *const told = &report->items[of_function->items[i]];
        if (is_alike(report->sweep, told->worst, finding) && strcmp(told->clause, clause) == 0) {
            told->rows = grow(told->rows, told->row_count, sizeof(struct row *));
            told->rows[told->row_count++] = finding->row;
            free(clause);
            return;
        }
    }
    struct told_finding told = {finding, clause, grow(NULL, 0, sizeof(struct row *)), 1, false};
    told.rows[0] = finding->row;
    APPEND(of_function->items, of_function->count, report->count);
    report->items[report->count++] = told;
}

struct sweep_report sweep_report_of(const struct sweep *sweep, const struct row_findings *findings, const char *preface)
{
    const struct function_list *const functions = &sweep->functions;
    struct sweep_report report = {
        .sweep = sweep, .ranked = findings, .paragraphs = allocate(functions->count, sizeof(char *))};
    report.items = allocate(findings->count + 1, sizeof *report.items);
    struct indices *const of_function = allocate(functions->count, sizeof *of_function);
    for (size_t i = 0; i < findings->count; i++)
        tell(&report, &findings->items[i], &of_function[findings->items[i].row->spec->function - functions->items]);
    for (size_t i = 0; i < functions->count; i++) {
        report.paragraphs[i] = summarise_function(&report, &functions->items[i]);
        free(of_function[i].items);
    }
    free(of_function);
    report.summary = summarise_sweep(&report, preface);
    return report;
}

void sweep_report_free(struct sweep_report *report)
{
    for (size_t i = 0; i < report->count; i++) {
        free(report->items[i].clause);
        free(report->items[i].rows);
    }
    for (size_t i = 0; i < report->sweep->functions.count; i++)
        free(report->paragraphs[i]);
    free(report->items);
    free(report->paragraphs);
    free(report->summary);
}

/* Whether the finding holds in every arithmetic of each format that it names. */
static bool covers_groups(const struct sweep *sweep, const struct told_finding *told, const struct words *formats)
{
    size_t rows = 0;
    for (struct group group = {0}; next_group(sweep, told_function(told), &group);)
        if (group.lead->spec->order == told->worst->row->spec->order &&
            words_hold(formats, group.lead->spec->format.name))
            rows += group.count;
    return rows == told->row_count;
}

char *told_scope(const struct sweep *sweep, const struct told_finding *told)
{
    const struct row_spec *const spec = told->worst->row->spec;
    struct words formats = {0}, arithmetics = {0};
    for (size_t i = 0; i < told->row_count; i++) {
        char *const arithmetic = arithmetic_words(told->rows[i]->spec);
        words_add_once(&formats, told->rows[i]->spec->format.name);
        words_add_once(&arithmetics, arithmetic);
        free(arithmetic);
    }
    struct text scope = {0};
    text_add(&scope, spec->order == ORDER_VALUE ? "" : "the ");
    text_add_list(&scope, &formats, "and");
    if (spec->order != ORDER_VALUE)
        text_printf(&scope, " %s", order_words(spec->order));
    const bool blames_formula = finding_traits[told->worst->kind].blame == BLAME_FORMULA;
    if (blames_formula && spec->implementation.text && arithmetics.count == 1 && !covers_groups(sweep, told, &formats))
        text_printf(&scope, " with %s", arithmetics.items[0]);
    if (blames_formula && spec->variant)
        text_printf(&scope, " and --impl %s", spec->variant);
    words_free(&formats);
    words_free(&arithmetics);
    return text_take(&scope);
}

char *told_sentence(const struct sweep *sweep, const struct told_finding *told)
{
    char *const scope = told_scope(sweep, told);
    char *const sentence = string_printf(
        "%s %s, %s.", told->worst->severity == SEVERITY_REMOTE ? "A remote fault: in" : "In", scope, told->clause);
    free(scope);
    return sentence;
}

struct summary sweep_report_summary(const struct sweep_report *report)
{
    const struct sweep *const sweep = report->sweep;
    struct summary summary = {0};
    text_add(&summary.text, report->summary);
    for (const struct told_finding *told = report->items; told < report->items + report->count; told++) {
        char *const sentence = told_sentence(sweep, told), *const detail = finding_detail(sweep, told->worst);
        const bool several = sweep->functions.count > 1;
        struct finding *const finding = summary_add_finding(&summary, finding_traits[told->worst->kind].name,
                                                            "%s%s%s%s%s", several ? told_function(told)->label : "",
                                                            several ? ": " : "", sentence, *detail ? " " : "", detail);
        for (size_t i = 0; i < told->row_count; i++)
            finding_add_row(finding, (size_t)(told->rows[i] - sweep->rows));
        free(sentence);
        free(detail);
    }
    return summary;
}
