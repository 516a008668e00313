#include "engine/child.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOMENT_MILLISECONDS = 50, CANNOT_START = 127 };

static void close_from(int first)
{
    if (close_range((unsigned)first, ~0U, 0) == 0)
        return;
    for (long descriptor = first, end = sysconf(_SC_OPEN_MAX); descriptor < end; descriptor++)
        close((int)descriptor);
}

/* Our handlers would remove the output file. Outside the terminal's group, using the terminal would stop the child. */
static void reset_signals(void)
{
    for (int number = 1; number < SIGRTMIN; number++)
        signal(number, number == SIGTTIN || number == SIGTTOU ? SIG_IGN : SIG_DFL);
}

static bool fail_to_start(struct error *error)
{
    return fail_environment(error, "cannot start a process: %s", strerror(errno));
}

static _Noreturn void keep(int lifeline)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    dup2(lifeline, STDIN_FILENO);
    close_from(STDIN_FILENO + 1);
    poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, -1);
    kill(-getpid(), SIGKILL);
    _exit(0);
}

bool brood_start(struct brood *brood, struct error *error)
{
    int lifeline[2];
    if (pipe2(lifeline, O_CLOEXEC) != 0)
        return fail_to_start(error);
    signal(SIGCHLD, SIG_DFL); /* if we inherited SIG_IGN, exit statuses would be lost */
    const pid_t keeper = fork();
    if (keeper == 0)
        keep(lifeline[0]);
    const bool ok = keeper > 0 || fail_to_start(error);
    close(lifeline[0]);
    if (!ok) {
        close(lifeline[1]);
        return false;
    }
    setpgid(keeper, keeper);
    *brood = (struct brood){keeper, lifeline[1]};
    return true;
}

void brood_end(struct brood *brood)
{
    if (!brood->keeper)
        return;
    kill(-brood->keeper, SIGKILL);
    child_kill(&(struct child){.pid = brood->keeper});
    close(brood->lifeline);
    *brood = (struct brood){0};
}

static bool connect_plumbing(struct plumbing plumbing)
{
    const int targets[] = {STDIN_FILENO, STDOUT_FILENO, CHILD_CHANNEL};
    int sources[] = {plumbing.input < 0 ? open("/dev/null", O_RDONLY) : plumbing.input, plumbing.output,
                     plumbing.channel};
    const int count = plumbing.channel < 0 ? 2 : 3;
    /* A source may hold another's target, so all move out of the way first. */
    for (int i = 0; i < count; i++)
        sources[i] = fcntl(sources[i], F_DUPFD, CHILD_CHANNEL + 1);
    for (int i = 0; i < count; i++)
        if (sources[i] < 0 || dup2(sources[i], targets[i]) < 0)
            return false;
    close_from(CHILD_CHANNEL + (plumbing.channel >= 0));
    return true;
}

bool child_start(const struct brood *brood, struct plumbing plumbing, child_main *run, void *context,
                 struct child *child, struct error *error)
{
    fflush(NULL); /* or a child that calls exit would write our buffers too */
    const pid_t pid = fork();
    if (pid < 0)
        return fail_to_start(error);
    /* Both sides do this, since either may run first. The child holds the lifeline until it has joined. */
    setpgid(pid, brood->keeper);
    if (pid == 0) {
        reset_signals();
        _exit(connect_plumbing(plumbing) ? run(context) : CANNOT_START);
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
        pause = fmin(2 * pause, 1e-3 * (double)MOMENT_MILLISECONDS);
    }
    return true;
}

void child_kill(struct child *child)
{
    if (child->pid)
        kill(child->pid, SIGKILL);
    child_wait(child, INFINITY);
}

struct fate child_fate(const struct child *child)
{
    struct fate fate;
    if (WIFSIGNALED(child->status))
        snprintf(fate.text, sizeof fate.text, "was killed by signal %d (%s)", WTERMSIG(child->status),
                 strsignal(WTERMSIG(child->status)));
    else
        snprintf(fate.text, sizeof fate.text, "exited with status %d", WEXITSTATUS(child->status));
    return fate;
}

/* Silence is counted in moments waited, not read off a clock, so that time spent suspended is not held against it. */
enum readiness await_briefly(int descriptor, short events, size_t signs, struct patience *patience)
{
    const bool ready = poll(&(struct pollfd){.fd = descriptor, .events = events}, 1, MOMENT_MILLISECONDS) > 0;
    patience->silent = ready || signs != patience->signs ? 0 : patience->silent + 1e-3 * (double)MOMENT_MILLISECONDS;
    patience->signs = signs;
    return ready ? READY : patience->silent >= patience->limit ? TIMED_OUT : NOT_YET;
}
