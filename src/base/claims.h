/* The files that this process is going to replace. Whatever opens a user's file asks first, so that no command
 * overwrites its own input, however it came to read it. */
#ifndef ACTPREC_BASE_CLAIMS_H
#define ACTPREC_BASE_CLAIMS_H

#include "base/error.h"

/* `role` is the option that names the file. The texts must last as long as files are read. A NULL path, or a file
 * that does not exist yet, is ignored. */
void claim_output(const char *role, const char *path);

/* Fails if the file is claimed. "-" is standard input. */
bool check_unclaimed(const char *path, struct error *error);

/* Whether two names lead to one regular file, or would once it is made. Either may be NULL. */
bool paths_are_one_file(const char *a, const char *b);

#endif
