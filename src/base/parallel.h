/* Numbered tasks spread over threads, and the progress of long work. */
#ifndef ACTPREC_BASE_PARALLEL_H
#define ACTPREC_BASE_PARALLEL_H

#include "base/error.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_THREADS = 1024 };

/* Tasks are handed out in increasing order. `thread` is below the thread count and belongs to one task at a time. */
typedef bool task_function(void *context, size_t thread, size_t task, struct error *error);

/* Stops at a failure, and reports that of the lowest task. The caller is thread 0. */
bool parallel_for(size_t threads, size_t tasks, task_function *run, void *context, struct error *error);
size_t available_cores(void);
double seconds_now(void);

struct progress {
    _Atomic uint64_t done, total;
    const char *_Atomic remark; /* why the work is slow, or NULL */
};

/* Both take NULL, for work that nobody watches. */
void progress_expect(struct progress *progress, uint64_t amount);
void progress_advance(struct progress *progress, uint64_t amount);

#endif
