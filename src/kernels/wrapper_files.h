/* The files of external/wrapper, which mk/kernels.mk embeds. */
#ifndef ACTPREC_KERNELS_WRAPPER_FILES_H
#define ACTPREC_KERNELS_WRAPPER_FILES_H

struct wrapper_file {
    const char *name, *text;
};

/* The last has no name. */
extern const struct wrapper_file wrapper_files[];

#endif
