/* The parts of the HTML page. Each adds its markup to `page`. */
#ifndef ACTPREC_SWEEP_HTML_PARTS_H
#define ACTPREC_SWEEP_HTML_PARTS_H

#include "sweep/plot/page.h"
#include "sweep/plot/plot.h"
#include "sweep/words/report.h"

/* Any bytes as text, in an element or a quoted attribute. */
void html_add_text(struct text *page, const char *text);
/* <tag>text</tag>; the tag may carry attributes. */
void html_add_element(struct text *page, const char *tag, const char *text);
void html_add_style(struct text *page);
/* The class in that style sheet which colours a finding. */
const char *severity_style(enum severity severity);

/* Functions by formats, coloured by the worst thing in each. */
void html_add_overview(struct text *page, const struct sweep_report *report);
/* A line for each of the function's rows. */
void html_add_figures(struct text *page, const struct sweep *sweep, const struct function *function);
/* The plots of one function, in about `budget` bytes at most; those that do not fit are left out with a remark. */
bool html_add_plots(struct text *page, const struct subject *subject, const struct sweep_plots *plots, size_t budget,
                    struct error *error);

#endif
