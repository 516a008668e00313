/* The forms of a report. Each is written in one place, whatever the report is about. */
#ifndef ACTPREC_REPORT_WRITE_WRITERS_H
#define ACTPREC_REPORT_WRITE_WRITERS_H

#include "report/report.h"

/* In colour only on a terminal, and not under NO_COLOR. Unless the report lists all, it is cut to a screen. */
void write_text(FILE *out, const struct report *report);
/* The gate's verdict and its failures, for a build's log. */
void write_gate_log(FILE *out, const struct report *report);
/* The first few, each on a line after "actprec: ". */
void write_notes(FILE *out, const struct words *notes);
/* What a writer writes, as a string that the caller frees. */
char *written_by(void (*write)(FILE *, const struct report *), const struct report *report);

/* One page that needs no other file. Only its pictures can fail, and then nothing is written. */
enum page_content { WITH_PICTURES, WITHOUT_PICTURES };
bool write_html(FILE *out, const struct report *report, enum page_content content, struct error *error);

/* `views`, if it is not NULL, becomes one more member. */
void write_json(FILE *out, const struct report *report, json_t *views);
/* JSON whose member "views" holds the text, the gate's log, the page and the pictures' gnuplot scripts. */
void write_views(FILE *out, const struct report *report);
/* Nested objects become columns such as "ulp.max", and a list becomes one cell. */
void write_csv(FILE *out, const struct report *report);

void write_junit(FILE *out, const struct gate *gate);
/* For GitHub Actions: workflow commands, and Markdown for the step's summary. */
void write_annotations(FILE *out, const struct gate *gate);
void write_step_summary(FILE *out, const struct report *report);

#endif
