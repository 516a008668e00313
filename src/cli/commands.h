/* The program's commands. */
#ifndef ACTPREC_CLI_COMMANDS_H
#define ACTPREC_CLI_COMMANDS_H

#include "options/command.h"

extern const struct command *const command_table[COMMAND_COUNT];

#endif
