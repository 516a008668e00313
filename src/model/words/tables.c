/* A model's report for people: the verdicts, the blocks at risk in each format, and what to do. */
#include "model/words/report.h"

#include "base/memory.h"
#include "model/words/phrases.h"

#include <math.h>
#include <stdlib.h>

static const enum tone safety_tones[SAFETY_COUNT] = {TONE_GOOD, TONE_WARNING, TONE_BAD};

/* It takes the text. */
static void add_paragraph(struct report *report, const char *label, char *text)
{
    report_paragraph(report, TONE_HEADING, label, "%s", text);
    free(text);
}

static void add_line(struct table *table, const struct model_result *model, const struct model_row *row)
{
    const struct stage_result *const result = model_row_result(model, row);
    table_cell(table, TONE_PLAIN, "%zu", row->block);
    table_cell(table, TONE_PLAIN, "%s", model->blocks[row->block].module);
    table_cell(table, TONE_PLAIN, "%s", stage_names[row->stage]);
    table_cell(table, safety_tones[row->safety], "%s", safety_names[row->safety]);
    table_cell(table, TONE_PLAIN, "%s", digits_at_least(result->reached).text);
    table_cell(table, TONE_PLAIN, "%s", digits_at_most(result->bound).text);
    table_cell(table, TONE_PLAIN, "%s",
               is_scaled_format(row->format) ? digits_at_least(model_row_headroom(model, row)).text
                                             : digits_power_of_two(model_row_safe_scale(model, row)).text);
    table_end_row(table);
}

static size_t count_worse_blocks(const struct model_result *model, const struct model_row *row)
{
    size_t count = 0;
    for (size_t block = 0; block < model->block_count; block++)
        count += model_row_is_worse(model, block_worst_row(model, block, row->format), row);
    return count;
}

static size_t count_at_risk(const struct model_result *model, const struct format *format)
{
    return model->block_count - count_blocks(model, format, SAFETY_SAFE);
}

/* The scale of the worst stage may not be enough for an open `out`, which then gets a line too. */
static void add_block(struct table *table, const struct model_result *model, const struct model_row *worst)
{
    const struct model_row *const out = model_row_at(model, worst->block, STAGE_OUT, worst->format);
    add_line(table, model, worst);
    if (model_row_safe_scale(model, out) < model_row_safe_scale(model, worst))
        add_line(table, model, out);
}

/* Each block at risk by its worst stage, in the model's order. Nearly every block overflows a byte without a scale, so
 * those formats give way to the wider ones. */
static void add_table(struct report *report, const struct model_result *model, const struct format *format)
{
    enum { SCALED_FORMATS_YIELD = 3 };
    struct table *const table = report_table(report, "rlllr", 1);
    table_headings(table, "block,module,stage,verdict,reached,bound");
    table_headings(table, is_scaled_format(format) ? "headroom" : "safe scale");
    table_end_row(table);
    for (size_t i = 0; report->lists_all && i < model->row_count; i++)
        if (model->rows[i].format == format)
            add_line(table, model, &model->rows[i]);
    for (size_t block = 0; !report->lists_all && block < model->block_count; block++) {
        const struct model_row *const row = block_worst_row(model, block, format);
        table->rank = (int)count_worse_blocks(model, row) * (is_scaled_format(format) ? SCALED_FORMATS_YIELD : 1) + 1;
        if (row->safety != SAFETY_SAFE)
            add_block(table, model, row);
    }
}

static void add_format(struct report *report, const struct model_result *model, const struct format *format)
{
    const size_t at_risk = count_at_risk(model, format);
    report_heading(report, format->name, "Of %zu blocks: %zu safe, %zu open, %zu reachable.%s", model->block_count,
                   model->block_count - at_risk, count_blocks(model, format, SAFETY_OPEN),
                   count_blocks(model, format, SAFETY_REACHABLE),
                   at_risk && !report->lists_all ? " The worst stage of each at risk:" : "");
    if (at_risk || report->lists_all)
        add_table(report, model, format);
    if (is_scaled_format(format))
        add_paragraph(report, "Scales", say_static_scales(model, format));
    else if (at_risk)
        add_paragraph(report, "To do", say_remedy(model, format));
}

void model_add_parts(const struct model_result *model, struct report *report)
{
    report_heading(report, "Model", "%s (%s): %zu blocks of width %s, each with %s %s%s units", model->name,
                   model->type, model->block_count, digits_grouped(model->width).text,
                   digits_grouped(model->units).text, model->gated ? "gated " : "", model->activation);
    if (model->quadratic)
        add_paragraph(report, "Units", say_quadratic_branch(model));
    for (size_t i = 0; i < model->formats.count; i++)
        add_format(report, model, &model->formats.items[i]);
}
