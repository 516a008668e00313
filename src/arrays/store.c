#include "arrays/store.h"

#include "arrays/mapped_file.h"
#include "base/claims.h"
#include "base/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_PENDING = 4 << 20, READ_SIZE = 1 << 16 };

static bool fail_spill(struct error *error)
{
    return fail_environment(error, "cannot write a temporary file in %s: %s; set TMPDIR to a folder with room",
                            platform_temporary_folder(), strerror(errno));
}

static bool spill_pending(struct store *store, struct error *error)
{
    if (!store->spill) {
        const int descriptor = platform_temporary_file();
        store->spill = descriptor < 0 ? NULL : fdopen(descriptor, "w+");
    }
    const size_t size = store->pending.length;
    store->pending.length = 0;
    return (store->spill && fwrite(store->pending.bytes, 1, size, store->spill) == size && fflush(store->spill) == 0) ||
           fail_spill(error);
}

bool store_add(struct store *store, const void *bytes, size_t size, struct error *error)
{
    text_add_bytes(&store->pending, bytes, size);
    store->bytes.size += size;
    return store->pending.length < MOST_PENDING || spill_pending(store, error);
}

static bool map(struct store *store, int descriptor, size_t size)
{
    const void *const start = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    store->mapped = start != MAP_FAILED;
    if (store->mapped)
        store->bytes = (struct bytes){start, size};
    return store->mapped;
}

bool store_seal(struct store *store, struct error *error)
{
    if (!store->spill) {
        store->bytes.start = (const unsigned char *)text_string(&store->pending);
        return true;
    }
    const bool ok =
        spill_pending(store, error) && (map(store, fileno(store->spill), store->bytes.size) ||
                                        fail_environment(error, "cannot map a temporary file: %s", strerror(errno)));
    text_free(&store->pending);
    fclose(store->spill);
    store->spill = NULL;
    return ok;
}

static bool read_stream(struct store *store, int descriptor, struct error *error)
{
    char buffer[READ_SIZE];
    for (ssize_t got; (got = read(descriptor, buffer, sizeof buffer)) != 0;) {
        if (got < 0 && errno != EINTR)
            return fail_input(error, "cannot be read: %s", strerror(errno));
        if (got > 0 && !store_add(store, buffer, (size_t)got, error))
            return false;
    }
    return store_seal(store, error);
}

static bool map_or_read(struct store *store, const char *path, int descriptor, struct error *error)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return fail_input(error, "cannot be read: %s", strerror(errno));
    if (S_ISDIR(status.st_mode))
        return fail_input(error, "is a folder; name the files in it, or its .safetensors.index.json");
    if (S_ISCHR(status.st_mode) && descriptor != STDIN_FILENO && !isatty(descriptor))
        return fail_input(error, "is a device; name a file or a pipe");
    if (S_ISREG(status.st_mode) && status.st_size > 0 && lseek(descriptor, 0, SEEK_CUR) == 0 &&
        map(store, descriptor, (size_t)status.st_size)) {
        store->file = mapped_file_watch(path, &status, store->bytes.start);
        return true;
    }
    return read_stream(store, descriptor, error);
}

bool store_open(struct store *store, const char *path, struct error *error)
{
    *store = (struct store){0};
    if (!check_unclaimed(path, error))
        return false;
    if (strcmp(path, "-") == 0)
        return map_or_read(store, path, STDIN_FILENO, error);
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail_input(error, "cannot be opened: %s", strerror(errno));
    const bool ok = map_or_read(store, path, descriptor, error);
    close(descriptor);
    return ok;
}

void store_release_pages(const struct store *store)
{
    if (store->mapped)
        platform_release_pages(store->bytes.start, store->bytes.size);
}

void store_free(struct store *store)
{
    mapped_file_forget(store->file);
    if (store->mapped)
        munmap((void *)store->bytes.start, store->bytes.size);
    if (store->spill)
        fclose(store->spill);
    text_free(&store->pending);
    *store = (struct store){0};
}

bool bytes_start_with(struct bytes bytes, const char *prefix)
{
    return bytes.size >= strlen(prefix) && memcmp(bytes.start, prefix, strlen(prefix)) == 0;
}
