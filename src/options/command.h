/* The commands. Each is a function from options to a record with its notes, and the writers of that record. None prints
 * a message or exits. */
#ifndef ACTPREC_OPTIONS_COMMAND_H
#define ACTPREC_OPTIONS_COMMAND_H

#include "base/json.h"
#include "options/options.h"
#include "report/cases.h"
#include "report/chart/chart.h"
#include "report/csv.h"

enum gate_result { GATE_ABSENT, GATE_PASSED, GATE_FAILED };

struct outcome {
    const struct arguments *arguments; /* borrowed */
    void *record;                      /* the command's own */
    struct words notes;                /* what was skipped or assumed, for the user to hear */
    enum gate_result gate;
};

struct command {
    const char *name;
    const char *operands; /* as the usage line shows them; NULL if it takes none */
    const char *summary, *example;
    const char *not_for_terminals; /* why its output needs a file; NULL if it does not */
    bool streams;                  /* most of its work happens while it writes */

    size_t record_size;
    /* The record starts zeroed. `free` is called on failure too. */
    bool (*run)(const struct arguments *arguments, struct progress *progress, struct outcome *outcome,
                struct error *error);
    void (*free)(void *record);

    /* What it gives without --json or --csv. */
    bool (*write)(FILE *out, const struct outcome *outcome, struct error *error);
    /* The rest are NULL where the command has no such form. */
    json_t *(*document)(const struct outcome *outcome); /* from document_json */
    struct csv_layout csv;
    struct chart (*chart)(const struct outcome *outcome, const char *command_line);
    /* Under --views: adds what it has beyond its text, its gate's message and its chart. */
    void (*add_views)(const struct outcome *outcome, json_t *views);
    /* Why the gate passed or failed: for people, and for JUnit and GitHub. */
    void (*gate_log)(FILE *out, const struct outcome *outcome, enum gate_detail detail);
    struct gate_cases (*gate_cases)(const struct outcome *outcome);
};

extern const struct command sweep_command, table_command, list_command, explain_command, inputs_command, plot_command,
    report_command, check_command, merge_command, tensor_command, compare_command, depth_command, model_command;
extern const struct command *const command_table[COMMAND_COUNT];

/* Checks that --plot and --junit can be written, then does the work. Free the outcome on failure too. */
bool command_run(const struct arguments *arguments, struct progress *progress, struct outcome *outcome,
                 struct error *error);
/* Writes the files of --plot and --junit, and then to `out` the form that the options ask for. */
bool outcome_write(const struct outcome *outcome, FILE *out, struct error *error);
/* What gate_log writes. The caller frees it. */
char *outcome_gate_text(const struct outcome *outcome, enum gate_detail detail);
void outcome_free(struct outcome *outcome);

/* The chart's gnuplot script, or null if it is empty or too large. Frees the chart. */
json_t *chart_view(struct chart chart);
/* Whether --json, --views or --csv was given. */
bool wants_data(const struct arguments *arguments);

#endif
