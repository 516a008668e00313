#include "kernels/kernel_pool.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/platform.h"
#include "kernels/socket.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Each takes a descriptor, of which there may be only 1024. Further threads share them. */
enum { MAX_PROCESSES = 256 };

struct kernel_process {
    struct child child;
    int channel;
    struct shared_memory *shared;
    pthread_mutex_t lock;
};

struct kernel_pool {
    const struct kernel_symbol *symbol;
    double timeout;
    struct process_group group;
    struct kernel_process processes[MAX_PROCESSES];
    size_t count;
    atomic_size_t failed_batch; /* the lowest, or SIZE_MAX */
};

struct kernel_pool *kernel_pool_new(const struct kernel_symbol *symbol, double timeout)
{
    struct kernel_pool *const pool = allocate(1, sizeof *pool);
    pool->symbol = symbol;
    pool->timeout = timeout;
    atomic_init(&pool->failed_batch, SIZE_MAX);
    return pool;
}

void kernel_pool_free(struct kernel_pool *pool)
{
    if (!pool)
        return;
    process_group_end(&pool->group);
    for (size_t i = 0; i < pool->count; i++) {
        child_kill(&pool->processes[i].child);
        close(pool->processes[i].channel);
        munmap(pool->processes[i].shared, sizeof(struct shared_memory));
    }
    free(pool);
}

/* Once an earlier batch has failed, this one no longer matters. */
static bool await_process(struct kernel_pool *pool, struct kernel_process *process, size_t batch,
                          struct exit_description *description)
{
    struct watchdog watchdog = {.limit = pool->timeout};
    enum readiness state;
    do
        state = watchdog_poll(&watchdog, process->channel, POLLIN, process->shared->position);
    while (state == NOT_YET && !child_wait(&process->child, 0) && batch <= atomic_load(&pool->failed_batch));
    char token;
    if (state == READY && socket_receive_all(process->channel, &token, 1))
        return true;
    if (state == READY)
        child_wait(&process->child, pool->timeout);
    child_kill(&process->child);
    *description = child_exit_description(&process->child);
    if (state == TIMED_OUT)
        snprintf(description->text, sizeof description->text, "gave no answer for %s s (see --timeout)",
                 digits_rounded(pool->timeout, 6).text);
    return false;
}

static bool add_process(struct kernel_pool *pool, struct error *error)
{
    int ends[2];
    struct shared_memory *const shared = platform_shared_memory(sizeof *shared);
    if (!shared)
        return fail_environment(error, "cannot share memory with the kernel: %s", strerror(errno));
    if (!platform_socket_pair(ends)) {
        error_set(error, STATUS_ENVIRONMENT, "cannot connect to the kernel: %s", strerror(errno));
        munmap(shared, sizeof *shared);
        return false;
    }
    struct kernel_process *const process = &pool->processes[pool->count++];
    *process = (struct kernel_process){.channel = ends[0], .shared = shared, .lock = PTHREAD_MUTEX_INITIALIZER};
    struct kernel_process_setup setup = {pool->symbol, shared};
    const struct child_descriptors descriptors = {.input = -1, .output = STDERR_FILENO, .channel = ends[1]};
    const bool started = child_start(&pool->group, descriptors, kernel_process_main, &setup, &process->child, error);
    close(ends[1]);
    return started;
}

static bool await_loading(struct kernel_pool *pool, struct kernel_process *process, const char *who,
                          struct error *error)
{
    struct exit_description description;
    if (!await_process(pool, process, 0, &description))
        return fail_environment(error, "%.500s %s while the library was loading", who, description.text);
    return process->shared->loaded || fail_input(error, "%.500s: %.1500s", who, process->shared->load_error.message);
}

bool kernel_pool_grow(struct kernel_pool *pool, size_t threads, const char *who, struct error *error)
{
    const size_t first_new = pool->count;
    if (first_new == 0 && !process_group_start(&pool->group, error))
        return false;
    while (pool->count < size_min(threads, MAX_PROCESSES))
        if (!add_process(pool, error))
            return false;
    for (size_t i = first_new; i < pool->count; i++)
        if (!await_loading(pool, &pool->processes[i], who, error))
            return false;
    return true;
}

struct kernel_signature kernel_pool_signature(const struct kernel_pool *pool)
{
    return pool->processes[0].shared->signature;
}

size_t kernel_pool_size(const struct kernel_pool *pool)
{
    return pool->count;
}

static struct kernel_process *process_of(struct kernel_pool *pool, size_t thread)
{
    return &pool->processes[thread % pool->count];
}

struct shared_memory *kernel_pool_acquire(struct kernel_pool *pool, size_t thread)
{
    pthread_mutex_lock(&process_of(pool, thread)->lock);
    return process_of(pool, thread)->shared;
}

void kernel_pool_release(struct kernel_pool *pool, size_t thread)
{
    pthread_mutex_unlock(&process_of(pool, thread)->lock);
}

bool kernel_pool_run(struct kernel_pool *pool, size_t thread, size_t batch, struct exit_description *description)
{
    struct kernel_process *const process = process_of(pool, thread);
    process->shared->position = process->shared->n;
    socket_send_all(process->channel, "", 1); /* if the process is gone, waiting for it tells how */
    const bool ok = await_process(pool, process, batch, description);
    for (size_t lowest = SIZE_MAX; !ok && batch < lowest;)
        if (atomic_compare_exchange_weak(&pool->failed_batch, &lowest, batch))
            break;
    return ok;
}
