/* A command is a function from options to a report. None prints a message or exits. */
#ifndef ACTPREC_OPTIONS_COMMAND_H
#define ACTPREC_OPTIONS_COMMAND_H

#include "base/parallel.h"
#include "options/arguments.h"
#include "report/report.h"

enum form { FORM_TEXT, FORM_JSON, FORM_CSV, FORM_HTML, FORM_PICTURE, FORM_VIEWS };

/* One run of a command. */
struct job {
    const struct arguments *arguments; /* borrowed */
    struct progress *progress;
    enum form form; /* of what goes to -o */
    void *record;   /* the command's own. It starts zeroed, and lasts as long as the report, whose rows read it */
    struct report report;
};

struct command {
    enum command_id id;
    const char *name;
    const char *operands; /* as the usage line shows them; NULL if it takes none */
    const char *summary;
    const char *examples;          /* one on each line */
    enum form form;                /* unless the options ask for another */
    const char *not_for_terminals; /* why its output needs a file; NULL if it does not */
    size_t record_size;
    bool (*run)(struct job *job, struct error *error);
    void (*free)(void *record); /* called on failure too; may be NULL */
};

/* Each is defined in its job's folder. */
extern const struct command sweep_command, table_command, list_command, explain_command, inputs_command, plot_command,
    report_command, check_command, merge_command, tensor_command, compare_command, depth_command, model_command,
    fix_command;

/* Checks that the outputs can be written, then does the work. Free the job on failure too. */
bool job_run(const struct arguments *arguments, struct progress *progress, struct job *job, struct error *error);
/* Writes the files of --plot and --junit, and then the job's form to `out`. */
bool job_write(const struct job *job, FILE *out, struct error *error);
void job_free(struct job *job);

/* Whether any picture will be looked at. Some take work to make. */
static inline bool job_shows_pictures(const struct job *job)
{
    return job->arguments->value[OPTION_PLOT] || job->form == FORM_HTML || job->form == FORM_PICTURE ||
           job->form == FORM_VIEWS;
}

static inline bool job_writes_data(const struct job *job)
{
    return job->form == FORM_JSON || job->form == FORM_CSV || job->form == FORM_VIEWS;
}

#endif
