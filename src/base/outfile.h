/* A file that is written whole or not at all: the bytes go to a neighbour, which then takes its name.
 * A device or a pipe is written in place. */
#ifndef ACTPREC_BASE_OUTFILE_H
#define ACTPREC_BASE_OUTFILE_H

#include "base/error.h"

#include <stdio.h>

struct outfile {
    FILE *stream;
    char *path;      /* NULL for standard output */
    char *temporary; /* NULL when writing in place */
};

/* A NULL path, or "-", means standard output. */
bool outfile_open(struct outfile *file, const char *path, struct error *error);
/* Closes the file, and reports any write that failed since it was opened. */
bool outfile_commit(struct outfile *file, struct error *error);
/* Closes the file and leaves the old one as it was. Harmless on a zeroed or committed one. */
void outfile_discard(struct outfile *file);
/* Removes every unfinished file. Safe in a signal handler. */
void outfile_abandon_all(void);

#endif
