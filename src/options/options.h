/* The one table of options. It yields the parser, the help, a suite's keys, the manual page and the completions. */
#ifndef ACTPREC_OPTIONS_OPTIONS_H
#define ACTPREC_OPTIONS_OPTIONS_H

#include "base/text.h"
#include "sweep/sweep.h"

/* The first SETTING_COUNT options are the sweep's settings, in their order. */
enum option {
    OPTION_KERNEL = SETTING_COUNT,
    OPTION_ARRAY_KERNEL,
    OPTION_SOURCE,
    OPTION_EXEC,
    OPTION_CALLER,
    OPTION_OUTPUTS,
    OPTION_KERNEL_TYPE,
    OPTION_CFLAGS,
    OPTION_TIMEOUT,
    OPTION_DATA,
    OPTION_TENSOR,
    OPTION_STORED,
    OPTION_MAX_ULP,
    OPTION_FAIL_ON,
    OPTION_BASELINE,
    OPTION_TOLERANCE,
    OPTION_UPDATE,
    OPTION_JUNIT,
    OPTION_SCALING,
    OPTION_SCALE_RULE,
    OPTION_HADAMARD,
    OPTION_UP_TENSOR,
    OPTION_UP_FILE,
    OPTION_INCOMING_TENSOR,
    OPTION_INCOMING_FILE,

    OPTION_MAX_RELATIVE_ERROR,
    OPTION_QUICK,
    OPTION_AT,
    OPTION_EMIT,
    OPTION_KIND,
    OPTION_FIT,
    OPTION_ABOVE,
    OPTION_LAYERS,
    OPTION_GAIN,
    OPTION_BIAS,
    OPTION_FAN_IN,
    OPTION_PLOT,
    OPTION_WITNESS,
    OPTION_ALL,
    OPTION_BY_RANGE,
    OPTION_JSON,
    OPTION_CSV,
    OPTION_VIEWS,
    OPTION_OUTPUT,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_COUNT
};

enum command_id {
    COMMAND_SWEEP,
    COMMAND_TABLE,
    COMMAND_LIST,
    COMMAND_EXPLAIN,
    COMMAND_INPUTS,
    COMMAND_PLOT,
    COMMAND_REPORT,
    COMMAND_CHECK,
    COMMAND_MERGE,
    COMMAND_TENSOR,
    COMMAND_COMPARE,
    COMMAND_DEPTH,
    COMMAND_MODEL,
    COMMAND_COUNT
};

/* A bit in option_info's `commands` beyond those of the commands: the option may be a key of a suite's check. */
enum { IN_SUITES = 1 << COMMAND_COUNT };

struct option_info {
    const char *name;     /* NULL for a setting, which has its own */
    const char *argument; /* NULL for a flag */
    unsigned commands;    /* a bit for each that takes it */
    const char *help;
};

extern const struct option_info option_table[OPTION_COUNT];

const char *option_name(int option);
/* -1 if there is no such option. */
int option_find(const char *name);

struct arguments {
    enum command_id command;
    char *value[OPTION_COUNT]; /* NULL if not given; "" for a flag */
    struct words operands;
    char *python_code; /* what arguments_read_source found; it stands for --impl */
};

/* A repeated list option, such as --fmt or --fail-on, adds to the list; any other repeat is an error. */
bool arguments_set(struct arguments *arguments, int option, const char *value, struct error *error);
void arguments_free(struct arguments *arguments);
/* The command line that they stand for, quoted for a shell, without the options that only say where output goes.
 * The caller frees it. */
char *arguments_command_line(const struct arguments *arguments);

/* Reads the function that --source names, if that is in a Python file. Call it once every option is set. */
bool arguments_read_source(struct arguments *arguments, struct error *error);
/* Copies the settings into a request. */
void arguments_settings(const struct arguments *arguments, const char *text[SETTING_COUNT]);

/* Whether -o or --junit, with this value or none, means standard output. */
bool names_standard_output(const char *path);

#endif
