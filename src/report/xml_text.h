/* A user's text inside XML or HTML. */
#ifndef ACTPREC_REPORT_XML_TEXT_H
#define ACTPREC_REPORT_XML_TEXT_H

#include <stdio.h>

/* Fit for an element or a quoted attribute, and on one line. What XML cannot hold becomes '?'. */
void xml_write_text(FILE *out, const char *text);

#endif
