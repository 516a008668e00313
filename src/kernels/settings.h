/* The settings of macros that would lead a file's #if and its kin into their other branches. */
#ifndef ACTPREC_KERNELS_SETTINGS_H
#define ACTPREC_KERNELS_SETTINGS_H

#include "base/text.h"

enum { MOST_SETTINGS = 200 };

/* What cannot be a missing header's doing. */
struct known_macros {
    const struct words *flags; /* with their -D and -U */
    const char *definitions;   /* a #define for each macro that exists once all is read */
    bool all_but_versions;
};

struct settings {
    struct words to_try;    /* each as "A=1 B=2", the simpler ones first; it stops growing beyond MOST_SETTINGS */
    struct words defaulted; /* macros that a file defines only if nothing else has */
    struct words computed;  /* macros that a condition computes with, so that no few values are sure to turn it */
};

/* It leaves out the known macros, those of compilers and platforms, and guards. One file may test what a later one
 * gives a default, so add them all twice. */
void settings_add(struct settings *settings, const char *code, const struct known_macros *known);
void settings_free(struct settings *settings);
bool is_version(const char *name, size_t length);

#endif
