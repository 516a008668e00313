/* Writes a checkpoint's weights again under a plan, a batch of elements at a time, in the shards that it had. */
#ifndef ACTPREC_MODEL_FIX_SHARDS_H
#define ACTPREC_MODEL_FIX_SHARDS_H

#include "model/fix/plan.h"

/* Adds to `result` what was changed. */
bool write_scaled_weights(const struct checkpoint *checkpoint, const struct fix_plan *plan, const struct format *format,
                          const char *folder, struct fix_result *result, struct error *error);

/* For the files of the new folder. NULL on failure. */
FILE *open_in(const char *folder, const char *name, struct error *error);
bool close_written(FILE *file, const char *name, struct error *error);
bool write_json_in(const char *folder, const char *name, const json_t *json, struct error *error);

#endif
