#include "arrays/mapped_file.h"

#include "base/memory.h"
#include "base/text.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REMEDY "while it was being read; wait until it is written, and run again"

struct mapped_file {
    char *path;
    char *cut_short; /* the message, ready for a signal handler */
    struct stat status;
    uintptr_t start;
    _Atomic(struct mapped_file *) next;
};

/* The lock is for those who change the list. The signal handler only reads it. */
static _Atomic(struct mapped_file *) files;
static pthread_mutex_t files_lock = PTHREAD_MUTEX_INITIALIZER;

static bool is_standard_input(const struct mapped_file *file)
{
    return strcmp(file->path, "-") == 0;
}

static const char *name_of(const struct mapped_file *file)
{
    return is_standard_input(file) ? "standard input" : file->path;
}

struct mapped_file *mapped_file_watch(const char *path, const struct stat *status, const void *start)
{
    struct mapped_file *const file = allocate(1, sizeof *file);
    file->path = copy_string(path);
    file->cut_short = string_printf("actprec: %s: was truncated (cut short) " REMEDY "\n", name_of(file));
    file->status = *status;
    file->start = (uintptr_t)start;
    pthread_mutex_lock(&files_lock);
    atomic_store(&file->next, atomic_load(&files));
    atomic_store(&files, file);
    pthread_mutex_unlock(&files_lock);
    return file;
}

void mapped_file_forget(struct mapped_file *file)
{
    if (!file)
        return;
    pthread_mutex_lock(&files_lock);
    _Atomic(struct mapped_file *) *link = &files;
    while (atomic_load(link) != file)
        link = &atomic_load(link)->next;
    atomic_store(link, atomic_load(&file->next));
    pthread_mutex_unlock(&files_lock);
    free(file->path);
    free(file->cut_short);
    free(file);
}

static bool same_modification_time(const struct stat *a, const struct stat *b)
{
#ifdef __APPLE__
    return a->st_mtime == b->st_mtime && a->st_mtimespec.tv_nsec == b->st_mtimespec.tv_nsec;
#else
    return a->st_mtime == b->st_mtime && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
#endif
}

/* If the name is gone, or now belongs to another file, ours is still as it was. */
bool mapped_file_check_unchanged(const struct mapped_file *file, struct error *error)
{
    const struct stat *const then = &file->status;
    struct stat now;
    if ((is_standard_input(file) ? fstat(STDIN_FILENO, &now) : stat(file->path, &now)) != 0 ||
        now.st_dev != then->st_dev || now.st_ino != then->st_ino)
        return true;
    return (now.st_size == then->st_size && same_modification_time(&now, then)) ||
           fail_input(error, "%.500s: was %s " REMEDY, name_of(file),
                      now.st_size < then->st_size ? "truncated (cut short)" : "changed");
}

const char *mapped_file_fault_at(const void *address)
{
    for (const struct mapped_file *file = atomic_load(&files); file; file = atomic_load(&file->next))
        if ((uintptr_t)address - file->start < (uintptr_t)file->status.st_size)
            return file->cut_short;
    return NULL;
}
