/* A command with its options as text, whether from a command line or from a suite. */
#ifndef ACTPREC_OPTIONS_ARGUMENTS_H
#define ACTPREC_OPTIONS_ARGUMENTS_H

#include "base/text.h"
#include "options/options.h"

struct command;

struct arguments {
    const struct command *command;
    char *value[OPTION_COUNT]; /* NULL if not given; "" for a flag */
    struct words operands;
    char *python_code, *python_gradient; /* what arguments_read_source found; they stand for --impl and --grad-impl */
};

/* A repeated list option, such as --fmt or --fail-on, adds to the list; any other repeat is an error. */
bool arguments_set(struct arguments *arguments, enum option option, const char *value, struct error *error);
void arguments_free(struct arguments *arguments);

/* The first option with one of these roles that was given; OPTION_COUNT if there is none. */
enum option arguments_first(const struct arguments *arguments, unsigned roles);

/* Reads the functions that --source and --grad-source name, if they are in Python files. Call it once every option is
 * set. */
bool arguments_read_source(struct arguments *arguments, struct error *error);
/* Makes an error about such code name the file that it came from. Returns false. */
bool arguments_blame_source(const struct arguments *arguments, struct error *error);
/* Lends the texts to a request. */
void arguments_lend(const struct arguments *arguments, const char *text[OPTION_COUNT]);

/* Adds each option that has a text, after a space and quoted for a shell. Every command line is spelt by this. */
void options_spell(struct text *line, const char *const text[OPTION_COUNT]);
/* The command line that gives the same figures. The caller frees it. */
char *arguments_command_line(const struct arguments *arguments);

/* Whether -o or --junit, with this value or none, means standard output. */
bool names_standard_output(const char *path);
/* "LO:HI" */
bool range_parse(const char *text, double *lo, double *hi, struct error *error);
/* NULL means every core. */
bool threads_parse(const char *text, size_t *threads, struct error *error);

#endif
