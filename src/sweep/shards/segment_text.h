/* Segments as text, for the parts that --shard writes. A segment is its numbers, each followed by a comma and with
 * zeros left out, and then a semicolon. As JSON numbers they would take ten times the memory to read. */
#ifndef ACTPREC_SWEEP_SHARDS_SEGMENT_TEXT_H
#define ACTPREC_SWEEP_SHARDS_SEGMENT_TEXT_H

#include "base/text.h"
#include "sweep/engine/run.h"

void segment_write(struct text *out, struct segment *segment, const struct row_spec *spec);
/* Adds the text's segments to those of the row. False if it is damaged. */
bool segments_read(const char *text, const struct row_spec *spec, struct segments *segments);

#endif
