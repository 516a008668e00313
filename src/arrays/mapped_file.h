/* Users' files while they are mapped: another program may cut one short, or write it anew. */
#ifndef ACTPREC_ARRAYS_MAPPED_FILE_H
#define ACTPREC_ARRAYS_MAPPED_FILE_H

#include "base/error.h"

#include <sys/stat.h>

struct mapped_file;

/* For a file that is mapped whole, at `start`. "-" is standard input. */
struct mapped_file *mapped_file_watch(const char *path, const struct stat *status, const void *start);
/* Takes NULL too. */
void mapped_file_forget(struct mapped_file *file);
/* Fails if it has been written to meanwhile, so that what was read may be a mixture. */
bool mapped_file_check_unchanged(const struct mapped_file *file, struct error *error);

/* If the address lies in a mapped file, a line that says that the file was cut short; else NULL. Safe in a handler of
 * SIGBUS. */
const char *mapped_file_fault_at(const void *address);

#endif
