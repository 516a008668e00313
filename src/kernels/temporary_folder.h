/* A folder that is removed however actprec ends, even by SIGKILL: a process of its own waits to do that. */
#ifndef ACTPREC_KERNELS_TEMPORARY_FOLDER_H
#define ACTPREC_KERNELS_TEMPORARY_FOLDER_H

#include "base/error.h"

struct temporary_folder;

/* In $TMPDIR. NULL on failure. */
struct temporary_folder *temporary_folder_new(struct error *error);
/* A hidden one, in that folder. */
struct temporary_folder *temporary_folder_in(const char *parent, struct error *error);

/* An absolute path. */
const char *temporary_folder_path(const struct temporary_folder *folder);
/* The name may have folders of its own. */
bool temporary_folder_write(const struct temporary_folder *folder, const char *name, const char *text,
                            struct error *error);
/* Takes NULL too. */
void temporary_folder_remove(struct temporary_folder *folder);
/* Removes them all before actprec ends, rather than just after. Safe in a signal handler. */
void temporary_folders_abandon_all(void);

#endif
