/* JSON trees (Jansson's), with the program's conventions for numbers and layout. */
#ifndef ACTPREC_BASE_JSON_H
#define ACTPREC_BASE_JSON_H

#include "base/error.h"

#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

/* A value that may be infinite or NaN: those become the strings "inf", "-inf" and "nan". */
json_t *json_double(double value);
/* A figure, for which NaN means that it does not exist: null. */
json_t *json_figure(double value);
json_t *json_count(uint64_t count);
/* Any bytes; those that are not UTF-8 become '?'. NULL becomes null. */
json_t *json_text(const char *text);
/* The same, and frees the text. */
json_t *json_taken(char *text);
/* Reads what json_double wrote. */
bool json_read_double(const json_t *json, double *value);

/* Writes the shortest digits that read back exactly. A container of scalars, or of lists of them, takes one line. */
void json_write(FILE *out, const json_t *json);
/* The same for a value that lies `depth` containers deep in a document, with no new line after it. */
void json_write_nested(FILE *out, json_t *json, int depth);

/* Reads a file, with or without a byte order mark. An error names the file and the line. NULL on failure. */
json_t *json_read_file(const char *path, struct error *error);

#endif
