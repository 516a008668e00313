#include "sweep/row.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

const double saturation_levels[SATURATION_LEVELS] = {0.01, 0.5};

void row_free(struct row *row)
{
    tally_free(&row->tally);
    free(row->bands.items);
    free(row->breakdown.items);
    free(row->map);
    free(row->overflows.items);
}

void bands_add(struct bands *bands, const struct band *band, bool begins)
{
    if (begins || !bands->count) {
        APPEND(bands->items, bands->count, *band);
        return;
    }
    struct band *const last = &bands->items[bands->count - 1];
    last->span.last = band->span.last;
    totals_merge(&last->totals, &band->totals);
}

uint64_t totals_faults(const struct totals *totals)
{
    return totals->classes[CLASS_SPURIOUS_NONFINITE].count + totals->classes[CLASS_SPURIOUS_ZERO].count +
           totals->classes[CLASS_WRONG_SIGN].count;
}

bool row_class_is_possible(const struct row *row, enum input_class kind)
{
    const struct totals *const totals = &row->tally.totals;
    const struct runs *const runs = &row->tally.runs[kind];
    if (totals->classes[kind].count == 0 || totals->classes[kind].probability > 0)
        return totals->classes[kind].count > 0;
    if (row->spec->input_count > 1)
        return row->spec->inputs->distribution.kind != DIST_UNIFORM &&
               inputs_reach(row->spec->inputs, totals->extent[kind]);
    for (size_t i = 0; i < runs->kept; i++)
        if (inputs_reach(row->spec->inputs, runs->spans[i]))
            return true;
    return runs->count > runs->kept &&
           inputs_reach(row->spec->inputs, (struct span){totals->extent[kind].last, totals->extent[kind].last});
}

bool row_is_at_fault(const struct row *row)
{
    return totals_faults(&row->tally.totals) > 0 || row->tally.totals.wrong_overflows > 0 ||
           row->tally.totals.worst.error > 1;
}

double row_error_at_worst(const struct row *row)
{
    return row->tally.totals.measured.count ? fabs(row->tally.totals.worst.y - row->correct_at_worst) : NAN;
}

bool row_worst_input(const struct row *row, double input[INPUT_COUNT])
{
    const struct totals *const totals = &row->tally.totals;
    const struct peak *const peak = totals->nonfinite.error >= 0 ? &totals->nonfinite : &totals->worst;
    memcpy(input, peak->input, sizeof peak->input);
    return peak->error >= 0;
}

bool special_is_limit(const struct row *row, const struct special *special)
{
    return special->has_y && special->has_limit &&
           same_value(special->y, format_round(&row->spec->format, special->limit));
}
