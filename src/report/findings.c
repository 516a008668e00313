#include "report/findings.h"

#include "base/memory.h"
#include "base/version.h"

#include <stdarg.h>
#include <stdlib.h>

struct finding *summary_add_finding(struct summary *summary, const char *kind, const char *pattern, ...)
{
    struct text text = {0};
    va_list arguments;
    va_start(arguments, pattern);
    text_vprintf(&text, pattern, arguments);
    va_end(arguments);
    APPEND(summary->findings, summary->count, (struct finding){.kind = kind, .text = text_take(&text)});
    return &summary->findings[summary->count - 1];
}

void finding_add_row(struct finding *finding, size_t row)
{
    APPEND(finding->rows, finding->row_count, row);
}

void summary_free(struct summary *summary)
{
    for (size_t i = 0; i < summary->count; i++) {
        free(summary->findings[i].text);
        free(summary->findings[i].rows);
    }
    free(summary->findings);
    text_free(&summary->text);
    *summary = (struct summary){0};
}

void summary_print(const struct page *page, const char *text)
{
    page_paragraph(page, LABEL_COLUMN, TONE_HEADING, "In short", text);
    fputc('\n', page->out);
}

static json_t *finding_json(const struct finding *finding)
{
    json_t *const rows = json_array();
    for (size_t i = 0; i < finding->row_count; i++)
        json_array_append_new(rows, json_count(finding->rows[i]));
    return json_pack("{s:s, s:o, s:o}", "kind", finding->kind, "text", json_text(finding->text), "rows", rows);
}

json_t *document_json(json_t *rows, const struct summary *summary)
{
    json_t *const document = json_pack("{s:i}", "schema", RESULTS_SCHEMA);
    if (summary) {
        json_t *const findings = json_array();
        for (size_t i = 0; i < summary->count; i++)
            json_array_append_new(findings, finding_json(&summary->findings[i]));
        json_object_set_new(document, "summary", json_text(text_string(&summary->text)));
        json_object_set_new(document, "findings", findings);
    }
    json_object_set_new(document, "results", rows);
    return document;
}
