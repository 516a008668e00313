/* actprec model: which layers of a checkpoint can overflow. */
#include "command/command.h"

static bool run(const struct arguments *arguments, struct progress *progress, struct outcome *outcome,
                struct error *error)
{
    (void)arguments;
    (void)progress;
    (void)outcome;
    return fail_input(error, "this build cannot read models yet");
}

const struct command model_command = {
    .name = "model",
    .operands = "PATH",
    .summary = "prove from a checkpoint's weights which layers can overflow",
    .example = "actprec model google/flan-t5-small --fmt fp16",
    .record_size = 1,
    .run = run,
};
