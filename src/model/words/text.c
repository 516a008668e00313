/* A model's report for people: the verdicts, the blocks at risk in each format, and what to do. */
#include "model/words/report.h"

#include "base/memory.h"
#include "model/words/phrases.h"

#include <math.h>
#include <stdlib.h>

/* Lines of blocks, shared among the formats that have some at risk. */
enum { MOST_LINES = 20, LEAST_LINES = 3 };

static const enum tone safety_tones[SAFETY_COUNT] = {TONE_GOOD, TONE_WARNING, TONE_BAD};

/* Prints the text, and frees it. */
static void print_paragraph(const struct page *page, const char *label, char *text)
{
    page_paragraph(page, LABEL_COLUMN, TONE_HEADING, label, text);
    free(text);
}

static struct grid table_new(const struct format *format)
{
    static const char *const headings[] = {"block", "module", "stage", "verdict", "reached", "bound"};
    struct grid grid = {.alignment = "rlllr"};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        grid_cell(&grid, TONE_FAINT, "%s", headings[i]);
    grid_cell(&grid, TONE_FAINT, is_scaled_format(format) ? "headroom" : "safe scale");
    grid_end_row(&grid);
    return grid;
}

static void add_line(struct grid *grid, const struct model_report *report, const struct model_row *row)
{
    const struct stage_result *const result = model_row_result(report, row);
    grid_cell(grid, TONE_PLAIN, "%zu", row->block);
    grid_cell(grid, TONE_PLAIN, "%s", report->blocks[row->block].module);
    grid_cell(grid, TONE_PLAIN, "%s", stage_names[row->stage]);
    grid_cell(grid, safety_tones[row->safety], "%s", safety_names[row->safety]);
    grid_cell(grid, TONE_PLAIN, "%s", digits_at_least(result->reached).text);
    grid_cell(grid, TONE_PLAIN, "%s", digits_at_most(result->bound).text);
    grid_cell(grid, TONE_PLAIN, "%s",
              is_scaled_format(row->format) ? digits_at_least(model_row_headroom(report, row)).text
                                            : digits_power_of_two(model_row_safe_scale(report, row)).text);
    grid_end_row(grid);
}

static void print_every_row(const struct page *page, const struct model_report *report, const struct format *format)
{
    struct grid grid = table_new(format);
    for (size_t i = 0; i < report->row_count; i++)
        if (report->rows[i].format == format)
            add_line(&grid, report, &report->rows[i]);
    grid_print(&grid, page, 1);
}

static size_t count_worse_blocks(const struct model_report *report, const struct model_row *row)
{
    size_t count = 0;
    for (size_t block = 0; block < report->block_count; block++)
        count += model_row_is_worse(report, block_worst_row(report, block, row->format), row);
    return count;
}

static size_t count_at_risk(const struct model_report *report, const struct format *format)
{
    return report->block_count - count_blocks(report, format, SAFETY_SAFE);
}

/* The scale of the worst stage may not be enough for an open `out`, which then gets a line too. */
static void add_block(struct grid *grid, const struct model_report *report, const struct model_row *worst)
{
    const struct model_row *const out = model_row_at(report, worst->block, STAGE_OUT, worst->format);
    add_line(grid, report, worst);
    if (model_row_safe_scale(report, out) < model_row_safe_scale(report, worst))
        add_line(grid, report, out);
}

/* The worst blocks that fit, each by its worst stage, in the model's order. */
static void print_blocks_at_risk(const struct page *page, const struct model_report *report,
                                 const struct format *format, size_t most)
{
    struct grid grid = table_new(format);
    size_t shown = 0;
    for (size_t block = 0; block < report->block_count && shown < most; block++) {
        const struct model_row *const row = block_worst_row(report, block, format);
        if (row->safety != SAFETY_SAFE && count_worse_blocks(report, row) < most) {
            add_block(&grid, report, row);
            shown++;
        }
    }
    grid_print(&grid, page, 1);
    if (shown < count_at_risk(report, format))
        fprintf(page->out, "  These are the worst %zu of %zu. --all lists every stage of every block.\n", shown,
                count_at_risk(report, format));
}

/* Nearly every block overflows a byte without a scale, so those formats give way to the wider ones. */
static size_t lines_for(const struct model_report *report, const struct format *format)
{
    size_t wide = 0, scaled = 0;
    for (size_t i = 0; i < report->formats.count; i++)
        if (count_at_risk(report, &report->formats.items[i]))
            ++*(is_scaled_format(&report->formats.items[i]) ? &scaled : &wide);
    if (is_scaled_format(format))
        return wide || scaled > 2 ? LEAST_LINES : MOST_LINES / size_max(scaled, 1);
    return size_max(LEAST_LINES, MOST_LINES / size_max(wide, 1));
}

static void print_format(const struct page *page, const struct model_report *report, const struct format *format,
                         bool all)
{
    const size_t at_risk = count_at_risk(report, format);
    fputc('\n', page->out);
    print_paragraph(page, format->name,
                    string_printf("Of %zu blocks: %zu safe, %zu open, %zu reachable.%s", report->block_count,
                                  report->block_count - at_risk, count_blocks(report, format, SAFETY_OPEN),
                                  count_blocks(report, format, SAFETY_REACHABLE),
                                  at_risk && !all ? " The worst stage of each at risk:" : ""));
    if (all)
        print_every_row(page, report, format);
    else if (at_risk)
        print_blocks_at_risk(page, report, format, lines_for(report, format));
    if (is_scaled_format(format))
        print_paragraph(page, "Scales", say_static_scales(report, format));
    else if (at_risk)
        print_paragraph(page, "To do", say_remedy(report, format));
}

void model_text(FILE *out, const struct model_report *report, struct model_gate gate, bool all)
{
    const struct page page = page_on(out);
    struct summary summary = model_summary(report);
    summary_print(&page, text_string(&summary.text));
    summary_free(&summary);
    print_paragraph(&page, "Model",
                    string_printf("%s (%s): %zu blocks of width %s, each with %s %s%s units", report->name,
                                  report->type, report->block_count, digits_grouped(report->width).text,
                                  digits_grouped(report->units).text, report->gated ? "gated " : "",
                                  report->activation));
    if (report->quadratic)
        print_paragraph(&page, "Units", say_quadratic_branch(report));
    for (size_t i = 0; i < report->formats.count; i++)
        print_format(&page, report, &report->formats.items[i], all);
    if (!gate.active)
        return;
    struct gate_cases cases = model_gate_cases(report, gate);
    fputc('\n', out);
    page_paragraph(&page, LABEL_COLUMN, cases.failed ? TONE_BAD : TONE_GOOD, "Gate", cases.headline);
    for (size_t i = 0; i < cases.warnings.count; i++)
        page_paragraph(&page, LABEL_COLUMN, TONE_PLAIN, "", cases.warnings.items[i]);
    gate_cases_free(&cases);
}
