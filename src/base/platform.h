/* The calls that POSIX lacks, each with a fallback for systems that lack them too. Nothing else in the program may
 * depend on Linux or glibc. Compiling with -DACTPREC_POSIX_ONLY takes every fallback, so that they can be tested. */
#ifndef ACTPREC_BASE_PLATFORM_H
#define ACTPREC_BASE_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* The cores that this process may run on. */
size_t platform_core_count(void);
/* Lets the system drop these pages of a read-only file mapping; they are read again when they are next used. */
void platform_release_pages(const void *start, size_t size);

/* These make descriptors that close on exec. On failure they return false, -1 or NULL, and set errno. */
bool platform_pipe(int ends[2]);
bool platform_socket_pair(int ends[2]);
/* An empty file that has no name, in platform_temporary_folder(). */
int platform_temporary_file(void);
/* The same in memory, where the system has such files. */
int platform_memory_file(void);
/* Zeroed memory that child processes share after fork. Release it with munmap. */
void *platform_shared_memory(size_t size);

/* $TMPDIR, or /tmp. */
const char *platform_temporary_folder(void);
/* Asks for a larger buffer, which only makes the pipe faster. */
void platform_enlarge_pipe(int descriptor, int bytes);
/* Closes this descriptor and every higher one. Safe between fork and exec. */
void platform_close_from(int first);
/* Every signal that has a name has a number below this. */
int platform_signal_limit(void);
char **platform_environment(void);

/* dlopen, but where the system allows it, the library's own functions come before ours of the same name. */
void *platform_open_library(const char *path);
/* dlsym also searches what a library depends on. If `symbol` came from such another file, its name; else NULL. */
const char *platform_foreign_owner(void *library, void *symbol);
/* False where the system cannot tell. */
bool platform_is_variable(void *symbol);

#endif
