#include "base/parallel.h"

#include "base/memory.h"
#include "base/platform.h"

#include <mpfr.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

/* As much as the first thread has. musl's default is 128 KiB, and macOS's 512 KiB. */
static const size_t stack_bytes = (size_t)8 << 20;

struct crew {
    task_function *run;
    void *context;
    size_t tasks;
    atomic_size_t next;
    pthread_mutex_t lock;
    size_t failed_task;
    struct error *error;
};

struct member {
    struct crew *crew;
    size_t thread;
    pthread_t handle;
};

static void work(struct crew *crew, size_t thread)
{
    for (size_t task; (task = atomic_fetch_add(&crew->next, 1)) < crew->tasks;) {
        struct error error;
        if (crew->run(crew->context, thread, task, &error))
            continue;
        atomic_store(&crew->next, crew->tasks);
        pthread_mutex_lock(&crew->lock);
        if (task < crew->failed_task) {
            crew->failed_task = task;
            *crew->error = error;
        }
        pthread_mutex_unlock(&crew->lock);
    }
}

static void *start_member(void *argument)
{
    const struct member *const member = argument;
    work(member->crew, member->thread);
    /* MPFR caches constants for each thread, and would leak them. */
    mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
    return NULL;
}

bool parallel_for(size_t threads, size_t tasks, task_function *run, void *context, struct error *error)
{
    struct crew crew = {.run = run,
                        .context = context,
                        .tasks = tasks,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .failed_task = tasks,
                        .error = error};
    struct member *const members = allocate(threads, sizeof *members);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    size_t started = 1;
    /* Results do not depend on the thread count, so a thread that cannot start is simply done without. */
    for (; started < size_min(threads, tasks); started++) {
        members[started] = (struct member){.crew = &crew, .thread = started};
        if (pthread_create(&members[started].handle, &attributes, start_member, &members[started]) != 0)
            break;
    }
    pthread_attr_destroy(&attributes);
    work(&crew, 0);
    for (size_t i = 1; i < started; i++)
        pthread_join(members[i].handle, NULL);
    free(members);
    return crew.failed_task == tasks;
}

size_t available_cores(void)
{
    return size_min(platform_core_count(), MAX_THREADS);
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void progress_expect(struct progress *progress, uint64_t amount)
{
    if (progress)
        atomic_fetch_add(&progress->total, amount);
}

void progress_advance(struct progress *progress, uint64_t amount)
{
    if (progress)
        atomic_fetch_add(&progress->done, amount);
}
