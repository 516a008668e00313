/* A CSV line for each input of a row. */
#ifndef ACTPREC_SWEEP_INPUT_TABLE_H
#define ACTPREC_SWEEP_INPUT_TABLE_H

#include "sweep/engine/each_input.h"

#include <stdio.h>

/* Start it as {out}. */
struct input_table {
    FILE *out;
    bool has_heading; /* it is held back until there is a result, so that an error leaves no output */
};

input_visitor input_table_add;

#endif
