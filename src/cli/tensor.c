/* actprec tensor: real activations under scaling recipes. */
#include "cli/commands.h"
#include "cli/data.h"
#include "cli/progress_bar.h"
#include "output/tensor/report.h"

#include <stdlib.h>

static bool draw(const struct arguments *arguments, const struct tensor_analysis *analysis,
                 const struct tensor_rankings *rankings, struct error *error)
{
    char *const command = arguments_command_line(arguments);
    struct chart chart = tensor_chart(analysis, rankings, command);
    const bool ok = chart_save(&chart, arguments->value[OPTION_PLOT], error);
    chart_free(&chart);
    free(command);
    return ok;
}

static bool report(struct invocation *invocation, const struct tensor_analysis *analysis,
                   const struct tensor_gate *gate, struct error *error)
{
    struct tensor_rankings rankings = tensor_rankings_of(analysis);
    struct words failures = tensor_gate_failures(gate, analysis);
    invocation->gate_failed = failures.count > 0;
    print_notes(NULL, &analysis->notes);
    const bool ok =
        !invocation->arguments->value[OPTION_PLOT] || draw(invocation->arguments, analysis, &rankings, error);
    if (ok && wants_data(invocation))
        write_data(invocation, tensor_json(analysis, gate), NULL);
    else if (ok)
        tensor_text(invocation->out, analysis, &rankings, gate);
    if (ok && (wants_data(invocation) || invocation->arguments->value[OPTION_OUTPUT]))
        print_notes("the gate failed", &failures);
    words_free(&failures);
    tensor_rankings_free(&rankings);
    return ok;
}

bool command_tensor(struct invocation *invocation, struct error *error)
{
    const struct arguments *const arguments = invocation->arguments;
    struct tensor_request request = {
        .scaling = arguments->value[OPTION_SCALING], .paths = &arguments->operands, .progress = invocation->progress};
    for (int i = 0; i < SETTING_COUNT; i++)
        request.text[i] = arguments->value[i];
    struct format stored;
    struct tensor_gate gate;
    struct tensor_analysis analysis = {0};
    bool ok = tensor_choice_parse(arguments, &stored, &request.choice, error) &&
              tensor_gate_parse(arguments->value[OPTION_FAIL_ON], arguments->value[OPTION_MAX_RELATIVE_ERROR], &gate,
                                error) &&
              tensor_analysis_prepare(&request, &analysis, error) &&
              chart_check(arguments->value[OPTION_PLOT], error) && tensor_analysis_run(&analysis, error);
    progress_bar_stop();
    ok = ok && report(invocation, &analysis, &gate, error);
    tensor_analysis_free(&analysis);
    return ok;
}
