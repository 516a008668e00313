#include "sweep/engine/tally.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

const double error_levels[ERROR_LEVELS] = {0.5, 1};

struct totals totals_empty(void)
{
    return (struct totals){.worst.error = -1,
                           .worst_abs.error = -1,
                           .nonfinite.error = -1,
                           .worst_unexcused.error = -1,
                           .shortfall.error = -1};
}

static void merge_share(struct share *share, struct share more)
{
    share->count += more.count;
    share->probability = fmin(share->probability + more.probability, 1);
}

static bool comes_before(const double a[INPUT_COUNT], const double b[INPUT_COUNT])
{
    int k = 0;
    while (k < INPUT_COUNT - 1 && a[k] == b[k])
        k++;
    return a[k] < b[k];
}

bool peak_beats(const struct peak *peak, const struct peak *other)
{
    return error_exceeds(peak->error, other->error) ||
           (!error_exceeds(other->error, peak->error) && comes_before(peak->input, other->input));
}

void peak_merge(struct peak *peak, const struct peak *other)
{
    if (other->error >= 0 && peak_beats(other, peak))
        *peak = *other;
}

void reversals_merge(struct reversals *reversals, const struct reversals *more)
{
    if (more->count && (!reversals->count || more->first[0] < reversals->first[0]))
        memcpy(reversals->first, more->first, sizeof more->first);
    reversals->count += more->count;
    reversals->uncounted |= more->uncounted;
}

void totals_merge(struct totals *totals, const struct totals *later)
{
    totals->inputs += later->inputs;
    totals->misrounded += later->misrounded;
    merge_share(&totals->measured, later->measured);
    for (int c = 0; c < CLASS_COUNT; c++) {
        struct span *const extent = &totals->extent[c];
        if (later->classes[c].count && (!totals->classes[c].count || later->extent[c].first < extent->first))
            extent->first = later->extent[c].first;
        if (later->classes[c].count && later->extent[c].last > extent->last)
            extent->last = later->extent[c].last;
        merge_share(&totals->classes[c], later->classes[c]);
        merge_share(&totals->unexcused[c], later->unexcused[c]);
    }
    for (int level = 0; level < ERROR_LEVELS; level++)
        if (later->above[level].any)
            reach_include(&totals->above[level], later->above[level].span);
    for (int b = 0; b < BECAME_COUNT; b++)
        totals->became[b] += later->became[b];
    totals->wrong_overflows += later->wrong_overflows;
    peak_merge(&totals->shortfall, &later->shortfall);
    totals->positive_overflow += later->positive_overflow;
    totals->ulp_sum += later->ulp_sum;
    totals->bias_sum += later->bias_sum;
    reversals_merge(&totals->reversals, &later->reversals);
    totals->weighted_sum += later->weighted_sum;
    peak_merge(&totals->worst, &later->worst);
    peak_merge(&totals->worst_abs, &later->worst_abs);
    peak_merge(&totals->nonfinite, &later->nonfinite);
    peak_merge(&totals->worst_unexcused, &later->worst_unexcused);
}

double nearness_to_zero(const double input[INPUT_COUNT], enum input ranging)
{
    const double distance = fabs(input[INPUT_X]) + fabs(input[INPUT_U]) + fabs(input[INPUT_V]);
    return (input[ranging] > 0 ? 1 + 0x1p-30 : 1) / (distance + 0x1p-200);
}

struct totals totals_mirrored(struct totals totals, enum input ranging)
{
    struct peak *const peaks[] = {&totals.worst, &totals.worst_abs, &totals.worst_unexcused, &totals.nonfinite,
                                  &totals.shortfall};
    for (size_t i = 0; i < COUNT_OF(peaks); i++) {
        peaks[i]->input[ranging] *= -1;
        peaks[i]->y *= -1;
    }
    if (totals.nonfinite.error >= 0)
        totals.nonfinite.error = nearness_to_zero(totals.nonfinite.input, ranging);
    return totals;
}

double totals_max_ulp(const struct totals *totals)
{
    return totals->measured.count ? totals->worst.error : NAN;
}

double totals_mean_ulp(const struct totals *totals)
{
    return totals->measured.count ? totals->ulp_sum / (double)totals->measured.count : NAN;
}

double totals_bias(const struct totals *totals)
{
    return totals->measured.count ? totals->bias_sum / (double)totals->measured.count : NAN;
}

double totals_weighted_ulp(const struct totals *totals)
{
    /* Below this the single inputs' weights underflow. */
    return totals->measured.probability >= 1e-305 ? totals->weighted_sum / totals->measured.probability : NAN;
}

void runs_add(struct runs *runs, struct span span)
{
    runs->count++;
    if (runs->kept < KEPT_RUNS)
        APPEND(runs->spans, runs->kept, span);
}

void tally_merge(struct tally *tally, const struct tally *later)
{
    for (int c = 0; c < CLASS_COUNT; c++) {
        struct runs *const runs = &tally->runs[c];
        const struct runs *const more = &later->runs[c];
        const bool joined = runs->count && more->count && tally->totals.extent[c].last + 1 == more->spans[0].first;
        const uint64_t count = runs->count + more->count - joined;
        if (joined && runs->count == runs->kept)
            runs->spans[runs->kept - 1].last = more->spans[0].last;
        for (size_t i = joined; i < more->kept; i++)
            runs_add(runs, more->spans[i]);
        runs->count = count;
    }
    totals_merge(&tally->totals, &later->totals);
}

void tally_free(struct tally *tally)
{
    for (int c = 0; c < CLASS_COUNT; c++) {
        free(tally->runs[c].spans);
        tally->runs[c] = (struct runs){0};
    }
}
