/* What a shell command costs. */
#ifndef ACTPREC_TESTS_BENCH_TIMING_H
#define ACTPREC_TESTS_BENCH_TIMING_H

#include <stdbool.h>

/* Other users of the machine only ever add time, so whatever takes seconds is timed by its best of a few runs. */
enum { TRIES = 3 };

struct cost {
    double processor, wall; /* in seconds; the first includes the command's own children */
    double megabytes;
};

/* The best of so many runs, or of one if it is long. Exits if the command fails. */
struct cost time_command(const char *command, bool on_one_core, int tries);

#endif
