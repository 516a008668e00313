/* The kinds of source. Each function returns NULL on failure; release a source with its `destroy`.
 * `timeout` is for how many seconds a user's code may make no progress. */
#ifndef ACTPREC_KERNELS_SOURCES_H
#define ACTPREC_KERNELS_SOURCES_H

#include "arrays/file.h"
#include "kernels/kernel_process.h"

/* What --up makes of the second input of a kernel that has one. */
struct fixed_up {
    enum { UP_FREE, UP_TIED, UP_CONSTANT } kind;
    double value; /* NaN if it is no plain number */
};

struct kernel_request {
    const char *description;
    enum kernel_kind kind;     /* KERNEL_WRAPPED for a function in a source file */
    const char *file, *name;   /* a library and its symbol, or a source file and its function */
    enum actprec_element type; /* of a library's elements */
    const char *cflags;        /* for a source file; may be NULL */
    struct fixed_up up;
    bool is_gradient; /* if it then takes no g, its results are multiplied by that */
    double incoming, timeout;
};

/* A function in a shared library or a source file. It is loaded and called only in child processes. */
struct source *kernel_source(const struct kernel_request *request, struct error *error);
/* A shell command that reads float32 inputs and writes as many results. It runs once for each row. */
struct source *command_source(const char *command, double timeout, struct error *error);
/* The program that started this one, named as "FD:NAME", where FD is a socket. */
struct source *caller_source(const char *name, const char *order, struct error *error);
/* A tensor file with a result for each bit pattern of the inputs. Unless the choice says otherwise, untyped elements
 * are bit patterns of the results' format. The file is opened by `accepts`; the strings must outlive the source. */
struct source *file_source(const char *path, struct tensor_choice choice);

#endif
