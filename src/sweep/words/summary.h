/* The lines that a hurried reader stops at. The caller frees each string. */
#ifndef ACTPREC_SWEEP_WORDS_SUMMARY_H
#define ACTPREC_SWEEP_WORDS_SUMMARY_H

#include "sweep/words/report.h"

/* Marks the findings that it tells. */
char *summarise_function(struct sweep_report *report, const struct function *function);
/* From the functions' paragraphs. */
char *summarise_sweep(const struct sweep_report *report, const char *preface);

#endif
