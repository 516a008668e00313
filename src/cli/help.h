/* The help, made from the tables of commands and options. */
#ifndef ACTPREC_CLI_HELP_H
#define ACTPREC_CLI_HELP_H

#include "options/command.h"

void print_help(FILE *out, const struct command *command);

#endif
