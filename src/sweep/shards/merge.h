/* Joins the parts of a sweep into the very bytes that one run would give. */
#ifndef ACTPREC_SWEEP_SHARDS_MERGE_H
#define ACTPREC_SWEEP_SHARDS_MERGE_H

#include "base/json.h"
#include "sweep/sweep.h"

struct shard_part {
    const char *path;
    json_t *document, *settings, *rows;
    json_int_t index, count;
    bool has_checksum;
};

struct merger {
    struct shard_part *parts; /* the sweep borrows its settings from the first */
    size_t part_count;
    struct source source, gradient_source;
    struct sweep sweep;
};

/* Reads all the parts of a sweep, and prepares it. The paths are borrowed. Close the merger on failure too. */
bool merger_open(const struct words *paths, struct merger *merger, struct error *error);
/* Concludes the rows. They may ask for bands before this, but not for cuts. */
bool merger_join(struct merger *merger, struct error *error);
void merger_close(struct merger *merger);

#endif
