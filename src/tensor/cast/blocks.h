/* Where a recipe's blocks lie among a tensor's elements. Blocks are numbered along the last axis first; those side by
 * side make a band. */
#ifndef ACTPREC_TENSOR_CAST_BLOCKS_H
#define ACTPREC_TENSOR_CAST_BLOCKS_H

#include "arrays/tensor.h"
#include "base/memory.h"
#include "tensor/recipe.h"

/* Elements from `first` up to `end`, which is left out. */
struct element_range {
    uint64_t first, end;
};

/* Part number `index` of a range that is cut into parts of `size`. */
static inline struct element_range part_of(struct element_range range, uint64_t size, size_t index)
{
    return (struct element_range){range.first + index * size, size_min(range.first + (index + 1) * size, range.end)};
}

static inline size_t parts_in(struct element_range range, uint64_t size)
{
    return (range.end - range.first - 1) / size + 1;
}

struct block_grid {
    uint64_t rows, columns; /* the last two axes */
    uint64_t height, width; /* of a whole block */
    uint64_t down, across;  /* how many blocks those axes hold */
};

/* For a recipe that has blocks. */
struct block_grid block_grid_of(const struct tensor *tensor, const struct recipe *recipe);
/* The most elements that block_grid_enclose adds on either side. */
uint64_t block_grid_reach(const struct block_grid *grid);
/* The least range around `range` that holds only whole blocks. */
struct element_range block_grid_enclose(const struct block_grid *grid, struct element_range range);

/* Consecutive elements of one block. */
struct block_run {
    uint64_t block;
    struct element_range elements;
    uint64_t row_end;
};

/* From an element to the end of its block's row. */
struct block_run block_run_at(const struct block_grid *grid, uint64_t element);

static inline struct block_run block_run_after(const struct block_grid *grid, struct block_run run)
{
    const uint64_t first = run.elements.end, left = run.row_end - first;
    if (left == 0)
        return block_run_at(grid, first);
    return (struct block_run){run.block + 1, {first, first + size_min(left, grid->width)}, run.row_end};
}

#endif
