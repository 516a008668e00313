/* The commands. Each is one function in a file of its own. */
#ifndef ACTPREC_CLI_COMMANDS_H
#define ACTPREC_CLI_COMMANDS_H

#include "base/json.h"
#include "base/outfile.h"
#include "cli/options.h"

/* What a command is given. main opens the output before the command starts, and commits it if the command succeeds. */
struct invocation {
    const struct arguments *arguments;
    FILE *out;
    struct progress *progress;
    bool gate_failed; /* set by the command: the output is kept, and the exit status is 1 */
};

typedef bool command_function(struct invocation *invocation, struct error *error);

struct command {
    const char *name;
    const char *operands; /* as the usage line shows them; NULL if it takes none */
    const char *summary, *example;
    command_function *run;
};

extern const struct command command_table[COMMAND_COUNT];

command_function command_sweep, command_table_of_inputs, command_list, command_explain, command_inputs, command_plot,
    command_report, command_check, command_merge, command_tensor, command_compare, command_depth;

/* Whether --json or --csv was given. */
bool wants_data(const struct invocation *invocation);
/* Writes an array of rows as --json or --csv asks, and releases it. `unfold` is as for csv_write. */
void write_data(const struct invocation *invocation, json_t *rows, const char *unfold);

#endif
