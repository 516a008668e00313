/* Allocation that never returns NULL. GMP cannot recover from exhausted memory, so nothing above it tries to. */
#ifndef ACTPREC_BASE_MEMORY_H
#define ACTPREC_BASE_MEMORY_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])
#define NEVER_NULL __attribute__((returns_nonnull))

/* Zeroed memory for `count` items. */
NEVER_NULL void *allocate(size_t count, size_t size);
/* The same, on a cache-line boundary. */
NEVER_NULL void *allocate_aligned(size_t count, size_t size);
NEVER_NULL void *reallocate(void *items, size_t count, size_t size);
/* Makes room for item number `count` of an array that only ever grew through this function. */
NEVER_NULL void *grow(void *items, size_t count, size_t size);
NEVER_NULL char *copy_string(const char *string);
NEVER_NULL char *copy_bytes(const char *bytes, size_t length);

/* Appends a value to the growing array `items`, which holds `count`. */
#define APPEND(items, count, ...) ((items) = grow(items, count, sizeof *(items)), (items)[(count)++] = (__VA_ARGS__))

/* The handler runs when memory is exhausted and should not return; without one the process aborts. */
void memory_on_exhaustion(void (*handler)(void));

static inline size_t size_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t size_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

#endif
