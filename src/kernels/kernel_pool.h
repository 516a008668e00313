/* The processes that call a kernel. Each thread hands its batches to one of its own, so that the kernel need not be
 * thread-safe, and can neither crash actprec nor change its floating-point mode. */
#ifndef ACTPREC_KERNELS_KERNEL_POOL_H
#define ACTPREC_KERNELS_KERNEL_POOL_H

#include "kernels/child.h"
#include "kernels/kernel_process.h"

struct kernel_pool;

/* The symbol must outlive the pool. */
struct kernel_pool *kernel_pool_new(const struct kernel_symbol *symbol, double timeout);
/* Takes NULL too. */
void kernel_pool_free(struct kernel_pool *pool);
/* Starts processes for that many threads, and waits until they have loaded the kernel, which `who` names. */
bool kernel_pool_grow(struct kernel_pool *pool, size_t threads, const char *who, struct error *error);
/* Once it has a process. */
struct kernel_signature kernel_pool_signature(const struct kernel_pool *pool);

/* How many threads can each have a process to itself. */
size_t kernel_pool_size(const struct kernel_pool *pool);

/* Lends a thread the memory that its process shares. */
struct shared_memory *kernel_pool_acquire(struct kernel_pool *pool, size_t thread);
void kernel_pool_release(struct kernel_pool *pool, size_t thread);
/* Computes the batch that is in that memory. On failure the process is dead, and `description` says why. */
bool kernel_pool_run(struct kernel_pool *pool, size_t thread, size_t batch, struct exit_description *description);

#endif
