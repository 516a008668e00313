/* Writes the manual page, from the tables of commands, options, functions and formats. */
#include "base/version.h"
#include "cli/commands.h"
#include "sweep/sweep.h"

/* Keeps roff from reading the text as requests, or setting its hyphens and quotes as punctuation. */
static void print_escaped(const char *text)
{
    fputs("\\&", stdout);
    for (; *text; text++) {
        const char *const escape = *text == '-'    ? "\\-"
                                   : *text == '\\' ? "\\e"
                                   : *text == '\'' ? "\\(aq"
                                   : *text == '^'  ? "\\(ha"
                                                   : NULL;
        fputs(escape ? escape : (const char[]){*text, '\0'}, stdout);
    }
}

/* Opens a paragraph that is headed by a name in bold and, if there is one, its argument in italics. */
static void print_entry(const char *prefix, const char *name, const char *argument)
{
    printf(".TP\n\\fB%s", prefix);
    print_escaped(name);
    fputs(argument ? "\\fR \\fI" : "", stdout);
    print_escaped(argument ? argument : "");
    puts("\\fR");
}

static void print_line(const char *text)
{
    print_escaped(text);
    putchar('\n');
}

static void print_commands(void)
{
    puts(".SH COMMANDS");
    for (size_t id = 0; id < COMMAND_COUNT; id++) {
        const struct command *const command = command_table[id];
        print_entry("", command->name, command->operands);
        print_line(command->summary);
        puts(".IP\n.EX");
        print_line(command->examples);
        puts(".EE");
    }
}

static void print_takers(enum option option)
{
    if (option_table[option].commands == (1U << COMMAND_COUNT) - 1)
        return;
    const char *separator = ".br\nFor: ";
    bool in_suites = false;
    for (enum command_id id = 0; id < COMMAND_COUNT; id++)
        if (command_takes(id, option)) {
            in_suites |= option_is_suite_key(id, option);
            printf("%s%s", separator, command_table[id]->name);
            separator = ", ";
        }
    puts(in_suites ? "; also a key of a check in a suite." : ".");
}

static void print_options(void)
{
    puts(".SH OPTIONS\nNames ignore letter case, and \\- equals _. Lists are comma-separated.\n"
         "\\fB\\-\\-option=value\\fR works too.");
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        const struct option_info *const info = &option_table[option];
        if (info->group == GROUP_HIDDEN)
            continue;
        print_entry(option == OPTION_OUTPUT ? "\\-o, \\-\\-" : "\\-\\-", option_table[option].name, info->argument);
        print_line(info->help);
        print_takers(option);
    }
}

static void print_names(void)
{
    puts(".SH FUNCTIONS");
    for (size_t i = 0; i < catalog_size; i++)
        printf("%s%s\n", catalog[i].name, i + 1 < catalog_size ? "," : ".");
    puts(".PP\n\\fBactprec list\\fR shows their definitions, parameters and variants.\n.SH FORMATS");
    struct format format;
    const char *aliases;
    for (size_t i = 0; format_at(i, &format, &aliases); i++)
        printf("%s,\n", format.name);
    puts("and ieee_e\\fIX\\fRm\\fIY\\fR for an IEEE layout with \\fIX\\fR exponent and \\fIY\\fR fraction bits.");
}

int main(void)
{
    puts(".TH ACTPREC 1 \"\" \"actprec " ACTPREC_RELEASE "\" \"User Commands\"\n.nh\n.ad l\n.ds AD l\n"
         ".SH NAME\nactprec \\- check activation functions on every input of a narrow number format\n"
         ".SH SYNOPSIS\n.B actprec\n.RI [ COMMAND \"] [\" OPTION ...]\n"
         ".SH DESCRIPTION\n.B actprec\n"
         "runs an activation and its gradient over every input of a number format, and compares each result with a\n"
         "correctly rounded reference. It says where the function overflows, how large its error is, and how often it\n"
         "is exactly zero. Results go to standard output, and messages and progress to standard error.");
    print_commands();
    print_options();
    print_names();
    puts(".SH EXIT STATUS\n.TP\n.B 0\ndone\n.TP\n.B 1\na gate failed\n.TP\n.B 2\nbad usage or bad input\n"
         ".TP\n.B 3\nthe environment failed: no gnuplot, a full disk, or a kernel that crashed\n"
         ".SH SEE ALSO\n.BR gnuplot (1)\n.PP\nThe full manual is in\n.I share/doc/actprec\nunder the installation's "
         "prefix.");
    return fflush(stdout) != 0;
}
