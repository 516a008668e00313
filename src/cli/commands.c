#include "cli/commands.h"

const struct command *const command_table[COMMAND_COUNT] = {
    [COMMAND_SWEEP] = &sweep_command,     [COMMAND_TABLE] = &table_command,     [COMMAND_LIST] = &list_command,
    [COMMAND_EXPLAIN] = &explain_command, [COMMAND_INPUTS] = &inputs_command,   [COMMAND_PLOT] = &plot_command,
    [COMMAND_REPORT] = &report_command,   [COMMAND_CHECK] = &check_command,     [COMMAND_MERGE] = &merge_command,
    [COMMAND_TENSOR] = &tensor_command,   [COMMAND_COMPARE] = &compare_command, [COMMAND_DEPTH] = &depth_command,
    [COMMAND_MODEL] = &model_command,     [COMMAND_FIX] = &fix_command,
};
