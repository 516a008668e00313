/* One shard of a sweep as JSON: a part, which holds the tally of each of its segments. */
#ifndef ACTPREC_SWEEP_SHARDS_PART_H
#define ACTPREC_SWEEP_SHARDS_PART_H

#include "base/json.h"
#include "sweep/sweep.h"

/* Runs a sweep that is a shard, and returns its document; NULL on failure. */
json_t *shard_run(const struct sweep *sweep, struct error *error);

/* What "every" stands for may grow between releases, so a part says which rows it holds. */
json_t *part_row_name(const struct row_spec *spec);
/* Of the document's member "shard". */
json_t *part_checksum(json_t *shard);

#endif
