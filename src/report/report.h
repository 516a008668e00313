/* What a command found, as one value. The writers turn it into text, HTML, JSON, CSV and JUnit, and know no subject. */
#ifndef ACTPREC_REPORT_REPORT_H
#define ACTPREC_REPORT_REPORT_H

#include "base/json.h"
#include "base/text.h"
#include "report/chart/chart.h"
#include "report/digits.h"
#include "report/gate.h"
#include "report/table.h"

enum { LABEL_COLUMN = 12 };

struct finding {
    const char *kind; /* a word for scripts, such as "overflow" */
    char *text;
    size_t *rows; /* indices into the JSON's results */
    size_t row_count;
};

/* A heading opens a section, which is left out with it. Only a page shows charts. */
enum part_kind { PART_HEADING, PART_PARAGRAPH, PART_TABLE, PART_CODE, PART_CHART };

struct part {
    enum part_kind kind;
    int rank;
    enum tone tone; /* of the label */
    int indent;     /* where the text starts, beside the label */
    char *label;
    char *text; /* a line that begins with "$ " is a command */
    struct table table;
    struct chart chart;
};

struct picture {
    const char *name;
    struct chart chart;
};

/* Rows are made one at a time as they are written, since there may be millions. A row's fields are in the order of the
 * CSV's columns; one named "a.b" joins the object "a" in JSON. The gate fills in "check" and "passed": a row that wants
 * them elsewhere than last holds their places with nulls. */
struct row_source {
    json_t *(*row)(const void *record, size_t index);
    const void *record;
    size_t count;
};

/* A zeroed one is empty. */
struct report {
    char *title, *command;
    bool lists_all;
    struct text summary;
    struct finding *findings; /* worst first */
    size_t finding_count;
    struct part **parts;
    size_t part_count;
    struct picture *pictures; /* --plot draws the first; a page with no chart among its parts shows them all */
    size_t picture_count;
    struct row_source *sources;
    size_t source_count;
    const char *unfold; /* if this field holds a list of objects, each of those gets a line of CSV */
    json_t *extras;     /* further members of the JSON; may be NULL */
    struct gate gate;
    struct words notes; /* what was skipped or assumed, for standard error */
    /* For output that is no report, or too long to hold: it writes all that there is, from the job's record. */
    bool (*stream)(FILE *out, const void *record, struct error *error);
};

/* Adds a sentence to the summary. */
void report_say(struct report *report, const char *pattern, ...) PRINTF_LIKE(2, 3);
/* The finding lasts until the next is added. */
struct finding *report_find(struct report *report, const char *kind, const char *pattern, ...) PRINTF_LIKE(3, 4);
void finding_add_row(struct finding *finding, size_t row);
void report_note(struct report *report, const char *pattern, ...) PRINTF_LIKE(2, 3);

/* What these return lasts as long as the report. A NULL label sets the text at the margin, and "" under the last text.
 */
struct part *report_heading(struct report *report, const char *label, const char *pattern, ...) PRINTF_LIKE(3, 4);
struct part *report_paragraph(struct report *report, enum tone tone, const char *label, const char *pattern, ...)
    PRINTF_LIKE(4, 5);
struct part *report_code(struct report *report, const char *code);
struct table *report_table(struct report *report, const char *alignment, size_t keys);
/* These two take the chart. */
void report_chart(struct report *report, struct chart chart);
void report_picture(struct report *report, const char *name, struct chart chart);

void report_rows(struct report *report, struct row_source source);
/* Takes the value. */
void report_extra(struct report *report, const char *name, json_t *value);

/* Once the gate has its cases, and before anything else is said: puts its verdict first in the summary, and its
 * failures first among the parts. */
void report_verdict(struct report *report);

void report_free(struct report *report);

#endif
