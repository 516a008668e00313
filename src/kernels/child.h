/* Child processes that run a user's code. They and all that they start share a process group, which a supervisor
 * process kills as soon as actprec has ended, however it ended. */
#ifndef ACTPREC_KERNELS_CHILD_H
#define ACTPREC_KERNELS_CHILD_H

#include "base/error.h"

#include <sys/types.h>

/* A process that waits, and then cleans up: when it is told to finish, or when actprec has ended. */
struct supervisor {
    pid_t pid;       /* 0 if not started; it leads a process group of its own */
    int parent_pipe; /* it waits for this to close */
};

bool supervisor_start(struct supervisor *supervisor, void (*clean_up)(const void *context), const void *context,
                      struct error *error);
/* Waits until it has cleaned up. Safe in a signal handler, and harmless on a zeroed or finished one. */
void supervisor_finish(struct supervisor *supervisor);

struct process_group {
    struct supervisor supervisor;
};

bool process_group_start(struct process_group *group, struct error *error);
/* Kills every process in it. Harmless on a zeroed or ended one. */
void process_group_end(struct process_group *group);

struct child {
    pid_t pid; /* 0 once it has ended */
    int status;
};

/* The only descriptors that a child inherits, beside standard error. */
struct child_descriptors {
    int input;   /* its standard input, or -1 for none */
    int output;  /* its standard output */
    int channel; /* its CHILD_CHANNEL, or -1 for none */
};

enum { CHILD_CHANNEL = 3 };

/* Takes -1 too. */
void close_if_open(int descriptor);

/* Returns the child's exit status. */
typedef int child_main(void *context);

bool child_start(const struct process_group *group, struct child_descriptors descriptors, child_main *run,
                 void *context, struct child *child, struct error *error);
/* Whether it has ended, after waiting for at most that long. */
bool child_wait(struct child *child, double seconds);
void child_kill(struct child *child);

struct exit_description {
    char text[96];
};

/* How it ended: "exited with status 1", or "was killed by signal 6 (Aborted)". */
struct exit_description child_exit_description(const struct child *child);

/* A time limit, in seconds, that starts again whenever a child makes progress. */
struct watchdog {
    double limit, idle;
    size_t progress; /* as it was last seen */
};

enum readiness { READY, NOT_YET, TIMED_OUT };

/* Waits briefly for the poll(2) events. `progress` is any number that changes while the child is working. */
enum readiness watchdog_poll(struct watchdog *watchdog, int descriptor, short events, size_t progress);

#endif
