#include "base/outfile.h"

#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static _Atomic(char *) unfinished[16];

static void replace_unfinished(char *old, char *new)
{
    for (size_t i = 0; i < COUNT_OF(unfinished); i++) {
        char *expected = old;
        if (atomic_compare_exchange_strong(&unfinished[i], &expected, new))
            return;
    }
}

void outfile_abandon_all(void)
{
    for (size_t i = 0; i < COUNT_OF(unfinished); i++) {
        const char *const path = atomic_load(&unfinished[i]);
        if (path)
            unlink(path);
    }
}

static bool fail_to_write(struct outfile *file, struct error *error)
{
    error_set(error, STATUS_ENVIRONMENT, "cannot write %s: %s", file->path ? file->path : "standard output",
              strerror(errno ? errno : EIO));
    outfile_discard(file);
    return false;
}

static FILE *open_neighbour(struct outfile *file, const struct stat *existing)
{
    static atomic_uint serial;
    /* Through a symbolic link, it is the target that is replaced. */
    char *const target = realpath(file->path, NULL);
    if (target) {
        free(file->path);
        file->path = target;
    }
    if (existing && access(file->path, W_OK) != 0)
        return NULL;
    const char *const slash = strrchr(file->path, '/');
    const int folder = slash ? (int)(slash + 1 - file->path) : 0;
    file->temporary = string_printf("%.*s.actprec-%ld-%u", folder, file->path, (long)getpid(), serial++);
    replace_unfinished(NULL, file->temporary);
    FILE *const stream = fopen(file->temporary, "wxe");
    if (stream && existing)
        fchmod(fileno(stream), existing->st_mode & 0777);
    return stream;
}

bool outfile_open(struct outfile *file, const char *path, struct error *error)
{
    *file = (struct outfile){.stream = stdout};
    if (!path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return true;
    if (!*path)
        return fail_input(error, "the name of the output file is empty");
    file->path = copy_string(path);
    struct stat existing;
    const bool exists = stat(path, &existing) == 0;
    const bool descriptor = strncmp(path, "/dev/fd/", 8) == 0 || strcmp(path, "/dev/stderr") == 0;
    if (descriptor || (exists && !S_ISREG(existing.st_mode)))
        file->stream = fopen(path, "ae");
    else
        file->stream = open_neighbour(file, exists ? &existing : NULL);
    return file->stream || fail_to_write(file, error);
}

bool outfile_commit(struct outfile *file, struct error *error)
{
    if (fflush(file->stream) != 0 || ferror(file->stream))
        return fail_to_write(file, error);
    if (file->temporary && (fsync(fileno(file->stream)) != 0 || rename(file->temporary, file->path) != 0))
        return fail_to_write(file, error);
    outfile_discard(file);
    return true;
}

void outfile_discard(struct outfile *file)
{
    if (file->stream && file->stream != stdout)
        fclose(file->stream);
    if (file->temporary) {
        unlink(file->temporary);
        replace_unfinished(file->temporary, NULL);
    }
    free(file->temporary);
    free(file->path);
    *file = (struct outfile){0};
}
