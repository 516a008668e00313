/* Parts of a sweep as JSON, and their joining. A part holds the tally of each of its segments, so the joined rows
 * are the very bytes that one run would give. */
#ifndef ACTPREC_ANALYSIS_SHARD_H
#define ACTPREC_ANALYSIS_SHARD_H

#include "analysis/sweep.h"
#include "base/json.h"
#include "base/text.h"

/* The document for a shard that has run. */
json_t *shard_json(struct sweep *sweep);

struct merger {
    json_t *first; /* holds the settings that the sweep borrows */
    struct source source;
    bool *seen;
    struct sweep sweep;
};

/* Prepares the sweep that a part belongs to. Close the merger on failure too. */
bool merger_open(const char *path, struct merger *merger, struct error *error);
/* Reads every part, and concludes the rows. Rows may ask for bands before this, but not for cuts. */
bool merger_join(struct merger *merger, const struct words *paths, struct error *error);
void merger_close(struct merger *merger);

#endif
