#include "tensor/cast/rough_table.h"

#include "base/memory.h"
#include "numerics/vector/local_piece.h"

#include <math.h>

static const struct rough_cell undecided = {{0}};
static const double greatest_size = 0x1p60;

struct rough_table *rough_table_new(struct activator *activator, const struct cast_format *format, double multiplier,
                                    double least_magnitude)
{
    struct rough_table *const table = allocate(1, sizeof *table);
    table->activator = activator;
    table->format = format;
    table->multiplier = multiplier;
    table->least_magnitude = least_magnitude;
    table->negligible = (float)(format->least * 0x1p-30);
    return table;
}

/* Gives a constant cell if these magnitudes all round to zero in fp32, or none does and all are negligible. */
static bool is_faint(const struct rough_table *table, struct bounds magnitudes, struct rough_cell *cell)
{
    if ((float)magnitudes.hi == 0)
        *cell = (struct rough_cell){{-0.0F, -0.0F, -0.0F, -0.0F}};
    else if (magnitudes.lo >= table->least_magnitude && magnitudes.hi * table->multiplier < table->negligible)
        *cell = (struct rough_cell){{table->negligible}};
    else
        return false;
    return true;
}

/* A function's far tail takes the most work to expand, and needs none if interval arithmetic shows it to be faint. */
static void find_faint_cells(struct rough_table *table, uint32_t first, uint32_t count)
{
    const float near = float_in_cell(first, 0), far = float_in_cell(first + count - 1, LAST_OFFSET);
    const struct bounds magnitudes =
        activator_magnitudes(table->activator, (struct bounds){fminf(near, far), fmaxf(near, far)});
    struct rough_cell cell;
    if (is_faint(table, magnitudes, &cell)) {
        for (uint32_t number = first; number < first + count; number++) {
            table->cells[number] = cell;
            table->met[number] = true;
        }
    } else if (count > 1 && magnitudes.lo > 0 && magnitudes.lo * table->multiplier < table->negligible) {
        find_faint_cells(table, first, count / 2);
        find_faint_cells(table, first + count / 2, count / 2);
    }
}

/* The local piece times `factor`, in a rough cell's variable. Returns a bound on its error in floats, where each term
 * meets at most six roundings with the whole value and seven before that. */
static double cubic_of(struct piece local, double factor, struct rough_cell *cell)
{
    static const double unit_roundoff = FLT_EPSILON / 2, stretch = 2.0 * (LAST_OFFSET + 1) / LAST_OFFSET;
    local_economise(&local, ROUGH_TERMS);
    double *const term = local.coefficient, error = (local.bound + FLT_TRUE_MIN) * fabs(factor), power = factor;
    for (int k = 0; k < ROUGH_TERMS; k++, power *= stretch) {
        for (int j = ROUGH_TERMS - 2; j >= k; j--)
            term[j] -= term[j + 1];
        /* A term far below the rounding is dropped, since subnormal floats are slow. */
        const double coefficient = term[k] * power;
        const bool is_kept = fabs(coefficient) > unit_roundoff / 64 * fabs(term[0] * factor);
        cell->coefficient[k] = is_kept ? (float)coefficient : 0;
        error += fabs(coefficient) * (is_kept ? (k ? 6 + 7 : 6) * unit_roundoff : 1);
    }
    return error * 1.001;
}

static struct rough_cell cell_of(const struct rough_table *table, const struct piece *local)
{
    const double multiplier = table->multiplier, centre = local->coefficient[0];
    double swing = local->bound;
    for (int k = 1; k < local->terms; k++)
        swing += fabs(local->coefficient[k]);
    const struct bounds magnitudes = {fabs(centre) - swing, fabs(centre) + swing};
    struct rough_cell cell;
    if (magnitudes.hi == 0 || !(magnitudes.hi < FLT_MAX && magnitudes.hi * multiplier < greatest_size))
        return undecided;
    if (is_faint(table, magnitudes, &cell))
        return cell;
    const bool is_lost = magnitudes.hi * multiplier < table->format->least / 4;
    const double accuracy = ROUGH_ACCURACY * (is_lost ? 1 : table->format->relative_spacing);
    const double error = cubic_of(*local, copysign(multiplier, centre), &cell);
    const bool is_accurate = error <= accuracy * magnitudes.lo * multiplier + table->negligible;
    return is_accurate && magnitudes.lo >= table->least_magnitude ? cell : undecided;
}

/* Zero has no polynomial, but real tensors are full of it. Its cell holds its size alone, and turns negative for the
 * subnormals that share it. */
static struct rough_cell cell_of_zero(const struct rough_table *table, float zero)
{
    const float result = activator_at(table->activator, zero);
    struct rough_cell cell =
        cell_of(table, &(struct piece){.terms = 1, .coefficient = {result == 0 ? LEAST_KNOWN_ERROR : result}});
    cell.coefficient[1] = (float)(-2 * greatest_size * (LAST_OFFSET + 1));
    return cell;
}

bool rough_table_meet(struct rough_table *table, float x)
{
    const uint32_t number = cell_number(x), binade = number / BINADE_CELLS;
    if (table->met[number])
        return false;
    if (!table->binade_met[binade] && isnormal(x))
        find_faint_cells(table, binade * BINADE_CELLS, BINADE_CELLS);
    if (!table->met[number]) {
        const float start = float_in_cell(number, 0);
        const struct piece local = cell_piece(activator_cell(table->activator, number));
        table->cells[number] = start == 0 ? cell_of_zero(table, start) : cell_of(table, &local);
    }
    return table->binade_met[binade] = table->met[number] = true;
}
