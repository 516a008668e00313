/* The program: reads the command line, runs one command, and turns its outcome into an exit status. */
#include "arrays/mapped_file.h"
#include "base/memory.h"
#include "base/outfile.h"
#include "base/version.h"
#include "cli/command_line.h"
#include "cli/gate_log.h"
#include "cli/help.h"
#include "cli/progress_bar.h"
#include "kernels/temporary_folder.h"
#include "options/command.h"
#include "report/report.h"
#include "report/write/writers.h"

#include <gmp.h>
#include <mpfr.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static void abandon_temporaries(void)
{
    outfile_abandon_all();           /* NOLINT(bugprone-signal-handler): it only unlinks */
    temporary_folders_abandon_all(); /* NOLINT(bugprone-signal-handler): likewise */
}

static void end_by_signal(int number)
{
    abandon_temporaries();
    signal(number, SIG_DFL);
    raise(number);
}

/* Reading a mapped file that another program has cut short raises SIGBUS. */
static void end_by_bus_error(int number, siginfo_t *details, void *context)
{
    (void)context;
    static atomic_flag ending = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&ending))
        pause(); /* another thread met the same fault, and ends the process */
    const char *const message = mapped_file_fault_at(details->si_addr);
    if (message) {
        abandon_temporaries();
        const ssize_t written = write(STDERR_FILENO, message, strlen(message));
        (void)written;
        _exit(STATUS_BAD_INPUT);
    }
    end_by_signal(number);
}

static void end_without_memory(void)
{
    fputs("actprec: out of memory\n", stderr);
    abandon_temporaries();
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
    struct sigaction bus_error = {.sa_sigaction = end_by_bus_error, .sa_flags = SA_SIGINFO};
    sigemptyset(&bus_error.sa_mask);
    sigaction(SIGBUS, &bus_error, NULL);
    memory_on_exhaustion(end_without_memory);
    mp_set_memory_functions(gmp_allocate, gmp_reallocate, NULL);
    json_set_alloc_funcs(gmp_allocate, free);
}

static bool run_command(const struct arguments *arguments, FILE *out, bool *gate_failed, struct error *error)
{
    const bool terminal = isatty(fileno(out));
    if (terminal && arguments->command->not_for_terminals)
        return fail_input(error, "%s", arguments->command->not_for_terminals);
    struct job job;
    bool ok = job_run(arguments, progress_bar_start(), &job, error);
    if (!ok || terminal || !job.report.stream)
        progress_bar_stop();
    write_notes(stderr, &job.report.notes);
    ok = ok && job_write(&job, out, error);
    progress_bar_stop();
    fflush(out);
    if (ok && job.report.gate.count)
        log_gate(&job, out);
    *gate_failed = job.report.gate.failed > 0;
    job_free(&job);
    return ok;
}

static bool run(const struct arguments *arguments, FILE *out, bool *gate_failed, struct error *error)
{
    if (arguments->value[OPTION_HELP])
        print_help(out, arguments->command);
    else if (arguments->value[OPTION_VERSION])
        fputs("actprec " ACTPREC_RELEASE "\n", out);
    else
        return run_command(arguments, out, gate_failed, error);
    return true;
}

int main(int argc, char *argv[])
{
    prepare_process();
    struct arguments arguments;
    struct outfile output = {0};
    struct error error;
    bool gate_failed = false;
    const bool ok = arguments_parse(argc - 1, argv + 1, &arguments, &error) &&
                    arguments_read_source(&arguments, &error) &&
                    outfile_open(&output, arguments.value[OPTION_OUTPUT], &error) &&
                    run(&arguments, output.stream, &gate_failed, &error) && outfile_commit(&output, &error);
    if (!ok)
        fprintf(stderr, "actprec: %s\n%s", error.message,
                argc == 1 ? "'actprec --help' lists the commands and options.\n" : "");
    outfile_discard(&output);
    arguments_free(&arguments);
    mpfr_free_cache();
    if (!ok)
        return (int)error.status;
    return gate_failed ? STATUS_GATE_FAILED : STATUS_DONE;
}
