/* A progress bar on standard error, for work that lasts over a second. It shows only on a terminal. */
#ifndef ACTPREC_CLI_PROGRESS_BAR_H
#define ACTPREC_CLI_PROGRESS_BAR_H

#include "base/parallel.h"

/* Returns what the work should advance; NULL if no bar can be shown. */
struct progress *progress_bar_start(void);
/* Erases the bar, and ends it. Call before printing results; calling again is harmless. */
void progress_bar_stop(void);

#endif
