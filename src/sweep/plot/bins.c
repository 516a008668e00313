#include "sweep/plot/bins.h"

#include "base/memory.h"
#include "sweep/breakdown.h"
#include "sweep/conclude.h"
#include "sweep/groups.h"

#include <math.h>
#include <stdlib.h>

struct scale row_x_scale(const struct sweep *sweep, const struct row_spec *spec)
{
    const double lo = row_x(spec, spec->span.first), hi = row_x(spec, spec->span.last);
    if (lo == hi)
        return scale_padded((struct scale){.lo = lo, .hi = hi}, 0, 0);
    if (sweep_range_is_narrow(sweep))
        return (struct scale){.lo = sweep->lo, .hi = sweep->hi};
    /* Subnormal inputs are evenly spaced, and data often has nothing near them. */
    const struct inputs *const inputs = spec->inputs;
    const uint64_t positive = inputs_below(inputs, inputs->format.least), negatives = inputs_below(inputs, 0);
    const double nearest = fmin(positive < inputs->count ? row_x(spec, positive) : INFINITY,
                                negatives > 0 ? -row_x(spec, negatives - 1) : INFINITY);
    const double linear_below = lo > 0 ? lo : hi < 0 ? -hi : fmax(inputs->format.min_normal, nearest);
    return scale_focused((struct scale){.kind = SCALE_SIGNED_LOG, .lo = lo, .hi = hi, .linear_below = linear_below});
}

/* The first position of a bin. */
static uint64_t bin_start(const struct row_spec *spec, const struct scale *scale, size_t bin)
{
    if (span_length(spec->span) <= PLOT_BINS)
        return spec->span.first + bin;
    return inputs_below(spec->inputs, scale_value(scale, (double)bin / (double)PLOT_BINS));
}

static void add_bins(const struct sweep *sweep, const struct row_spec *spec, struct row_detail *detail)
{
    const struct scale scale = row_x_scale(sweep, spec);
    if (spec->input_count > 1 && !spec->samples)
        detail_add_map(detail, spec);
    for (size_t bin = 1; spec->input_count == 1 && bin < PLOT_BINS; bin++)
        detail_add_cut(detail, bin_start(spec, &scale, bin));
}

void bins_prepare(struct sweep *sweep)
{
    for (size_t i = 0; i < sweep->row_count; i++)
        add_bins(sweep, &sweep->specs[i], &sweep->details[i]);
}

static struct plot_bins row_bins(const struct sweep *sweep, const struct row *row)
{
    struct plot_bins bins = {.x = row_x_scale(sweep, row->spec)};
    for (size_t i = 0, next = 1; row->spec->input_count == 1 && i < row->bands.count; i++) {
        const struct band *const band = &row->bands.items[i];
        const size_t before = next;
        while (next < PLOT_BINS && bin_start(row->spec, &bins.x, next) <= band->span.first)
            next++;
        bands_add(&bins.bands, band, next > before);
    }
    return bins;
}

struct plot_bins *bins_of(const struct sweep *sweep)
{
    struct plot_bins *const bins = allocate(sweep->row_count, sizeof *bins);
    for (size_t i = 0; i < sweep->row_count; i++)
        bins[i] = row_bins(sweep, &sweep->rows[i]);
    return bins;
}

static void measure_again(const struct sweep *sweep, struct row *row, struct plot_bins *bins)
{
    struct row_detail detail = {0};
    struct segments segments = {0};
    struct error ignored;
    add_bins(sweep, row->spec, &detail);
    if (row_run(row->spec, &detail, &sweep->run, &segments, &ignored)) {
        struct row binned = row_fold(row->spec, &detail, &segments);
        free(bins->bands.items);
        *bins = row_bins(sweep, &binned);
        row->map = binned.map;
        binned.map = NULL;
        row_free(&binned);
    }
    segments_free(&segments);
    free(detail.cuts);
}

struct plot_bins *bins_measure(struct sweep *sweep)
{
    enum { MOST_RUN_AGAIN = 1 << 20 };
    struct plot_bins *const bins = bins_of(sweep);
    for (size_t i = 0; i < sweep->row_count; i++)
        if (row_work(&sweep->specs[i]) <= MOST_RUN_AGAIN && !sweep->specs[i].samples && !sweep->specs[i].source)
            measure_again(sweep, &sweep->rows[i], &bins[i]);
    return bins;
}

static void include_faults(struct reach *reach, const struct totals *totals)
{
    static const enum input_class spurious[] = {CLASS_SPURIOUS_NONFINITE, CLASS_SPURIOUS_ZERO, CLASS_WRONG_SIGN};
    if (totals->above[ABOVE_ONE].any)
        reach_include(reach, totals->above[ABOVE_ONE].span);
    for (size_t i = 0; i < COUNT_OF(spurious); i++)
        if (totals->classes[spurious[i]].count)
            reach_include(reach, totals->extent[spurious[i]]);
    if (totals->wrong_overflows > 0)
        reach_include(reach, totals->extent[CLASS_OVERFLOW]);
}

static void zoom_group(const struct sweep *sweep, const struct group *group, struct plot_bins *bins)
{
    enum { MOST_RUN_AGAIN = 1 << 26 };
    const struct row_spec *const spec = group->lead->spec;
    struct reach faults = {0};
    for (size_t i = 0; i < group->count; i++)
        include_faults(&faults, &group->rows[i].tally.totals);
    if (!faults.any)
        return;
    const double lo = row_x(spec, faults.span.first), hi = row_x(spec, faults.span.last);
    const double margin = fmax(hi - lo, fmax(fabs(lo), fabs(hi)) / 4) / 4;
    struct sweep narrowed = *sweep;
    narrowed.lo = lo - margin;
    narrowed.hi = hi + margin;
    struct span span;
    if (margin == 0 || !sweep_range_is_narrow(&narrowed) ||
        !inputs_within(spec->inputs, narrowed.lo, narrowed.hi, &span) || span_length(span) > MOST_RUN_AGAIN)
        return;
    for (size_t i = 0; i < group->count; i++) {
        const struct row_spec part = row_within(group->rows[i].spec, span);
        struct plot_bins *const own = &bins[group->rows + i - sweep->rows];
        measure_again(&narrowed, &(struct row){.spec = &part}, own);
        own->zoomed = true;
    }
}

void bins_zoom(struct sweep *sweep, struct plot_bins *bins)
{
    const struct subject all = subject_of(sweep);
    const bool can_run = !sweep_kernel(sweep) || sweep_kernel(sweep)->fetch;
    for (struct group group = {0}; !sweep->ranged && can_run && subject_next_group(&all, &group);)
        if (group.lead->spec->input_count == 1)
            zoom_group(sweep, &group, bins);
}

void bins_free(const struct sweep *sweep, struct plot_bins *bins)
{
    for (size_t i = 0; bins && i < sweep->row_count; i++)
        free(bins[i].bands.items);
    free(bins);
}
