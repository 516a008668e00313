#include "kernels/temporary_folder.h"

#include "base/memory.h"
#include "base/platform.h"
#include "base/text.h"
#include "kernels/child.h"

#include <errno.h>
#include <ftw.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_ATTEMPTS = 100, OPEN_LEVELS = 8 };

struct temporary_folder {
    char *path;
    struct supervisor remover;
    _Atomic(struct temporary_folder *) next;
};

/* The lock is for those who change the list. A signal handler only reads it. */
static _Atomic(struct temporary_folder *) folders;
static pthread_mutex_t folders_lock = PTHREAD_MUTEX_INITIALIZER;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    remove(path);
    return 0;
}

/* A compiler that is still running may add a file meanwhile. */
static void remove_tree(const void *path)
{
    for (int attempt = 0; attempt < MOST_ATTEMPTS && access(path, F_OK) == 0; attempt++)
        nftw(path, remove_entry, OPEN_LEVELS, FTW_DEPTH | FTW_PHYS);
}

static bool fail_to_write(struct error *error)
{
    return fail_environment(error, "cannot write temporary files in %s: %s; set TMPDIR to a folder with room",
                            platform_temporary_folder(), strerror(errno));
}

/* NULL on failure. */
static char *make_folder(const char *given, const char *name)
{
    char *const parent = realpath(given, NULL);
    char *path = parent ? string_printf("%s/%s-XXXXXX", parent, name) : NULL;
    if (path && !mkdtemp(path)) {
        free(path);
        path = NULL;
    }
    free(parent);
    return path;
}

/* Takes the path. */
static struct temporary_folder *supervise(char *path, struct error *error)
{
    struct supervisor remover;
    if (!supervisor_start(&remover, remove_tree, path, error)) {
        rmdir(path);
        free(path);
        return NULL;
    }
    struct temporary_folder *const folder = allocate(1, sizeof *folder);
    folder->path = path;
    folder->remover = remover;
    pthread_mutex_lock(&folders_lock);
    atomic_store(&folder->next, atomic_load(&folders));
    atomic_store(&folders, folder);
    pthread_mutex_unlock(&folders_lock);
    return folder;
}

struct temporary_folder *temporary_folder_new(struct error *error)
{
    char *const path = make_folder(platform_temporary_folder(), "actprec");
    if (!path)
        fail_to_write(error);
    return path ? supervise(path, error) : NULL;
}

struct temporary_folder *temporary_folder_in(const char *parent, struct error *error)
{
    char *const path = make_folder(parent, ".actprec");
    if (!path)
        error_set(error, STATUS_ENVIRONMENT, "cannot write in %.500s: %s", parent, strerror(errno));
    return path ? supervise(path, error) : NULL;
}

const char *temporary_folder_path(const struct temporary_folder *folder)
{
    return folder->path;
}

bool temporary_folder_write(const struct temporary_folder *folder, const char *name, const char *text,
                            struct error *error)
{
    char *const path = string_printf("%s/%s", folder->path, name);
    for (char *slash = path + strlen(folder->path); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, S_IRWXU); /* if it fails, so does the file */
        *slash = '/';
    }
    FILE *const file = fopen(path, "w");
    free(path);
    if (!file)
        return fail_to_write(error);
    const bool written = fputs(text, file) >= 0;
    return (fclose(file) == 0 && written) || fail_to_write(error);
}

void temporary_folder_remove(struct temporary_folder *folder)
{
    if (!folder)
        return;
    supervisor_finish(&folder->remover);
    pthread_mutex_lock(&folders_lock);
    _Atomic(struct temporary_folder *) *link = &folders;
    while (atomic_load(link) != folder)
        link = &atomic_load(link)->next;
    atomic_store(link, atomic_load(&folder->next));
    pthread_mutex_unlock(&folders_lock);
    free(folder->path);
    free(folder);
}

void temporary_folders_abandon_all(void)
{
    for (struct temporary_folder *folder = atomic_load(&folders); folder; folder = atomic_load(&folder->next))
        supervisor_finish(&folder->remover);
}
