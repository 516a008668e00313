/* A sweep as its options describe it, with the real kernel and the data that it draws on. */
#ifndef ACTPREC_SWEEP_SETUP_H
#define ACTPREC_SWEEP_SETUP_H

#include "options/arguments.h"
#include "sweep/sweep.h"

struct sweep_setup {
    struct source *source, *gradient_source;
    struct data *data;
    struct sweep sweep;
};

enum row_limit {
    ANY_ROWS,
    ONE_ROW,
    RESCALED_ROWS /* of every input, with --data as their distribution */
};

/* Checks the options and prepares the rows. Start the setup zeroed, and close it on failure too; the arguments must
 * outlive it. */
bool setup_open(const struct arguments *arguments, enum row_limit limit, struct progress *progress,
                struct sweep_setup *setup, struct words *notes, struct error *error);
void setup_close(struct sweep_setup *setup);

#endif
