/* From the words of a command line to a command and its options. */
#ifndef ACTPREC_CLI_COMMAND_LINE_H
#define ACTPREC_CLI_COMMAND_LINE_H

#include "options/arguments.h"

/* Reads a command line, less the program's name. Free the arguments on failure too. */
bool arguments_parse(int count, char *const words[], struct arguments *arguments, struct error *error);

#endif
