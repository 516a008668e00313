#include "kernels/child.h"

#include "base/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 50, CANNOT_START = 127 };

/* Our handlers would remove the output file. Outside the terminal's group, using the terminal would stop the child. */
static void reset_signals(void)
{
    for (int number = 1; number < platform_signal_limit(); number++)
        signal(number, number == SIGTTIN || number == SIGTTOU ? SIG_IGN : SIG_DFL);
}

static bool fail_to_start(struct error *error)
{
    return fail_environment(error, "cannot start a process: %s", strerror(errno));
}

void close_if_open(int descriptor)
{
    if (descriptor >= 0)
        close(descriptor);
}

/* The pipe closes when actprec ends, even by SIGKILL. */
static void await_closing(int parent_pipe)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    dup2(parent_pipe, STDIN_FILENO);
    platform_close_from(STDIN_FILENO + 1);
    poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, -1);
}

bool supervisor_start(struct supervisor *supervisor, void (*clean_up)(const void *context), const void *context,
                      struct error *error)
{
    int parent_pipe[2];
    if (!platform_pipe(parent_pipe))
        return fail_to_start(error);
    signal(SIGCHLD, SIG_DFL); /* if we inherited SIG_IGN, exit statuses would be lost */
    const pid_t pid = fork();
    if (pid == 0) {
        setpgid(0, 0);
        await_closing(parent_pipe[0]);
        clean_up(context);
        _exit(0);
    }
    const bool ok = pid > 0 || fail_to_start(error);
    close(parent_pipe[0]);
    if (!ok) {
        close(parent_pipe[1]);
        return false;
    }
    setpgid(pid, pid);
    *supervisor = (struct supervisor){pid, parent_pipe[1]};
    return true;
}

void supervisor_finish(struct supervisor *supervisor)
{
    const struct supervisor finished = *supervisor;
    if (!finished.pid)
        return;
    *supervisor = (struct supervisor){0};
    close(finished.parent_pipe);
    while (waitpid(finished.pid, NULL, 0) < 0 && errno == EINTR)
        continue;
}

static void kill_own_group(const void *context)
{
    (void)context;
    kill(-getpid(), SIGKILL);
}

bool process_group_start(struct process_group *group, struct error *error)
{
    return supervisor_start(&group->supervisor, kill_own_group, NULL, error);
}

/* The supervisor is not left to do it, since a child could have stopped the whole group. */
void process_group_end(struct process_group *group)
{
    if (group->supervisor.pid)
        kill(-group->supervisor.pid, SIGKILL);
    supervisor_finish(&group->supervisor);
}

static bool connect_descriptors(struct child_descriptors descriptors)
{
    const int targets[] = {STDIN_FILENO, STDOUT_FILENO, CHILD_CHANNEL};
    int sources[] = {descriptors.input < 0 ? open("/dev/null", O_RDONLY) : descriptors.input, descriptors.output,
                     descriptors.channel};
    const int count = descriptors.channel < 0 ? 2 : 3;
    /* A source may hold another's target, so all move out of the way first. */
    for (int i = 0; i < count; i++)
        sources[i] = fcntl(sources[i], F_DUPFD, CHILD_CHANNEL + 1);
    for (int i = 0; i < count; i++)
        if (sources[i] < 0 || dup2(sources[i], targets[i]) < 0)
            return false;
    platform_close_from(CHILD_CHANNEL + (descriptors.channel >= 0));
    return true;
}

bool child_start(const struct process_group *group, struct child_descriptors descriptors, child_main *run,
                 void *context, struct child *child, struct error *error)
{
    fflush(NULL); /* or a child that calls exit would write our buffers too */
    const pid_t pid = fork();
    if (pid < 0)
        return fail_to_start(error);
    /* Both sides do this, since either may run first. The child holds the pipe until it has joined. */
    setpgid(pid, group->supervisor.pid);
    if (pid == 0) {
        reset_signals();
        _exit(connect_descriptors(descriptors) ? run(context) : CANNOT_START);
    }
    *child = (struct child){.pid = pid};
    return true;
}

bool child_wait(struct child *child, double seconds)
{
    for (double pause = 1e-4; child->pid;) {
        if (waitpid(child->pid, &child->status, WNOHANG) != 0)
            child->pid = 0;
        else if (seconds <= 0)
            return false;
        else
            usleep((useconds_t)(pause * 1e6));
        seconds -= pause;
        pause = fmin(2 * pause, 1e-3 * (double)POLL_MILLISECONDS);
    }
    return true;
}

void child_kill(struct child *child)
{
    if (child->pid)
        kill(child->pid, SIGKILL);
    child_wait(child, INFINITY);
}

struct exit_description child_exit_description(const struct child *child)
{
    struct exit_description description;
    if (WIFSIGNALED(child->status))
        snprintf(description.text, sizeof description.text, "was killed by signal %d (%s)", WTERMSIG(child->status),
                 strsignal(WTERMSIG(child->status)));
    else
        snprintf(description.text, sizeof description.text, "exited with status %d", WEXITSTATUS(child->status));
    return description;
}

/* Idle time is counted in polls, not read off a clock, so that time spent suspended (Ctrl-Z) is left out. */
enum readiness watchdog_poll(struct watchdog *watchdog, int descriptor, short events, size_t progress)
{
    const bool ready = poll(&(struct pollfd){.fd = descriptor, .events = events}, 1, POLL_MILLISECONDS) > 0;
    const bool active = ready || progress != watchdog->progress;
    watchdog->idle = active ? 0 : watchdog->idle + 1e-3 * (double)POLL_MILLISECONDS;
    watchdog->progress = progress;
    if (ready)
        return READY;
    return watchdog->idle >= watchdog->limit ? TIMED_OUT : NOT_YET;
}
