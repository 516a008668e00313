#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64 };

static void (*exhaustion_handler)(void);

void memory_on_exhaustion(void (*handler)(void))
{
    exhaustion_handler = handler;
}

static void *checked(void *memory)
{
    if (memory)
        return memory;
    if (exhaustion_handler)
        exhaustion_handler();
    abort();
}

void *allocate(size_t count, size_t size)
{
    return checked(calloc(size_max(count, 1), size));
}

void *allocate_aligned(size_t count, size_t size)
{
    const size_t bytes = (count * size / CACHE_LINE + 1) * CACHE_LINE;
    return memset(checked(aligned_alloc(CACHE_LINE, bytes)), 0, bytes);
}

void *reallocate(void *items, size_t count, size_t size)
{
    size_t bytes;
    return checked(__builtin_mul_overflow(size_max(count, 1), size, &bytes) ? NULL : realloc(items, bytes));
}

void *grow(void *items, size_t count, size_t size)
{
    /* The capacity is the next power of two, so it needs no field of its own. */
    const int full = (count & (count - 1)) == 0;
    return full ? reallocate(items, 2 * count, size) : items;
}

char *copy_bytes(const char *bytes, size_t length)
{
    return memcpy(allocate(length + 1, 1), bytes, length);
}

char *copy_string(const char *string)
{
    return copy_bytes(string, strlen(string));
}
