/* Bytes of any size at a bounded cost in memory: a mapped file, or what was added piece by piece. Added bytes move to a
 * nameless temporary file once there are many. A zeroed struct is an empty store. */
#ifndef ACTPREC_ARRAYS_STORE_H
#define ACTPREC_ARRAYS_STORE_H

#include "base/text.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files and streams are read as they lie in memory");

struct bytes {
    const unsigned char *start;
    size_t size;
};

struct store {
    struct bytes bytes; /* `start` is set once the store is sealed */
    struct text pending;
    FILE *spill;
    bool mapped;
    struct mapped_file *file; /* if a user's file is mapped */
};

/* Gives a sealed store. "-" is standard input. */
bool store_open(struct store *store, const char *path, struct error *error);
bool store_add(struct store *store, const void *bytes, size_t size, struct error *error);
/* Ends the adding, and makes the bytes readable. */
bool store_seal(struct store *store, struct error *error);
/* Drops a mapped store's pages from resident memory. They come back if they are read again. */
void store_release_pages(const struct store *store);
void store_free(struct store *store);

bool bytes_start_with(struct bytes bytes, const char *prefix);

static inline struct bytes bytes_after(struct bytes bytes, size_t offset)
{
    return (struct bytes){bytes.start + offset, bytes.size - offset};
}

static inline uint64_t little_endian(const unsigned char *bytes, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    return value;
}

#endif
