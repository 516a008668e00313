/* A storage at work on one tensor: it finds the scales of its blocks, and casts chunks under them.
 *
 * A block's scale needs its largest magnitude first. For a small block that is found in the chunk, widened to whole
 * blocks. Larger ones are scanned beforehand, a section of the tensor at a time. */
#ifndef ACTPREC_TENSOR_CAST_QUANTIZER_H
#define ACTPREC_TENSOR_CAST_QUANTIZER_H

#include "tensor/cast/cast.h"
#include "tensor/cast/scale_rule.h"
#include "tensor/stream.h"

/* How far small blocks can widen a chunk on either side, and the room that it then needs. */
enum { NEAR_REACH = CHUNK / 4, WIDENED_CHUNK = CHUNK + 2 * (NEAR_REACH + HADAMARD_SIZE) + CAST_GROUP };

/* The largest magnitudes of the blocks in a range; under --scale-rule, once they are all known, their multipliers. */
struct block_table {
    struct element_range elements;
    uint64_t first_block, count;
    float *entries;
};

/* Where the scales come from. */
enum scale_source { SCALES_FROM_TENSOR, SCALES_FROM_CHUNK, SCALES_FROM_SECTION };

/* Threads share it. */
struct quantizer {
    const struct storage *storage;
    const struct cast_loops *loops;
    struct cast_format format;
    struct program rule;
    enum scale_source source;
    float tensor_amax;
    struct block_grid grid;
    struct block_table section;
};

/* One thread's part of it. */
struct quantizer_state {
    struct emulator *rule;
    double least_unit, most_unit;
};

/* One thread's values in hand, and room to work on them. */
struct chunk_buffers {
    struct scalings scalings;
    _Alignas(64) float values[WIDENED_CHUNK], entries[WIDENED_CHUNK];
    struct element_range loaded;
    bool finite; /* all that are to be cast are */
};

/* `tensor_amax` is that of the tensor, or for delayed scaling that of its history. */
void quantizer_prepare(struct quantizer *quantizer, const struct tensor *tensor, float tensor_amax);

/* These three find the scales of a section, for a quantizer that takes them from there. The scans must cover its
 * whole blocks, one at a time. The caller frees the table's entries. */
void quantizer_begin_section(struct quantizer *quantizer, struct element_range section);
void quantizer_scan(struct quantizer *quantizer, const struct chunk_buffers *buffers);
void quantizer_end_scans(struct quantizer *quantizer, const struct quantizer_state *state);

/* The scaling for an entry of a table, or for `tensor_amax` if there are no blocks. The state takes note of it. */
struct scaling quantizer_scaling(const struct quantizer *quantizer, struct quantizer_state *state, float entry);
/* Adds a chunk, which is loaded, to the sums. */
void quantizer_cast(const struct quantizer *quantizer, struct quantizer_state *state, struct chunk_buffers *buffers,
                    struct element_range chunk, struct cast_sums *sums);

#endif
