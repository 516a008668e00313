#include "bench/timing.h"

#include "base/parallel.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const double brief_seconds = 8;

/* A real kernel has a process of its own, which would otherwise take a second core. */
static void keep_to_this_core(void)
{
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET((size_t)sched_getcpu(), &cores);
    sched_setaffinity(0, sizeof cores, &cores);
}

static struct cost time_once(const char *command, bool on_one_core)
{
    const double start = seconds_now();
    const pid_t child = fork();
    if (child == 0 && on_one_core)
        keep_to_this_core();
    if (child == 0)
        _exit(execl("/bin/sh", "sh", "-c", command, (char *)NULL));
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) != child || status != 0) {
        fprintf(stderr, "failed: %s\n", command);
        exit(2);
    }
    return (struct cost){(double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                             1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec),
                         seconds_now() - start, (double)usage.ru_maxrss * 1024 / 1e6};
}

struct cost time_command(const char *command, bool on_one_core, int tries)
{
    struct cost best = time_once(command, on_one_core);
    for (int i = 1; i < tries && best.wall < brief_seconds; i++) {
        const struct cost again = time_once(command, on_one_core);
        best = (struct cost){fmin(best.processor, again.processor), fmin(best.wall, again.wall),
                             fmax(best.megabytes, again.megabytes)};
    }
    return best;
}
