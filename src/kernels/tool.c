#include "kernels/tool.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/platform.h"
#include "kernels/child.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_RUN = 127, MOST_READ = 1 << 22, MOST_QUOTED = 1300, LONGEST_LINE = 400 };

bool command_words_add(struct words *words, const char *line, struct error *error)
{
    struct text word = {0};
    char quote = '\0';
    bool in_word = false;
    for (const char *c = line; *c; c++) {
        const bool separates = !quote && isspace((unsigned char)*c);
        if (separates && in_word)
            APPEND(words->items, words->count, text_take(&word));
        else if (*c == '\\' && c[1] && (!quote || (quote == '"' && strchr("\"\\", c[1]))))
            text_add_bytes(&word, ++c, 1);
        else if (*c == quote)
            quote = '\0';
        else if (!quote && (*c == '"' || *c == '\''))
            quote = *c;
        else if (!separates)
            text_add_bytes(&word, c, 1);
        in_word = !separates;
    }
    if (in_word)
        APPEND(words->items, words->count, text_take(&word));
    return !quote || fail_input(error, "'%.200s' leaves a quote open", line);
}

static int execute(void *context)
{
    const struct tool_run *const run = context;
    char **const arguments = allocate(run->command->count + 1, sizeof *arguments);
    memcpy(arguments, run->command->items, run->command->count * sizeof *arguments);
    dup2(STDOUT_FILENO, STDERR_FILENO);
    if (setenv("TMPDIR", run->scratch, 1) == 0)
        execvp(arguments[0], arguments);
    dprintf(STDERR_FILENO, "%s", strerror(errno));
    free(arguments);
    return CANNOT_RUN;
}

static bool reports_error(const char *line)
{
    return strstr(line, "error:") || strstr(line, "Error:") || strstr(line, "undefined ");
}

static bool introduces_message(const char *line)
{
    return strstr(line, "In file included from") || strstr(line, ": In ") || strstr(line, ": At ");
}

static void add_without(struct text *text, const char *line, const char *folder)
{
    struct text plain = {0};
    for (const char *found; (found = strstr(line, folder)); line += *line == '/') {
        text_add_bytes(&plain, line, (size_t)(found - line));
        line = found + strlen(folder);
    }
    text_add(&plain, line);
    text_printf(text, "\n%.*s%s", LONGEST_LINE, text_string(&plain), plain.length > LONGEST_LINE ? "..." : "");
    text_free(&plain);
}

/* The first error, with the lines that explain it: warnings may come before it, and later errors often follow from it.
 * The caller frees it. */
static char *first_error(char *output, const char *scratch)
{
    struct text quoted = {0};
    bool found = false;
    char *rest;
    for (const char *line = strtok_r(output, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        if (found && (reports_error(line) || introduces_message(line)))
            break;
        if (reports_error(line))
            text_free(&quoted);
        found |= reports_error(line);
        if (quoted.length + size_min(strlen(line), LONGEST_LINE) < MOST_QUOTED)
            add_without(&quoted, line, scratch);
    }
    return text_take(&quoted);
}

static bool fail_as_told(const struct tool_run *run, const struct child *child, int log, struct error *error)
{
    const char *const program = run->command->items[0];
    char *const output = allocate(MOST_READ + 1, 1);
    if (pread(log, output, MOST_READ, 0) < 0)
        output[0] = '\0';
    char *const message = first_error(output, run->scratch);
    if (!WIFEXITED(child->status))
        error_set(error, STATUS_ENVIRONMENT, "%.200s %s", program, child_exit_description(child).text);
    else if (WEXITSTATUS(child->status) == CANNOT_RUN)
        error_set(error, STATUS_ENVIRONMENT, "cannot run the compiler '%.200s' (%s); install one, or name it in $%s",
                  program, message + strspn(message, "\n"), run->variable);
    else
        error_set(error, STATUS_BAD_INPUT, "%.200s cannot compile it:%s", program, message);
    free(message);
    free(output);
    return false;
}

bool tool_run(const struct tool_run *run, struct error *error)
{
    const int log = platform_temporary_file();
    if (log < 0)
        return fail_environment(error, "cannot write a temporary file: %s", strerror(errno));
    struct process_group group = {0};
    struct child child = {0};
    struct tool_run context = *run;
    const bool ok = process_group_start(&group, error) &&
                    child_start(&group, (struct child_descriptors){-1, log, -1}, execute, &context, &child, error) &&
                    (child_wait(&child, run->timeout) ||
                     fail_environment(error, "%.200s did not finish within %s s (see --timeout)",
                                      run->command->items[0], digits_rounded(run->timeout, 6).text)) &&
                    (child.status == 0 || fail_as_told(run, &child, log, error));
    process_group_end(&group);
    child_kill(&child);
    close(log);
    return ok;
}
