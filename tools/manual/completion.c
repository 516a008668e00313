/* Writes the part of the bash completion that comes from the program's tables. completion.bash follows it. */
#include "cli/commands.h"
#include "sweep/sweep.h"

#include <ctype.h>

static void print_words(const char *const words[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        printf(" %s", words[i]);
}

static void print_functions(void)
{
    for (size_t i = 0; i < catalog_size; i++)
        printf(" %s", catalog[i].name);
}

static void print_variants(void)
{
    for (size_t i = 0; i < catalog_size; i++)
        for (size_t k = 0; k < MAX_VARIANTS && catalog[i].variants[k].name; k++)
            printf(" %s", catalog[i].variants[k].name);
}

static void print_formats(void)
{
    struct format format;
    const char *aliases;
    for (size_t i = 0; format_at(i, &format, &aliases); i++)
        printf(" %s", format.name);
}

/* An argument such as "fast|mpfr" spells out its choices in lower case. */
static void print_literal_choices(const char *argument)
{
    struct words choices = words_split(argument, '|');
    for (size_t i = 0; i < choices.count; i++)
        if (islower((unsigned char)*choices.items[i]))
            printf(" %s", choices.items[i]);
    words_free(&choices);
}

static void print_choices(enum option option)
{
    const char *const argument = option_table[option].argument;
    fputs(option_table[option].choices ? option_table[option].choices : "", stdout);
    print_literal_choices(argument);
    if (option == OPTION_FN)
        print_functions();
    if (strstr(argument, "FORMAT") || option == OPTION_COMPUTE)
        print_formats();
    if (strstr(argument, "VARIANT"))
        print_variants();
    if (strstr(argument, "CLASS"))
        print_words(class_names, CLASS_COUNT);
    if (strstr(argument, "FILE") || strstr(argument, "LIB") || strstr(argument, "COMMAND"))
        fputs("FILE", stdout);
}

static void print_command_words(enum command_id id)
{
    printf("    %s) echo '", command_table[id]->name);
    if (id == COMMAND_COMPARE)
        print_functions();
    else if (command_table[id]->operands)
        fputs("FILE", stdout);
    fputs("' ;;\n    'options of ", stdout);
    printf("%s') echo '", command_table[id]->name);
    for (enum option option = 0; option < OPTION_COUNT; option++)
        if (command_takes(id, option) && option_table[option].group != GROUP_HIDDEN)
            printf(" --%s", option_table[option].name);
    puts("' ;;");
}

int main(void)
{
    puts(
        "# shellcheck shell=bash\n"
        "# The words that may follow an option or a command, or FILE for file names. Fails if there is no such thing.\n"
        "_actprec_words() {\n    case $1 in");
    fputs("    'the commands') echo '", stdout);
    for (int id = 0; id < COMMAND_COUNT; id++)
        printf(" %s", command_table[id]->name);
    puts("' ;;");
    for (int id = 0; id < COMMAND_COUNT; id++)
        print_command_words((enum command_id)id);
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        if (!option_table[option].argument)
            continue;
        printf("    %s--%s) echo '", option == OPTION_OUTPUT ? "-o | " : "", option_table[option].name);
        print_choices(option);
        puts("' ;;");
    }
    puts("    *) return 1 ;;\n    esac\n}\n");
    return fflush(stdout) != 0;
}
