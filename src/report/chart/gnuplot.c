#include "report/chart/gnuplot.h"

#include "base/json.h"
#include "base/platform.h"

#include <ctype.h>
#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STANDARD_STREAMS = 3 };

static bool starts_with(const char *string, const char *start)
{
    return strncmp(string, start, strlen(start)) == 0;
}

/* gnuplot's SVG writes "]]>" and "&#x" as they are, which XML forbids, and version 6 reads "\U+" as a code point. */
static bool needs_reference_in_svg(const char *next)
{
    return starts_with(next, "]]>") || starts_with(next, "&#x") || starts_with(next, "\\U+");
}

/* Versions 5 and 6 agree on an octal escape only if it does not start with 0. */
static void add_byte(struct text *script, char byte)
{
    if (iscntrl((unsigned char)byte))
        text_add(script, " ");
    else if (byte == '"')
        text_add(script, "\\\"");
    else if (strchr("`\\@", byte))
        text_printf(script, "\\%o", (unsigned)byte);
    else
        text_add_bytes(script, &byte, 1);
}

void gnuplot_add_string(struct text *script, const char *string)
{
    json_t *const valid = json_text(string);
    text_add(script, "\"");
    for (const char *next = json_string_value(valid); *next; next++) {
        if (starts_with(next, "\xEF\xBF\xBE") || starts_with(next, "\xEF\xBF\xBF")) { /* not characters, in XML */
            text_add(script, " ");
            next += 2;
        } else if (needs_reference_in_svg(next)) {
            text_printf(script, "\".(GPVAL_TERM eq 'svg' ? '&#x%x;' : \"", (unsigned)*next);
            add_byte(script, *next);
            text_add(script, "\").\"");
        } else {
            add_byte(script, *next);
        }
    }
    text_add(script, "\"");
    json_decref(valid);
}

static bool write_all(int file, const char *bytes)
{
    const size_t length = strlen(bytes);
    for (size_t done = 0; done < length;) {
        const ssize_t written = pwrite(file, bytes + done, length - done, (off_t)done);
        if (written <= 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

static void read_all(int file, struct text *text)
{
    char buffer[1 << 14];
    ssize_t count;
    for (off_t done = 0; (count = pread(file, buffer, sizeof buffer, done)) > 0; done += count)
        text_add_bytes(text, buffer, (size_t)count);
}

static bool run_on(const int files[STANDARD_STREAMS], int *status, struct error *error)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < STANDARD_STREAMS; i++)
        posix_spawn_file_actions_adddup2(&actions, files[i], i);
    char *const words[] = {"gnuplot", "-d", NULL};
    pid_t child;
    const int failure = posix_spawnp(&child, words[0], &actions, NULL, words, platform_environment());
    posix_spawn_file_actions_destroy(&actions);
    if (failure)
        return fail_environment(error,
                                "cannot run gnuplot, which draws the pictures (%s); install it: on Debian and Ubuntu "
                                "the package is gnuplot-nox",
                                strerror(failure));
    while (waitpid(child, status, 0) < 0)
        if (errno != EINTR)
            return fail_environment(error, "cannot wait for gnuplot: %s", strerror(errno));
    return true;
}

static bool fail_with_message(int status, int messages, struct error *error)
{
    struct text said = {0};
    read_all(messages, &said);
    const char *const message = text_string(&said);
    size_t end = said.length;
    while (end && isspace((unsigned char)message[end - 1]))
        end--;
    const size_t start = end > 1000 ? end - 1000 : 0;
    if (end)
        error_set(error, STATUS_ENVIRONMENT, "gnuplot failed: %.*s", (int)(end - start), message + start);
    else if (WIFSIGNALED(status))
        error_set(error, STATUS_ENVIRONMENT, "gnuplot failed: %s", strsignal(WTERMSIG(status)));
    else
        error_set(error, STATUS_ENVIRONMENT, "gnuplot failed without a message (exit status %d)", WEXITSTATUS(status));
    text_free(&said);
    return false;
}

/* The streams are files rather than pipes, so neither side can block or break the other. */
bool gnuplot_run(const char *script, struct text *picture, struct error *error)
{
    int files[STANDARD_STREAMS], status = 0;
    bool ok = true;
    for (int i = 0; i < STANDARD_STREAMS; i++) {
        files[i] = platform_memory_file();
        ok &= files[i] >= 0;
    }
    if (!ok || !write_all(files[STDIN_FILENO], script))
        ok = fail_environment(error, "cannot hand gnuplot its script: %s", strerror(errno));
    ok = ok && run_on(files, &status, error);
    const size_t before = picture->length;
    if (ok)
        read_all(files[STDOUT_FILENO], picture);
    if (ok && (status != 0 || picture->length == before))
        ok = fail_with_message(status, files[STDERR_FILENO], error);
    for (int i = 0; i < STANDARD_STREAMS; i++)
        if (files[i] >= 0)
            close(files[i]);
    return ok;
}
