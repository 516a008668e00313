#include "sweep/words/report.h"

#include "base/memory.h"
#include "base/names.h"
#include "sweep/plot/pictures.h"
#include "sweep/plot/plot.h"
#include "sweep/words/phrases.h"
#include "sweep/words/sentences.h"
#include "sweep/words/summary.h"
#include "sweep/words/tables.h"

#include <ctype.h>
#include <stdlib.h>

enum { FINDINGS_ON_SCREEN = 4, LONGEST_FORMULA_SHOWN = 300 };

static void add_formula(struct text *text, const char *formula)
{
    for (size_t i = 0; formula[i] && i < LONGEST_FORMULA_SHOWN; i++)
        text_add_bytes(text, (unsigned char)formula[i] < ' ' ? " " : formula + i, 1);
    text_add(text, strlen(formula) > LONGEST_FORMULA_SHOWN ? "..." : "");
}

/* Says which formula "the formula" is, for each order. */
static void add_formulas(struct text *text, const struct sweep *sweep, const struct function *function)
{
    unsigned orders = 0;
    for (const struct row_spec *spec = sweep->specs; spec < sweep->specs + sweep->row_count && !sweep->all_variants;
         spec++) {
        if (spec->function != function || !spec->implementation.text || orders >> spec->order & 1)
            continue;
        const struct phrase who = computed_by(spec);
        text_printf(text, "%s %s is %s", orders ? "; the" : "\nThe", order_words(spec->order), who.text);
        if (!name_after(spec->implementation.text, "auto(")) {
            text_add(text, ", ");
            const bool is_given = spec->order != ORDER_VALUE && sweep->request.text[OPTION_GRAD_IMPL] &&
                                  !sweep->request.text[OPTION_GRAD_SOURCE];
            const char *const source = is_given ? NULL : sweep_python_source(sweep, spec->order);
            add_formula(text, source ? source : spec->implementation.text);
        }
        orders |= 1U << spec->order;
    }
    text_add(text, orders ? "." : "");
}

static struct part *add_heading(struct report *report, const struct sweep *sweep, const struct function *function)
{
    struct text text = {0};
    text_add(&text, "= ");
    add_formula(&text, function->definition);
    add_parameters(&text, function);
    const char *const in = sweep->request.text[OPTION_IN] ? sweep->rows->spec->inputs->format.name : NULL;
    if (sweep->request.histogram)
        text_printf(&text, ", on the %s elements of %s", in, sweep->request.data_name);
    else
        text_printf(&text, ", on every finite %s%sinput", in ? in : "", in ? " " : "");
    if (sweep->ranged)
        text_printf(&text, " with %s <= x <= %s", digits_exact(sweep->lo).text, digits_exact(sweep->hi).text);
    if (!sweep->request.histogram)
        text_printf(&text, "; the table's chances are under %s", sweep->distribution.name);
    text_add(&text, ".");
    if (sweep->request.source)
        text_printf(&text, " Results come from %s.", sweep->request.source->description);
    if (sweep->request.gradient_source)
        text_printf(&text, " The gradient comes from %s.", sweep->request.gradient_source->description);
    add_formulas(&text, sweep, function);
    struct part *const heading =
        report_heading(report, function->activation ? function->name : "f", "%s", text_string(&text));
    heading->indent = 0;
    text_free(&text);
    return heading;
}

/* The table has the format's other overflows and its underflow, and under --impl all the variants' faults. */
static bool is_in_table(const struct sweep *sweep, const struct told_finding *told)
{
    const struct row_finding *const finding = told->worst;
    if (finding->kind == FINDING_OVERFLOW)
        return finding->weighed ? finding->severity == SEVERITY_REMOTE : !told->in_summary;
    return finding->kind == FINDING_UNDERFLOW ||
           (sweep->all_variants && finding_traits[finding->kind].blame == BLAME_FORMULA);
}

/* Returns what follows each finding's sentence: its detail and its remedy. */
static char **add_findings(struct report *report, const struct telling *telling)
{
    const struct sweep *const sweep = telling->sweep;
    const bool several = sweep->functions.count > 1;
    char **const sequels = allocate(telling->count + 1, sizeof *sequels);
    bool *const advised = allocate(sweep->row_count, sizeof *advised);
    for (size_t i = 0; i < telling->count; i++) {
        const struct told_finding *const told = &telling->items[i];
        bool *const has_advice = &advised[told->worst->row - sweep->rows];
        char *const sentence = told_sentence(sweep, told), *const detail = finding_detail(sweep, told->worst);
        char *const remedy = finding_remedy(sweep, told->worst, !*has_advice);
        *has_advice |= *remedy != '\0';
        sequels[i] = string_printf("%s%s%s%s", *detail ? " " : "", detail, *remedy ? "\n" : "", remedy);
        struct finding *const finding =
            report_find(report, finding_traits[told->worst->kind].name, "%s%s%s%s",
                        several ? told_function(told)->label : "", several ? ": " : "", sentence, sequels[i]);
        for (size_t k = 0; k < told->row_count; k++)
            finding_add_row(finding, (size_t)(told->rows[k] - sweep->rows));
        free(sentence);
        free(detail);
        free(remedy);
    }
    free(advised);
    return sequels;
}

