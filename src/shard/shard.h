/* Parts of a sweep as JSON, and their joining. A part holds the tally of each of its segments, so the joined rows
 * are the very bytes that one run would give. */
#ifndef ACTPREC_SHARD_SHARD_H
#define ACTPREC_SHARD_SHARD_H

#include "analysis/sweep/sweep.h"
#include "base/json.h"
#include "base/text.h"

/* Runs a sweep that is a shard, and returns its document; NULL on failure. */
json_t *shard_run(const struct sweep *sweep, struct error *error);

struct part {
    const char *path;
    json_t *document, *settings, *rows;
    json_int_t index, count;
    bool has_checksum;
};

struct merger {
    struct part *parts; /* the sweep borrows its settings from the first */
    size_t part_count;
    struct source source;
    struct sweep sweep;
};

/* Reads all the parts of a sweep, and prepares it. The paths are borrowed. Close the merger on failure too. */
bool merger_open(const struct words *paths, struct merger *merger, struct error *error);
/* Concludes the rows. They may ask for bands before this, but not for cuts. */
bool merger_join(struct merger *merger, struct error *error);
void merger_close(struct merger *merger);

#endif
