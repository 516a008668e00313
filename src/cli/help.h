/* The help, made from the tables of commands and options. */
#ifndef ACTPREC_CLI_HELP_H
#define ACTPREC_CLI_HELP_H

#include "options/options.h"

#include <stdio.h>

void print_help(FILE *out, enum command_id id);

#endif
