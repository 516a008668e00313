/* The value of every bit pattern of a format, as a float32 .npy file. */
#ifndef ACTPREC_SWEEP_INPUTS_FILE_H
#define ACTPREC_SWEEP_INPUTS_FILE_H

#include "base/parallel.h"
#include "numerics/format/format.h"

#include <stdio.h>

void inputs_file_write(FILE *out, const struct format *format, struct progress *progress);

#endif
