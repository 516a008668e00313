#include "tensor/live/report.h"

#include "base/memory.h"
#include "report/digits.h"
#include "tensor/words/phrases.h"

#include <math.h>
#include <stdlib.h>

/* Below the causes, a screen shows this many of the kinds that come nearest to the limit. */
enum { NEAREST_ON_SCREEN = 6 };

static void add_line(struct table *table, const struct tensor_result *row, size_t storage, const char *remark)
{
    const struct cast_figures *const cast = &row->casts[storage];
    const enum tone tone = cast->outcome.overflows && live_is_judged(row, storage) ? TONE_BAD : TONE_PLAIN;
    table_cell(table, TONE_PLAIN, "%s", phrase_tensor_at_step(row).text);
    table_cell(table, tone, "%s", row->nonfinite ? "inf/NaN" : digits_magnitude(row->amax).text);
    table_cell(table, tone, "%s", digits_magnitude(row->nonfinite ? NAN : cast->headroom).text);
    table_cell(table, tone, "%s", digits_share(cast->saturated_share).text);
    table_cell(table, cast->lost_share > NOTABLE_LOSS ? TONE_WARNING : TONE_PLAIN, "%s",
               digits_share(cast->lost_share).text);
    table_cell(table, TONE_PLAIN, "%s", remark);
    table_end_row(table);
}

static void add_every_row(struct table *table, const struct tensor_analysis *analysis, size_t storage)
{
    static const char *const excuses[EXCUSES] = {"", "not cast", "a norm's square", "absorbed", "held in fp32"};
    for (size_t r = 0; r < analysis->result_count; r++) {
        const struct row_outcome *const outcome = &analysis->results[r]->casts[storage].outcome;
        const bool inherits = outcome->excuse == EXCUSE_NONE && outcome->overflows && outcome->inherits;
        add_line(table, analysis->results[r], storage, inherits ? "inherits" : excuses[outcome->excuse]);
    }
}

static void add_kinds(struct table *table, const struct live_survey *survey)
{
    for (size_t i = 0; i < survey->kind_count; i++) {
        const struct row_kind *const kind = &survey->kinds[i];
        const bool on_screen = i < survey->cause_kinds + NEAREST_ON_SCREEN;
        table->rank = (int)size_min(i + 1 + (on_screen ? 0 : RANK_LAST_ON_SCREEN), RANK_ALL);
        const struct phrase among = kind->causes ? phrase_printf("%zu of %zu overflow", kind->causes, kind->count)
                                                 : phrase_printf("largest of %zu", kind->count);
        add_line(table, kind->worst, survey->storage, kind->count > 1 ? among.text : "alone");
    }
}

static void add_table(const struct tensor_study *study, const struct live_survey *survey, struct report *report)
{
    struct part *const heading =
        report_heading(report, study->analysis.storages.items[survey->storage].format.name,
                       "%s Shares are of the non-zeros, under %s.",
                       report->lists_all ? "In the order of computing." : "One tensor of each kind, worst first.",
                       phrase_recipe(study, survey->storage).text);
    heading->rank = survey->storage < FORMATS_IN_DETAIL ? (int)survey->storage + 1 : RANK_LAST_ON_PAGE;
    struct table *const table = report_table(report, "lrrrrl", 0);
    table_headings(table, "tensor,largest,headroom,saturated,underflow");
    table_headings(table, report->lists_all ? "remark" : "of its kind");
    table_end_row(table);
    if (report->lists_all)
        add_every_row(table, &study->analysis, survey->storage);
    else
        add_kinds(table, survey);
}

void live_report(const struct tensor_study *study, struct report *report)
{
    const size_t count = study->analysis.storages.count;
    struct live_survey *const surveys = allocate(count, sizeof *surveys);
    for (size_t i = 0; i < count; i++)
        surveys[i] = live_survey_of(&study->analysis, i);
    report->title = copy_string("A live model in narrow formats");
    live_summarise(study, surveys, count, report);
    for (size_t i = 0; i < count; i++)
        add_table(study, &surveys[i], report);
    tensor_add_what_to_do(report);
    if (study->analysis.request.for_picture)
        report_picture(report, "tensor", live_chart(study, surveys));
    for (size_t i = 0; i < count; i++)
        live_survey_free(&surveys[i]);
    free(surveys);
}
