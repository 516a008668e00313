#include "tensor/cast/blocks.h"

static uint64_t side_within(uint64_t side, uint64_t length)
{
    return size_max(1, size_min(side, length));
}

struct block_grid block_grid_of(const struct tensor *tensor, const struct recipe *recipe)
{
    const uint64_t rows = tensor->rank > 1 ? tensor->shape[tensor->rank - 2] : 1, columns = tensor_row_length(tensor);
    const uint64_t height = side_within(recipe->height, rows), width = side_within(recipe->width, columns);
    return (struct block_grid){rows, columns, height, width, (rows - 1) / height + 1, (columns - 1) / width + 1};
}

uint64_t block_grid_reach(const struct block_grid *grid)
{
    return grid->height == 1 ? grid->width : grid->height * grid->columns;
}

/* The whole blocks around one element: its block if that lies in one row, and else its band. */
static struct element_range surroundings(const struct block_grid *grid, uint64_t element)
{
    const uint64_t line = element / grid->columns, row = line % grid->rows;
    if (grid->height == 1)
        return (struct element_range){element - element % grid->columns % grid->width,
                                      block_run_at(grid, element).elements.end};
    const uint64_t above = row % grid->height, below = size_min(grid->height - above, grid->rows - row);
    return (struct element_range){(line - above) * grid->columns, (line + below) * grid->columns};
}

struct element_range block_grid_enclose(const struct block_grid *grid, struct element_range range)
{
    return (struct element_range){surroundings(grid, range.first).first, surroundings(grid, range.end - 1).end};
}

struct block_run block_run_at(const struct block_grid *grid, uint64_t element)
{
    const uint64_t line = element / grid->columns, column = element % grid->columns;
    const uint64_t band = line / grid->rows * grid->down + line % grid->rows / grid->height;
    const uint64_t row_end = element - column + grid->columns;
    return (struct block_run){band * grid->across + column / grid->width,
                              {element, size_min(element - column % grid->width + grid->width, row_end)},
                              row_end};
}
