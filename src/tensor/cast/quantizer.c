#include "tensor/cast/quantizer.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

void quantizer_prepare(struct quantizer *quantizer, const struct tensor *tensor, float tensor_amax)
{
    const struct recipe *const recipe = &quantizer->storage->recipe;
    quantizer->tensor_amax = tensor_amax;
    if (recipe->width) {
        quantizer->grid = block_grid_of(tensor, recipe);
        quantizer->source = block_grid_reach(&quantizer->grid) <= NEAR_REACH ? SCALES_FROM_CHUNK : SCALES_FROM_SECTION;
    }
}

/* It has no entries yet. */
static struct block_table table_around(const struct block_grid *grid, struct element_range range)
{
    const struct element_range elements = block_grid_enclose(grid, range);
    const uint64_t first = block_run_at(grid, elements.first).block;
    return (struct block_table){elements, first, block_run_at(grid, elements.end - 1).block - first + 1, NULL};
}

/* Takes in those of the table's elements that are loaded. */
static void raise_entries(const struct quantizer *quantizer, const struct chunk_buffers *buffers,
                          struct block_table *table)
{
    const struct block_grid *const grid = &quantizer->grid;
    const uint64_t first = size_max(buffers->loaded.first, table->elements.first);
    const uint64_t end = size_min(buffers->loaded.end, table->elements.end);
    for (struct block_run run = block_run_at(grid, first); run.elements.first < end; run = block_run_after(grid, run)) {
        const float amax =
            quantizer->loops->largest_magnitude(buffers->values + (run.elements.first - buffers->loaded.first),
                                                size_min(run.elements.end, end) - run.elements.first);
        float *const entry = &table->entries[run.block - table->first_block];
        *entry = amax > *entry ? amax : *entry;
    }
}

static void complete_table(const struct quantizer_state *state, struct block_table *table)
{
    if (state->rule)
        scale_rule_apply(state->rule, table->entries, table->count);
}

void quantizer_begin_section(struct quantizer *quantizer, struct element_range section)
{
    quantizer->section = table_around(&quantizer->grid, section);
    quantizer->section.entries = allocate(quantizer->section.count, sizeof(float));
}

void quantizer_scan(struct quantizer *quantizer, const struct chunk_buffers *buffers)
{
    raise_entries(quantizer, buffers, &quantizer->section);
}

void quantizer_end_scans(struct quantizer *quantizer, const struct quantizer_state *state)
{
    complete_table(state, &quantizer->section);
}

static struct block_table table_for(const struct quantizer *quantizer, const struct quantizer_state *state,
                                    struct chunk_buffers *buffers, struct element_range chunk)
{
    if (quantizer->source == SCALES_FROM_SECTION)
        return quantizer->section;
    struct block_table table = {.count = 1, .entries = buffers->entries};
    table.entries[0] = quantizer->tensor_amax;
    if (quantizer->source == SCALES_FROM_CHUNK) {
        table = table_around(&quantizer->grid, chunk);
        table.entries = memset(buffers->entries, 0, table.count * sizeof *table.entries);
        raise_entries(quantizer, buffers, &table);
    }
    complete_table(state, &table);
    return table;
}

struct scaling quantizer_scaling(const struct quantizer *quantizer, struct quantizer_state *state, float entry)
{
    const struct storage *const storage = quantizer->storage;
    const struct scaling scaling =
        storage->by_formula ? recipe_scaling_by(&storage->recipe, entry)
                            : recipe_scaling(&storage->recipe, &storage->format, entry, quantizer->tensor_amax);
    if ((entry > 0 || quantizer->source == SCALES_FROM_TENSOR) && scaling.unit > 0 && scaling.unit < INFINITY) {
        state->least_unit = scaling.unit < state->least_unit ? scaling.unit : state->least_unit;
        state->most_unit = scaling.unit > state->most_unit ? scaling.unit : state->most_unit;
    }
    return scaling;
}

static void fill_scalings(const struct quantizer *quantizer, struct quantizer_state *state,
                          const struct block_table *table, struct element_range batch, struct scalings *scalings)
{
    const struct block_grid *const grid = &quantizer->grid;
    for (struct block_run run = block_run_at(grid, batch.first); run.elements.first < batch.end;
         run = block_run_after(grid, run))
        quantizer->loops->fill(scalings, run.elements.first - batch.first,
                               size_min(run.elements.end, batch.end) - batch.first,
                               quantizer_scaling(quantizer, state, table->entries[run.block - table->first_block]));
}

void quantizer_cast(const struct quantizer *quantizer, struct quantizer_state *state, struct chunk_buffers *buffers,
                    struct element_range chunk, struct cast_sums *sums)
{
    const struct block_table table = table_for(quantizer, state, buffers, chunk);
    if (quantizer->source == SCALES_FROM_TENSOR)
        quantizer->loops->fill(&buffers->scalings, 0, CAST_BATCH,
                               quantizer_scaling(quantizer, state, table.entries[0]));
    for (size_t i = 0; i < parts_in(chunk, CAST_BATCH); i++) {
        const struct element_range batch = part_of(chunk, CAST_BATCH, i);
        if (quantizer->source != SCALES_FROM_TENSOR)
            fill_scalings(quantizer, state, &table, batch, &buffers->scalings);
        const struct cast_batch elements = {buffers->values + (batch.first - buffers->loaded.first), NULL,
                                            &buffers->scalings, batch.end - batch.first, buffers->finite};
        quantizer->loops->cast(&quantizer->format, &elements, sums);
    }
}
