#include "options/command.h"

#include "base/memory.h"
#include "base/outfile.h"
#include "options/outputs.h"
#include "report/chart/script.h"
#include "report/csv.h"
#include "report/junit.h"

#include <stdlib.h>

const struct command *const command_table[COMMAND_COUNT] = {
    [COMMAND_SWEEP] = &sweep_command,     [COMMAND_TABLE] = &table_command,     [COMMAND_LIST] = &list_command,
    [COMMAND_EXPLAIN] = &explain_command, [COMMAND_INPUTS] = &inputs_command,   [COMMAND_PLOT] = &plot_command,
    [COMMAND_REPORT] = &report_command,   [COMMAND_CHECK] = &check_command,     [COMMAND_MERGE] = &merge_command,
    [COMMAND_TENSOR] = &tensor_command,   [COMMAND_COMPARE] = &compare_command, [COMMAND_DEPTH] = &depth_command,
    [COMMAND_MODEL] = &model_command,
};

bool wants_data(const struct arguments *arguments)
{
    return arguments->value[OPTION_JSON] || arguments->value[OPTION_CSV] || arguments->value[OPTION_VIEWS];
}

bool command_run(const struct arguments *arguments, struct progress *progress, struct outcome *outcome,
                 struct error *error)
{
    const struct command *const command = command_table[arguments->command];
    *outcome = (struct outcome){.arguments = arguments, .record = allocate(1, command->record_size)};
    return outputs_check(arguments, &outcome->notes, error) && command->run(arguments, progress, outcome, error);
}

static bool save_chart(const struct outcome *outcome, const char *path, struct error *error)
{
    char *const command_line = arguments_command_line(outcome->arguments);
    struct chart chart = command_table[outcome->arguments->command]->chart(outcome, command_line);
    const bool ok = chart_save(&chart, path, error);
    chart_free(&chart);
    free(command_line);
    return ok;
}

static bool save_junit(const struct outcome *outcome, const char *path, struct error *error)
{
    struct outfile file;
    if (!outfile_open(&file, path, error))
        return false;
    struct gate_cases cases = command_table[outcome->arguments->command]->gate_cases(outcome);
    junit_write(file.stream, &cases);
    gate_cases_free(&cases);
    return outfile_commit(&file, error);
}

char *outcome_gate_text(const struct outcome *outcome, enum gate_detail detail)
{
    struct text_stream memory;
    command_table[outcome->arguments->command]->gate_log(text_stream_open(&memory), outcome, detail);
    return text_stream_close(&memory);
}

json_t *chart_view(struct chart chart)
{
    struct text script = {0};
    const bool drawable = chart.panel_count > 0 && chart.panel_count <= MAX_PANELS;
    if (drawable)
        chart_script(&chart, MEDIUM_SCRIPT, &script);
    chart_free(&chart);
    return drawable ? json_taken(text_take(&script)) : json_null();
}

static json_t *views_json(const struct outcome *outcome, struct error *error)
{
    const struct command *const command = command_table[outcome->arguments->command];
    struct text_stream memory;
    const bool written = command->write(text_stream_open(&memory), outcome, error);
    json_t *const views =
        json_pack("{s:o, s:o, s:o, s:n}", "text", json_taken(text_stream_close(&memory)), "gate",
                  json_taken(outcome->gate == GATE_ABSENT ? NULL : outcome_gate_text(outcome, GATE_BRIEF)), "chart",
                  command->chart ? chart_view(command->chart(outcome, "")) : json_null(), "html");
    if (!written)
        json_object_set_new(views, "text", json_null());
    if (command->add_views)
        command->add_views(outcome, views);
    return views;
}

bool outcome_write(const struct outcome *outcome, FILE *out, struct error *error)
{
    const struct command *const command = command_table[outcome->arguments->command];
    char *const *const value = outcome->arguments->value;
    if (value[OPTION_JUNIT] && outcome->gate == GATE_ABSENT)
        return fail_input(error, "--junit has nothing to report; add a gate, such as --fail-on");
    if ((value[OPTION_PLOT] && !save_chart(outcome, value[OPTION_PLOT], error)) ||
        (value[OPTION_JUNIT] && !save_junit(outcome, value[OPTION_JUNIT], error)))
        return false;
    if (!command->document || !wants_data(outcome->arguments))
        return command->write(out, outcome, error);
    json_t *const document = command->document(outcome);
    if (value[OPTION_VIEWS])
        json_object_set_new(document, "views", views_json(outcome, error));
    if (value[OPTION_CSV])
        csv_write(out, json_object_get(document, "results"), command->csv);
    else
        json_write(out, document);
    json_decref(document);
    return true;
}

void outcome_free(struct outcome *outcome)
{
    if (outcome->record && command_table[outcome->arguments->command]->free)
        command_table[outcome->arguments->command]->free(outcome->record);
    free(outcome->record);
    words_free(&outcome->notes);
    *outcome = (struct outcome){0};
}
