#include "cli/help.h"

#include "cli/commands.h"
#include "report/write/writers.h"

#include <ctype.h>
#include <stdlib.h>

enum { OPTION_COLUMN = 32 };

static const char *const group_titles[GROUP_HIDDEN] = {[GROUP_FUNCTION] = "The function and its format:",
                                                       [GROUP_JOB] = "For this command:",
                                                       [GROUP_CODE] = "How it is computed:",
                                                       [GROUP_INPUTS] = "The inputs:",
                                                       [GROUP_GATE] = "Gates:",
                                                       [GROUP_OUTPUT] = "The output:",
                                                       [GROUP_RUN] = "The run:"};

static void add_introduction(struct report *help, const struct command *command)
{
    if (command->id == COMMAND_SWEEP)
        report_heading(help, NULL,
                       "Usage: actprec [COMMAND] [OPTION...]\nactprec runs an activation and its gradient over every "
                       "input of a number format, and says where it "
                       "overflows, how large its error is, and how often it is exactly zero.");
    else
        report_heading(help, NULL, "Usage: actprec %s%s%s [OPTION...]\n%c%s.", command->name,
                       command->operands ? " " : "", command->operands ? command->operands : "",
                       toupper(*command->summary), command->summary + 1);
    struct words examples = words_split(command->examples, '\n');
    report_heading(help, examples.count > 1 ? "Examples:" : "Example:", "%s", "")->indent = 0;
    for (size_t i = 0; i < examples.count; i++)
        report_paragraph(help, TONE_PLAIN, "", "%s", examples.items[i])->indent = 2;
    words_free(&examples);
}

static void add_commands(struct report *help)
{
    report_heading(help, "Commands, each with its own --help:", "%s", "");
    for (enum command_id id = 0; id < COMMAND_COUNT; id++) {
        char *const label = string_printf("  %s", command_table[id]->name);
        report_paragraph(help, TONE_HEADING, label, "%s", command_table[id]->summary);
        free(label);
    }
}

static void add_group(struct report *help, enum command_id command, enum option_group group)
{
    const size_t before = help->part_count;
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        const struct option_info *const info = &option_table[option];
        if (info->group != group || !command_takes(command, option))
            continue;
        if (help->part_count == before)
            report_heading(help, group_titles[group], "%s", "");
        char *const label = string_printf("  %s--%s %s", option == OPTION_OUTPUT ? "-o, " : "", info->name,
                                          info->argument ? info->argument : "");
        report_paragraph(help, TONE_HEADING, label, "%s", info->help)->indent = OPTION_COLUMN;
        free(label);
    }
}

void print_help(FILE *out, const struct command *command)
{
    struct report help = {.lists_all = true};
    add_introduction(&help, command);
    if (command->id == COMMAND_SWEEP)
        add_commands(&help);
    for (enum option_group group = 0; group < GROUP_HIDDEN; group++)
        add_group(&help, command->id, group);
    report_heading(&help, NULL,
                   "Exit status: 0 done, 1 a gate failed, 2 bad usage or input, 3 the environment failed.");
    write_text(out, &help);
    report_free(&help);
}
