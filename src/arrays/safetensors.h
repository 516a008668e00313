/* The header of a safetensors file, for those who write one. */
#ifndef ACTPREC_ARRAYS_SAFETENSORS_H
#define ACTPREC_ARRAYS_SAFETENSORS_H

#include "arrays/store.h"
#include "base/json.h"

/* Gives the header's tensors, whose numbers are all reals, and leaves `bytes` as the data. NULL on failure. `metadata`,
 * unless it is NULL, gets the file's own, if it has any. */
json_t *safetensors_read_header(struct bytes *bytes, json_t **metadata, struct error *error);

/* Those of an entry of that header. */
struct bytes safetensors_bytes(const json_t *entry, struct bytes data);

/* Its length and its text, padded so that the data is aligned. */
void safetensors_write_header(FILE *out, const json_t *header);

#endif
