/* A user's text inside XML or HTML. */
#ifndef ACTPREC_REPORT_WRITE_XML_TEXT_H
#define ACTPREC_REPORT_WRITE_XML_TEXT_H

#include <stdio.h>

/* The text is made fit for an element or a quoted attribute, on one line. What XML cannot hold becomes '?'. */
void xml_write_between(FILE *out, const char *markup, const char *text, const char *more_markup);

#endif
