/* A sweep as a command line describes it, with the real kernel and the data that it draws on. */
#ifndef ACTPREC_CLI_STUDY_H
#define ACTPREC_CLI_STUDY_H

#include "cli/options.h"

struct study {
    struct source *source;
    struct data *data;
    struct sweep sweep;
};

enum row_limit { ANY_ROWS, ONE_ROW };

/* Checks the options and prepares the rows. Close the study on failure too; the arguments must outlive it. */
bool study_open(const struct arguments *arguments, enum row_limit limit, struct progress *progress, struct study *study,
                struct error *error);
void study_close(struct study *study);

#endif
