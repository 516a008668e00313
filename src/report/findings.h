/* What a report says first: a paragraph, and the findings behind it, worst first. Text, JSON and HTML all draw on it.
 */
#ifndef ACTPREC_REPORT_FINDINGS_H
#define ACTPREC_REPORT_FINDINGS_H

#include "base/json.h"
#include "report/style.h"

struct finding {
    const char *kind; /* a word for scripts, such as "overflow" */
    char *text;
    size_t *rows; /* indices into the JSON's results */
    size_t row_count;
};

/* A zeroed one is empty. */
struct summary {
    struct text text;
    struct finding *findings;
    size_t count;
};

/* The finding lasts until the next is added. */
struct finding *summary_add_finding(struct summary *summary, const char *kind, const char *pattern, ...)
    PRINTF_LIKE(3, 4);
void finding_add_row(struct finding *finding, size_t row);
void summary_free(struct summary *summary);

/* The paragraph headed "In short", and an empty line. */
void summary_print(const struct page *page, const char *text);
/* The whole JSON document. It takes the rows; the summary may be NULL. */
json_t *document_json(json_t *rows, const struct summary *summary);

#endif
