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

/* Adds each as "A=1 B=2", the simpler ones first, and stops once there are more than MOST_SETTINGS. It leaves out the
 * known macros, those of compilers and platforms, and guards. */
void settings_add(struct words *settings, const char *code, const struct known_macros *known);
bool is_version(const char *name, size_t length);

#endif
