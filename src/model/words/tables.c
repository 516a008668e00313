/* A model's report for people: each stage at its worst in each format, and what to do. */
#include "model/words/report.h"

#include "model/words/phrases.h"
#include "report/digits.h"

#include <stdlib.h>

/* Of the safe stages, a screen shows this many. */
enum { NEAREST_SAFE = 3 };

static const enum tone safety_tones[SAFETY_COUNT] = {TONE_GOOD, TONE_WARNING, TONE_BAD};

/* It takes the text, which may be NULL. */
static void add_paragraph(struct report *report, const char *label, char *text)
{
    if (text)
        report_paragraph(report, TONE_HEADING, label, "%s", text);
    free(text);
}

static void add_line(struct table *table, const struct model_result *model, const struct model_row *row,
                     const char *blocks)
{
    const struct stage_result *const result = model_row_result(model, row);
    table_cell(table, TONE_PLAIN, "%s", stage_names[row->stage]);
    table_cell(table, safety_tones[row->safety], "%s", safety_names[row->safety]);
    table_cell(table, TONE_PLAIN, "%s", blocks);
    table_cell(table, TONE_PLAIN, "%s", digits_at_least(result->reached).text);
    table_cell(table, TONE_PLAIN, "%s", digits_at_most(result->bound.exact).text);
    table_cell(table, TONE_PLAIN, "%s", result->loaded_module);
    table_end_row(table);
}

static void add_stages(struct table *table, const struct model_result *model, size_t format)
{
    struct stage_survey surveys[STAGE_COUNT];
    model_survey(model, format, surveys);
    for (const struct stage_survey *survey = surveys; survey < surveys + STAGE_COUNT; survey++) {
        if (!survey->worst)
            continue;
        int place = 0;
        for (const struct stage_survey *other = surveys; other < surveys + STAGE_COUNT; other++)
            place += other->worst && model_row_is_worse(model, other->worst, survey->worst);
        const bool off_screen = survey->worst->safety == SAFETY_SAFE && place >= NEAREST_SAFE;
        table->rank = place + 1 + (off_screen ? RANK_LAST_ON_SCREEN : 0);
        add_line(table, model, survey->worst,
                 phrase_printf("%zu of %zu", survey->of[survey->worst->safety], survey->blocks).text);
    }
}

/* Nearly every stage overflows a byte without a scale, so beside a wider format, those give up their tables. */
static void add_format(struct report *report, const struct model_result *model, size_t format, bool gives_way)
{
    const struct format *const own = &model->formats.items[format];
    if (!gives_way || report->lists_all) {
        report_heading(report, own->name, "%s",
                       report->lists_all ? "Every stage of every block:" : "Each stage where it is worst:");
        struct table *const table = report_table(report, "llrrrl", 1);
        table_headings(table, report->lists_all ? "stage,verdict,block" : "stage,verdict,blocks");
        table_headings(table, "reached,bound,module");
        table_end_row(table);
        for (const struct model_row *row = model->rows; report->lists_all && row < model->rows + model->row_count;
             row++)
            if (row->format == format)
                add_line(table, model, row, digits_grouped(row->block).text);
        if (!report->lists_all)
            add_stages(table, model, format);
    }
    if (is_scaled_format(own)) {
        add_paragraph(report, gives_way ? own->name : "Scales", say_scale_ceilings(model, format));
        return;
    }
    char *const fix = say_fix(model, format);
    const char *const label = fix ? "" : "To do";
    add_paragraph(report, "To do", fix);
    if (!model->fix.folder) /* the summary has them then */
        add_paragraph(report, label, say_other_remedies(model, format));
}

void model_add_parts(const struct model_result *model, struct report *report)
{
    report_heading(report, "Model", "%s (%s): %zu block%s of width %s, with %s%s units%s", model->name, model->type,
                   model->block_count, plural(model->block_count), digits_grouped(model->width).text,
                   model->gated ? "gated " : "", model->activation, model->has_experts ? " in experts" : "");
    if (model->quadratic)
        add_paragraph(report, "Units", say_quadratic_branch(model));
    bool has_wider = false;
    for (size_t i = 0; i < model->formats.count; i++)
        has_wider |= !is_scaled_format(&model->formats.items[i]);
    for (size_t i = 0; i < model->formats.count; i++)
        add_format(report, model, i, has_wider && is_scaled_format(&model->formats.items[i]));
}
