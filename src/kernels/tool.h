/* Runs a compiler, with no shell, and turns its failure into an error that quotes it. */
#ifndef ACTPREC_KERNELS_TOOL_H
#define ACTPREC_KERNELS_TOOL_H

#include "base/text.h"

struct tool_run {
    const struct words *command;
    const char *variable; /* of the environment, which names the program */
    const char *scratch;  /* for its temporary files; messages leave this out of paths */
    double timeout;
};

/* A program that cannot start, is killed or takes too long is the environment's failure; any other is bad input. */
bool tool_run(const struct tool_run *run, struct error *error);
/* Adds the words of a command line. Quotes and backslashes work as in a shell, but nothing is expanded. */
bool command_words_add(struct words *words, const char *line, struct error *error);

#endif
