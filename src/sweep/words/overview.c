/* Many functions in one table. */
#include "base/memory.h"
#include "sweep/groups.h"
#include "sweep/words/phrases.h"
#include "sweep/words/tables.h"

#include <stdlib.h>

enum { FUNCTIONS_ALWAYS_SHOWN = 40 };

static bool is_in_cell(const struct row_spec *spec, const struct function *function, const char *format)
{
    return spec->function == function && strcmp(spec->format.name, format) == 0;
}

static void add_cell(struct table *table, const struct sweep *sweep, const struct row_findings *findings,
                     const struct function *function, const char *format)
{
    const struct row_finding *worst = findings->items, *const end = findings->items + findings->count;
    while (worst < end &&
           !(worst->leads && worst->severity <= SEVERITY_REMOTE && is_in_cell(worst->row->spec, function, format)))
        worst++;
    double error = NAN;
    for (struct group group = {0}; next_group(sweep, function, &group);)
        if (is_in_cell(group.lead->spec, function, format))
            error = fmax(error, totals_max_ulp(&group.lead->tally.totals));
    if (worst == end) {
        table_cell(table, TONE_PLAIN, isnan(error) ? "nothing measured" : "%s ULP", digits_ulp(error).text);
        return;
    }
    static const char *const words[FINDING_KINDS] = {[FINDING_OTHER_FUNCTION] = "another function",
                                                     [FINDING_NONFINITE] = "inf/NaN",
                                                     [FINDING_OVERFLOW] = "overflow",
                                                     [FINDING_WRONG_OVERFLOW] = "wrong overflow",
                                                     [FINDING_NONFINITE_DATA] = "inf/NaN in data",
                                                     [FINDING_INPUT_OVERFLOW] = "inputs overflow",
                                                     [FINDING_SPURIOUS_ZERO] = "false zero",
                                                     [FINDING_UNDERFLOW] = "underflow",
                                                     [FINDING_WRONG_SIGN] = "wrong sign",
                                                     [FINDING_UNDEFINED] = "no value"};
    const enum tone near = worst->severity <= SEVERITY_ZEROS ? TONE_BAD : TONE_WARNING,
                    tone = worst->severity == SEVERITY_REMOTE ? TONE_FAINT : near;
    const enum input_class about = finding_traits[worst->kind].about;
    if (!words[worst->kind])
        table_cell(table, tone, "%s ULP", digits_ulp(error).text);
    else if (about == CLASS_COUNT)
        table_cell(table, tone, "%s", words[worst->kind]);
    else
        table_cell(table, tone, "%s at %s", words[worst->kind],
                   digits_rounded(worst->row->spec->input_count > 1 ? worst->start : worst->row->onset[about], 3).text);
}

void add_overview(struct report *report, const struct sweep *sweep, const struct row_findings *findings)
{
    struct words formats = {0}, arithmetics = {0};
    const struct subject all = subject_of(sweep);
    for (struct group group = {0}; subject_next_group(&all, &group);) {
        char *const arithmetic = arithmetic_words(group.lead->spec);
        words_add_once(&arithmetics, arithmetic);
        words_add_once(&formats, group.lead->spec->format.name);
        free(arithmetic);
    }
    struct text caption = {0};
    text_add_list(&caption, &arithmetics, "or");
    report_heading(report, "Overview", "The worst of each function (%s), and the input at which it starts.",
                   text_string(&caption));
    struct table *const table = report_table(report, "l", 0);
    table_cell(table, TONE_HEADING, "%s", "");
    for (size_t i = 0; i < formats.count; i++)
        table_cell(table, TONE_HEADING, "%s", formats.items[i]);
    for (size_t i = 0; i < all.count; i++) {
        table_end_row(table);
        table->rank = i < FUNCTIONS_ALWAYS_SHOWN ? RANK_ESSENTIAL : (int)(i - FUNCTIONS_ALWAYS_SHOWN) + 1;
        table_cell(table, TONE_HEADING, "%.40s", all.functions[i].label);
        for (size_t k = 0; k < formats.count; k++)
            add_cell(table, sweep, findings, &all.functions[i], formats.items[k]);
    }
    text_free(&caption);
    words_free(&formats);
    words_free(&arithmetics);
}
