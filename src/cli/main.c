/* The program: reads the command line, runs one command, and turns its outcome into an exit status. */
#include "base/memory.h"
#include "base/version.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "cli/progress_bar.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static void end_by_signal(int number)
{
    outfile_abandon_all(); /* NOLINT(bugprone-signal-handler): it only unlinks */
    signal(number, SIG_DFL);
    raise(number);
}

static void end_without_memory(void)
{
    fputs("actprec: out of memory\n", stderr);
    outfile_abandon_all();
    _exit(STATUS_ENVIRONMENT);
}

static void *gmp_allocate(size_t size)
{
    return reallocate(NULL, size, 1);
}

static void *gmp_reallocate(void *memory, size_t old_size, size_t size)
{
    (void)old_size;
    return reallocate(memory, size, 1);
}

static void prepare_process(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (signal(endings[i], end_by_signal) == SIG_IGN)
            signal(endings[i], SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* a file size limit is then a failed write like any other */
    memory_on_exhaustion(end_without_memory);
    mp_set_memory_functions(gmp_allocate, gmp_reallocate, NULL);
    json_set_alloc_funcs(gmp_allocate, free);
}

static bool run(struct invocation *invocation, struct error *error)
{
    const struct arguments *const arguments = invocation->arguments;
    if (arguments->value[OPTION_HELP]) {
        print_help(invocation->out, arguments->command);
        return true;
    }
    if (arguments->value[OPTION_VERSION]) {
        fputs("actprec " ACTPREC_RELEASE "\n", invocation->out);
        return true;
    }
    invocation->progress = progress_bar_start();
    const bool ok = command_table[arguments->command].run(invocation, error);
    progress_bar_stop();
    return ok;
}

int main(int argc, char *argv[])
{
    prepare_process();
    struct arguments arguments;
    struct outfile output = {0};
    struct error error;
    struct invocation invocation = {.arguments = &arguments};
    bool ok = arguments_parse(argc - 1, argv + 1, &arguments, &error) &&
              outfile_open(&output, arguments.value[OPTION_OUTPUT], &error);
    invocation.out = output.stream;
    ok = ok && run(&invocation, &error) && outfile_commit(&output, &error);
    if (!ok)
        fprintf(stderr, "actprec: %s\n%s", error.message,
                argc == 1 ? "'actprec --help' lists the commands and options.\n" : "");
    outfile_discard(&output);
    arguments_free(&arguments);
    mpfr_free_cache();
    return (int)(!ok ? error.status : invocation.gate_failed ? STATUS_GATE_FAILED : STATUS_DONE);
}
