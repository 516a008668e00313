#include "report/report.h"

#include "base/memory.h"

#include <stdlib.h>

/* Sets `string` to the text of a variadic function's `pattern` and the arguments after it. */
#define FORMAT_INTO(string)                                                                                            \
    do {                                                                                                               \
        struct text formatted = {0};                                                                                   \
        va_list arguments;                                                                                             \
        va_start(arguments, pattern);                                                                                  \
        text_vprintf(&formatted, pattern, arguments);                                                                  \
        va_end(arguments);                                                                                             \
        (string) = text_take(&formatted);                                                                              \
    } while (0)

void report_say(struct report *report, const char *pattern, ...)
{
    char *sentence;
    FORMAT_INTO(sentence);
    text_printf(&report->summary, "%s%s", report->summary.length && *sentence ? " " : "", sentence);
    free(sentence);
}

struct finding *report_find(struct report *report, const char *kind, const char *pattern, ...)
{
    struct finding finding = {.kind = kind};
    FORMAT_INTO(finding.text);
    APPEND(report->findings, report->finding_count, finding);
    return &report->findings[report->finding_count - 1];
}

void finding_add_row(struct finding *finding, size_t row)
{
    APPEND(finding->rows, finding->row_count, row);
}

void report_note(struct report *report, const char *pattern, ...)
{
    char *note;
    FORMAT_INTO(note);
    APPEND(report->notes.items, report->notes.count, note);
}

static struct part *add_part(struct report *report, enum part_kind kind, enum tone tone, const char *label)
{
    struct part *const part = allocate(1, sizeof *part);
    *part =
        (struct part){kind, .tone = tone, .indent = label ? LABEL_COLUMN : 0, .label = copy_string(label ? label : "")};
    report->parts = grow(report->parts, report->part_count, sizeof(struct part *));
    return report->parts[report->part_count++] = part;
}

struct part *report_heading(struct report *report, const char *label, const char *pattern, ...)
{
    struct part *const part = add_part(report, PART_HEADING, TONE_HEADING, label);
    FORMAT_INTO(part->text);
    return part;
}

struct part *report_paragraph(struct report *report, enum tone tone, const char *label, const char *pattern, ...)
{
    struct part *const part = add_part(report, PART_PARAGRAPH, tone, label);
    FORMAT_INTO(part->text);
    return part;
}

struct part *report_code(struct report *report, const char *code)
{
    struct part *const part = add_part(report, PART_CODE, TONE_PLAIN, NULL);
    part->text = copy_string(code);
    return part;
}

struct table *report_table(struct report *report, const char *alignment, size_t keys)
{
    struct part *const part = add_part(report, PART_TABLE, TONE_PLAIN, NULL);
    part->table = (struct table){alignment, .keys = keys};
    return &part->table;
}

void report_chart(struct report *report, struct chart chart)
{
    add_part(report, PART_CHART, TONE_PLAIN, NULL)->chart = chart;
}

void report_picture(struct report *report, const char *name, struct chart chart)
{
    APPEND(report->pictures, report->picture_count, (struct picture){name, chart});
}

void report_rows(struct report *report, struct row_source source)
{
    APPEND(report->sources, report->source_count, source);
}

void report_extra(struct report *report, const char *name, json_t *value)
{
    if (!report->extras)
        report->extras = json_object();
    json_object_set_new(report->extras, name, value);
}

void report_free(struct report *report)
{
    for (size_t i = 0; i < report->finding_count; i++) {
        free(report->findings[i].text);
        free(report->findings[i].rows);
    }
    for (size_t i = 0; i < report->part_count; i++) {
        free(report->parts[i]->label);
        free(report->parts[i]->text);
        table_free(&report->parts[i]->table);
        chart_free(&report->parts[i]->chart);
        free(report->parts[i]);
    }
    for (size_t i = 0; i < report->picture_count; i++)
        chart_free(&report->pictures[i].chart);
    free(report->title);
    free(report->command);
    text_free(&report->summary);
    free(report->findings);
    free(report->parts);
    free(report->pictures);
    free(report->sources);
    json_decref(report->extras);
    gate_free(&report->gate);
    words_free(&report->notes);
    *report = (struct report){0};
}