static void show_findings(struct report *report, const struct telling *telling, char *const *sequels,
                          const struct function *function)
{
    static const enum tone tones[] = {[SEVERITY_OTHER_FUNCTION] = TONE_BAD,
                                      [SEVERITY_NONFINITE] = TONE_BAD,
                                      [SEVERITY_ZEROS] = TONE_BAD,
                                      [SEVERITY_ERROR] = TONE_WARNING,
                                      [SEVERITY_NARROW_ARITHMETIC] = TONE_HEADING,
                                      [SEVERITY_REMOTE] = TONE_HEADING,
                                      [SEVERITY_UNDERFLOW] = TONE_FAINT,
                                      [SEVERITY_NOTE] = TONE_FAINT};
    int shown = 0;
    for (size_t i = 0; i < telling->count; i++) {
        const struct told_finding *const told = &telling->items[i];
        const bool was_said = told->in_summary && telling->sweep->functions.count == 1;
        if (told_function(told) != function || (was_said && !*sequels[i]) ||
            (!report->lists_all && is_in_table(telling->sweep, told)))
            continue;
        char *const opening = was_said ? told_scope(telling->sweep, told) : told_sentence(telling->sweep, told);
        struct part *const part =
            report_paragraph(report, tones[told->worst->severity], finding_label(told->worst->kind),
                             was_said ? "In %s, as above.%s" : "%s%s", opening, sequels[i]);
        part->rank = shown < FINDINGS_ON_SCREEN ? shown : RANK_LAST_ON_SCREEN + shown;
        shown++;
        free(opening);
    }
}

static void add_breakdowns(struct report *report, const struct sweep *sweep, const struct function *function)
{
    for (const struct row *row = sweep->rows; row < sweep->rows + sweep->row_count; row++) {
        if (row->spec->function != function)
            continue;
        char *const legend = row_legend(sweep, row->spec);
        const struct phrase title =
            phrase_printf("By range: %s %s, %s", row->spec->format.name, order_words(row->spec->order), legend);
        report_heading(report, title.text, "%s", "")->rank = RANK_ASKED_FOR;
        add_breakdown(report, row);
        free(legend);
    }
}

void sweep_report(struct report *report, const struct sweep *sweep, const struct row_findings *findings,
                  const struct plot_bins *bins)
{
    const struct subject all = subject_of(sweep);
    char *const names = subject_names(&all);
    report->title = string_printf("%s in narrow formats", names);
    free(names);
    struct telling telling = telling_of(sweep, findings);
    const size_t remarks_said = summarise_sweep(&telling, report);
    char **const sequels = add_findings(report, &telling);
    for (size_t i = 0; i < sweep->remarks.count; i++) {
        report_find(report, "remark", "%s", sweep->remarks.items[i]);
        if (i >= remarks_said)
            report_paragraph(report, TONE_HEADING, "Note", "%s", sweep->remarks.items[i]);
    }
    if (all.count > 1)
        add_overview(report, sweep, findings);
    for (const struct function *function = all.functions; function < all.functions + all.count; function++) {
        struct part *const heading = add_heading(report, sweep, function);
        if (all.count > 1)
            heading->rank = sweep->breakdown == BREAKDOWN_NONE ? RANK_LAST_ON_SCREEN : RANK_ASKED_FOR;
        add_figures(report, sweep, function);
        if (sweep->all_variants) {
            report_paragraph(report, TONE_PLAIN, NULL,
                             "Variants, best first: the largest error in ULP (and inputs with a spurious result)");
            add_variants(report, sweep, function);
        }
        show_findings(report, &telling, sequels, function);
        if (bins)
            add_charts(report, &(struct subject){sweep, function, 1}, bins);
        if (sweep->breakdown != BREAKDOWN_NONE)
            add_breakdowns(report, sweep, function);
    }
    for (size_t i = 0; i < telling.count; i++)
        free(sequels[i]);
    free(sequels);
    telling_free(&telling);
}
