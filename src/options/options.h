/* The one table of options. It yields the parser, the help, a suite's keys, the manual page and the completions. */
#ifndef ACTPREC_OPTIONS_OPTIONS_H
#define ACTPREC_OPTIONS_OPTIONS_H

#include <stdbool.h>

/* The order is only that in which they are listed and spelt. */
enum option {
    OPTION_FN,
    OPTION_DEF,
    OPTION_UP,
    OPTION_FMT,
    OPTION_IN,
    OPTION_ORDER,
    OPTION_COMPUTE,
    OPTION_IMPL,
    OPTION_GRAD_IMPL,
    OPTION_APPROX,
    OPTION_PARAM,
    OPTION_INCOMING,
    OPTION_RANGE,
    OPTION_DIST,
    OPTION_RISK,
    OPTION_SAMPLES,
    OPTION_SEED,
    OPTION_DATA,
    OPTION_TENSOR,
    OPTION_STORED,
    OPTION_SOURCE,
    OPTION_GRAD_SOURCE,
    OPTION_KERNEL,
    OPTION_ARRAY_KERNEL,
    OPTION_EXEC,
    OPTION_CALLER,
    OPTION_OUTPUTS,
    OPTION_KERNEL_TYPE,
    OPTION_CFLAGS,
    OPTION_TIMEOUT,
    OPTION_SCALING,
    OPTION_SCALE_RULE,
    OPTION_HADAMARD,
    OPTION_UP_TENSOR,
    OPTION_UP_FILE,
    OPTION_INCOMING_TENSOR,
    OPTION_INCOMING_FILE,
    OPTION_QUICK,
    OPTION_FIX,
    OPTION_AT,
    OPTION_EMIT,
    OPTION_FIT,
    OPTION_ABOVE,
    OPTION_LAYERS,
    OPTION_GAIN,
    OPTION_BIAS,
    OPTION_FAN_IN,
    OPTION_MAX_ULP,
    OPTION_MAX_RELATIVE_ERROR,
    OPTION_FAIL_ON,
    OPTION_ATOL,
    OPTION_BASELINE,
    OPTION_TOLERANCE,
    OPTION_UPDATE,
    OPTION_JUNIT,
    OPTION_ALL,
    OPTION_BY_RANGE,
    OPTION_JSON,
    OPTION_CSV,
    OPTION_VIEWS,
    OPTION_OUTPUT,
    OPTION_PLOT,
    OPTION_KIND,
    OPTION_WITNESS,
    OPTION_THREADS,
    OPTION_ENGINE,
    OPTION_SHARD,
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
    COMMAND_FIX,
    COMMAND_COUNT
};

/* Where the help lists an option. */
enum option_group {
    GROUP_FUNCTION,
    GROUP_JOB,
    GROUP_CODE,
    GROUP_INPUTS,
    GROUP_GATE,
    GROUP_OUTPUT,
    GROUP_RUN,
    GROUP_HIDDEN
};

enum option_role {
    IS_LIST = 1 << 0,       /* a repeat adds to it */
    SELECTS_ROW = 1 << 1,   /* a command about one row of a sweep repeats it */
    KEPT_IN_PARTS = 1 << 2, /* a shard stores it, for merge */
    DESCRIBES_EMULATION = 1 << 3,
    SUPPLIES_RESULTS = 1 << 4, /* in place of the emulation */
    DESCRIBES_KERNEL = 1 << 5,
    SETS_GATE = 1 << 6,
    NAMES_CODE = 1 << 7,       /* as FILE:NAME */
    NAMES_INPUT_FILE = 1 << 8, /* in a suite, from the suite's folder */
    NAMES_OUTPUT_FILE = 1 << 9,
    PRESENTS = 1 << 10, /* it says only what is written, and where */
    ONLY_SPEED = 1 << 11,
    WHOLE_RUN = 1 << 12, /* it cannot be a key of one check in a suite */
};

struct option_info {
    const char *name;
    const char *argument; /* NULL for a flag */
    unsigned commands;    /* a bit for each that takes it */
    enum option_group group;
    unsigned roles;
    const char *help;
    const char *synonyms; /* what other tools call it, space-separated; may be NULL */
    const char *choices;  /* words to complete, beyond those that `argument` implies; may be NULL */
};

extern const struct option_info option_table[OPTION_COUNT];

/* OPTION_COUNT if there is no such option. */
enum option option_find(const char *name);

static inline bool option_has(enum option option, unsigned any_of_roles)
{
    return option_table[option].roles & any_of_roles;
}

static inline bool command_takes(enum command_id command, enum option option)
{
    return option < OPTION_COUNT && option_table[option].commands >> command & 1;
}

/* Whether a suite's check of this command may have the option as a key. */
bool option_is_suite_key(enum command_id command, enum option option);

#endif
