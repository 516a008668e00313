/* actprec explain: one input, operation by operation. */
#include "cli/commands.h"
#include "cli/study.h"
#include "output/explanation.h"

bool command_explain(struct invocation *invocation, struct error *error)
{
    const char *const at = invocation->arguments->value[OPTION_AT];
    if (!at)
        return fail_input(error, "name the input with --at, such as --at -6");
    struct study study;
    struct explanation explanation = {0};
    const bool ok = study_open(invocation->arguments, ONE_ROW, NULL, &study, error) &&
                    explain(&study.sweep, study.sweep.rows, at, &explanation, error);
    if (ok && wants_data(invocation))
        write_data(invocation, json_pack("[o]", explanation_json(&study.sweep, &explanation)), "steps");
    else if (ok)
        explanation_write_text(invocation->out, &explanation);
    explanation_free(&explanation);
    study_close(&study);
    return ok;
}
