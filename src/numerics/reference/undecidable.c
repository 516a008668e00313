#include "numerics/reference/undecidable.h"

#include "base/number.h"
#include "numerics/exact/reference.h"

#include <float.h>
#include <math.h>

/* An input in the binade of a power of two, with a float's full precision and no pattern in its bits. */
static bool is_undecided_above(struct evaluator *evaluator, const struct cursor *cursor, const struct format *format,
                               double power, double share)
{
    struct place place = cursor->place;
    place.value[place.ranging] = power * share;
    return exact_status(reference_at(evaluator, cursor->formula, place.value, format)) == VALUE_UNKNOWN;
}

static bool keeps_its_branches(struct evaluator *evaluator, const struct cursor *cursor, struct piece_cell cell)
{
    const struct place place = place_over(evaluator, cursor->place, cell);
    bool smooth = evaluate(evaluator, cursor->formula, &place)->status == VALUE_KNOWN;
    for (node_id id = 0; id <= cursor->formula->root; id++)
        smooth &= evaluator->states[id].epoch != evaluator->epoch || !evaluator->states[id].kinked;
    return smooth;
}

static bool has_binade(double x)
{
    return fabs(x) >= FLT_TRUE_MIN && fabs(x) <= FLT_MAX;
}

static int cell_number(double x, int depth)
{
    return (RUN_BINADES + RUN_BINADES / 2 + exponent_of(x)) >> -depth;
}

bool is_known_undecidable(const struct undecidable_runs *runs, double x)
{
    for (int depth = LEAST_PIECE_DEPTH; runs->any && has_binade(x) && depth <= 0; depth++)
        if (runs->finding[x < 0][cell_number(x, depth)] == RUN_UNDECIDABLE)
            return true;
    return false;
}

bool find_undecidable(struct undecidable_runs *runs, struct evaluator *evaluator, const struct cursor *cursor,
                      const struct format *format, double x)
{
    for (int depth = LEAST_PIECE_DEPTH; has_binade(x) && depth <= 0; depth++) {
        uint8_t *const finding = &runs->finding[x < 0][cell_number(x, depth)];
        if (*finding == RUN_UNTRIED) {
            const struct piece_cell cell = piece_cell_at(x, depth, FLT_MANT_DIG);
            const bool undecidable = keeps_its_branches(evaluator, cursor, cell) &&
                                     is_undecided_above(evaluator, cursor, format, cell.near, 0x1.17c6e6p0) &&
                                     is_undecided_above(evaluator, cursor, format, cell.far / 2, 0x1.e3779ap0);
            *finding = undecidable ? RUN_UNDECIDABLE : RUN_WORTH_TRYING;
        }
        if (*finding == RUN_UNDECIDABLE)
            return runs->any = true;
    }
    return false;
}
