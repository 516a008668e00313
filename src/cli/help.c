#include "cli/help.h"

#include "options/command.h"
#include "report/style.h"

#include <ctype.h>
#include <stdlib.h>

enum { OPTION_COLUMN = 32, COMMAND_COLUMN = 12 };

static void print_overview(const struct page *page)
{
    fputs("actprec runs an activation and its gradient over every input of a number format, and says where it\n"
          "overflows, how large its error is, and how often it is exactly zero.\n\n"
          "Usage: actprec [COMMAND] [OPTION...]\n\nCommands, each with its own --help:\n",
          page->out);
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        char *const label = string_printf("  %s", command_table[i]->name);
        page_paragraph(page, COMMAND_COLUMN, TONE_HEADING, label, command_table[i]->summary);
        free(label);
    }
}

void print_help(FILE *out, enum command_id id)
{
    const struct page page = page_on(out);
    const struct command *const command = command_table[id];
    if (id == COMMAND_SWEEP)
        print_overview(&page);
    else
        fprintf(out, "Usage: actprec %s%s%s [OPTION...]\n\n%c%s.\n", command->name, command->operands ? " " : "",
                command->operands ? command->operands : "", toupper(*command->summary), command->summary + 1);
    fputs(id == COMMAND_SWEEP ? "\nOptions of a sweep:\n" : "\nOptions:\n", out);
    for (int option = 0; option < OPTION_COUNT; option++) {
        const struct option_info *const info = &option_table[option];
        char *const label = string_printf("  %s--%s %s", option == OPTION_OUTPUT ? "-o, " : "", option_name(option),
                                          info->argument ? info->argument : "");
        if (info->commands >> id & 1)
            page_paragraph(&page, OPTION_COLUMN, TONE_HEADING, label, info->help);
        free(label);
    }
    fprintf(
        out,
        "\nExample:\n  %s\n\nExit status: 0 done, 1 a gate failed, 2 bad usage or input, 3 the environment failed.\n",
        command->example);
}
