/* Child processes that run a user's code. They and all that they start form a brood: one process group, which a
 * keeper process kills as soon as this one is gone, however that came about. */
#ifndef ACTPREC_ENGINE_CHILD_H
#define ACTPREC_ENGINE_CHILD_H

#include "base/error.h"

#include <sys/types.h>

struct brood {
    pid_t keeper; /* 0 if not started */
    int lifeline;
};

bool brood_start(struct brood *brood, struct error *error);
/* Kills every process in it. Harmless on a zeroed or ended one. */
void brood_end(struct brood *brood);

struct child {
    pid_t pid; /* 0 once it has ended */
    int status;
};

/* The only descriptors that a child inherits, beside standard error. */
struct plumbing {
    int input;   /* its standard input, or -1 for none */
    int output;  /* its standard output */
    int channel; /* its CHILD_CHANNEL, or -1 for none */
};

enum { CHILD_CHANNEL = 3 };

/* Returns the child's exit status. */
typedef int child_main(void *context);

bool child_start(const struct brood *brood, struct plumbing plumbing, child_main *run, void *context,
                 struct child *child, struct error *error);
/* Whether it has ended, after waiting for at most that long. */
bool child_wait(struct child *child, double seconds);
void child_kill(struct child *child);

struct fate {
    char text[96];
};

/* How it ended: "exited with status 1", or "was killed by signal 6 (Aborted)". */
struct fate child_fate(const struct child *child);

/* A time limit that starts again at each sign of life. */
struct patience {
    double limit; /* seconds */
    double silent;
    size_t signs;
};

enum readiness { READY, NOT_YET, TIMED_OUT };

/* Waits a moment for the poll(2) events. `signs` is any number that changes while the child makes headway. */
enum readiness await_briefly(int descriptor, short events, size_t signs, struct patience *patience);

#endif
