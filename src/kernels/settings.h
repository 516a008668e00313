/* The settings of macros that would lead a file's #if and its kin into their other branches. */
#ifndef ACTPREC_KERNELS_SETTINGS_H
#define ACTPREC_KERNELS_SETTINGS_H

#include "base/text.h"

enum { MOST_SETTINGS = 200 };

/* Adds each as "A=1 B=2", the simpler ones first, and stops once there are more than MOST_SETTINGS. It leaves out what
 * `flags` set with -D or -U, the macros of compilers and platforms, and guards. */
void settings_add(struct words *settings, const char *code, const struct words *flags);

#endif
