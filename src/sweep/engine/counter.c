#include "sweep/engine/counter.h"

#include "base/memory.h"

#include <math.h>

/* Marks are the classes, then the classes of unexcused inputs, then this. */
enum { MARK_MEASURED = 2 * CLASS_COUNT, SMALL_BLOCK = 32 };

void counter_start(struct counter *counter, const struct row_job *job, const struct inputs *inputs, double atol)
{
    *counter = (struct counter){
        .weight = 1, .job = job, .inputs = inputs, .rounder = rounder_for(job->out), .atol = atol, .even_weight = NAN};
}

void counter_expect(struct counter *counter, struct span span)
{
    counter->expected = span;
    counter->even_weight = inputs_even_weight(counter->inputs, span);
}

static void note_class_run(struct counter *counter, enum input_class kind, struct span run, double probability)
{
    struct totals *const totals = &counter->tally->totals;
    const bool alone = counter->job->ranging == INPUT_X;
    const struct span along_x = alone ? run : (struct span){counter->position[0], counter->position[0]};
    if (!totals->classes[kind].count)
        totals->extent[kind].first = along_x.first;
    totals->extent[kind].last = along_x.last;
    if (alone)
        runs_add(&counter->tally->runs[kind], run);
    if (kind != CLASS_OVERFLOW)
        return;
    if (probability > 0)
        totals->positive_overflow += probability * inputs_positive_share(counter->inputs, along_x);
    if (counter->strips)
        APPEND(counter->strips->items, counter->strips->count,
               (struct strip){{(uint32_t)counter->position[0], (uint32_t)counter->position[1]},
                              (uint32_t)run.first,
                              (uint32_t)run.last});
}

/* It comes from the distribution function at the run's two ends, so no error builds up along it. */
static double probability_of(const struct counter *counter, struct span run)
{
    const bool weightless =
        counter->weight == 0 ||
        (counter->even_weight == 0 && run.first >= counter->expected.first && run.last <= counter->expected.last);
    return weightless ? 0 : counter->weight * inputs_mass(counter->inputs, run);
}

static void change_marks(struct counter *counter, unsigned marks, uint64_t position)
{
    struct totals *const totals = &counter->tally->totals;
    struct span weighed = {1, 0};
    struct share share = {0};
    for (unsigned changed = marks ^ counter->marks; changed; changed &= changed - 1) {
        const int mark = __builtin_ctz(changed);
        if (marks >> mark & 1) {
            counter->run_start[mark] = position;
            continue;
        }
        const struct span run = {counter->run_start[mark], counter->next - 1};
        if (run.first != weighed.first || run.last != weighed.last)
            share = (struct share){inputs_elements(counter->inputs, run), probability_of(counter, run)};
        weighed = run;
        if (mark < CLASS_COUNT)
            note_class_run(counter, (enum input_class)mark, run, share.probability);
        struct share *const sum = mark == MARK_MEASURED ? &totals->measured
                                  : mark < CLASS_COUNT  ? &totals->classes[mark]
                                                        : &totals->unexcused[mark - CLASS_COUNT];
        sum->count += share.count;
        sum->probability += share.probability;
    }
    counter->marks = marks;
}

void counter_finish(struct counter *counter)
{
    change_marks(counter, 0, counter->next);
    counter->even_weight = NAN;
}

bool counter_agree(const struct counter *counter, const struct classification *a, const struct classification *b)
{
    for (int level = 0; level < ERROR_LEVELS; level++)
        if ((a->ulps > error_levels[level]) != (b->ulps > error_levels[level]))
            return false;
    return a->classes == b->classes && a->measured == b->measured && a->misrounded == b->misrounded &&
           a->became == b->became && a->shortfall == b->shortfall &&
           is_excused(a, counter->atol) == is_excused(b, counter->atol);
}

/* Everything but the errors and the misrounded count. Returns how many inputs the span stands for. */
static uint64_t note_classes(struct counter *counter, struct span span, const struct classification *classified,
                             bool excused)
{
    const unsigned marks = classified->classes | (excused ? 0 : classified->classes << CLASS_COUNT) |
                           (unsigned)classified->measured << MARK_MEASURED;
    if (marks != counter->marks)
        change_marks(counter, marks, span.first);
    counter->next = span.last + 1;
    struct totals *const totals = &counter->tally->totals;
    const uint64_t count = inputs_elements(counter->inputs, span);
    totals->inputs += count;
    if (classified->classes & 1U << CLASS_OVERFLOW)
        totals->became[classified->became] += count;
    if (classified->shortfall > WRONG_OVERFLOW_ULP)
        totals->wrong_overflows += (double)count;
    return count;
}

static struct peak peak_at(const struct counter *counter, double error, double x, double y)
{
    struct peak peak = {error, {counter->input[INPUT_X], counter->input[INPUT_U], counter->input[INPUT_V]}, y};
    peak.input[counter->job->ranging] = x;
    return peak;
}

static bool beats(const struct counter *counter, const struct peak *peak, double error, double x)
{
    if (error_exceeds(peak->error, error))
        return false;
    const struct peak rival = peak_at(counter, error, x, 0);
    return peak_beats(&rival, peak);
}

static void offer(const struct counter *counter, struct peak *peak, double error, double x, double y)
{
    if (beats(counter, peak, error, x))
        *peak = peak_at(counter, error, x, y);
}

static void offer_nonfinite(const struct counter *counter, const struct classification *classified, double x)
{
    if (classified->classes & 1U << CLASS_SPURIOUS_NONFINITE)
        offer(counter, &counter->tally->totals.nonfinite,
              nearness_to_zero(peak_at(counter, 0, x, 0).input, counter->job->ranging), x, 0);
}

void counter_offer(struct counter *counter, const struct classification *classified, double x, double y)
{
    struct totals *const totals = &counter->tally->totals;
    offer_nonfinite(counter, classified, x);
    if (classified->shortfall > 0)
        offer(counter, &totals->shortfall, classified->shortfall, x, y);
    if (!classified->measured)
        return;
    offer(counter, &totals->worst, classified->ulps, x, y);
    offer(counter, &totals->worst_abs, classified->abs_error, x, y);
    if (!is_excused(classified, counter->atol))
        offer(counter, &totals->worst_unexcused, classified->ulps, x, y);
}

bool counter_may_peak(const struct counter *counter, double ulps, double abs_error)
{
    const struct totals *const totals = &counter->tally->totals;
    return !error_exceeds(totals->worst.error, ulps) || !error_exceeds(totals->worst_abs.error, abs_error) ||
           (fmax(abs_error, LEAST_KNOWN_ERROR) > counter->atol && !error_exceeds(totals->worst_unexcused.error, ulps));
}

static void add_unweighed(struct counter *counter, struct span span, const struct classification *classified)
{
    struct totals *const totals = &counter->tally->totals;
    const uint64_t count = note_classes(counter, span, classified, is_excused(classified, counter->atol));
    totals->misrounded += classified->misrounded ? count : 0;
    totals->ulp_sum += classified->ulps * (double)count;
    totals->bias_sum += classified->bias * (double)count;
    for (int level = 0; level < ERROR_LEVELS && counter->job->ranging == INPUT_X; level++)
        if (classified->ulps > error_levels[level])
            reach_include(&totals->above[level], span);
}

void counter_add_alike(struct counter *counter, struct span span, const struct classification *classified)
{
    add_unweighed(counter, span, classified);
    if (classified->ulps > 0)
        counter->tally->totals.weighted_sum += counter->weight * classified->ulps * inputs_mass(counter->inputs, span);
}

/* Whether every r is in one zone, and every y is measured or else none is, and alike in being misrounded. */
static bool is_summable(const struct counter *counter, const struct block *part, struct measurement *sums)
{
    const struct format *const format = counter->job->out;
    if (isnan(sums->ulp_sum)) {
        sums->y = counter->job->lanes->extent(part->y, part->n);
        sums->r = counter->job->lanes->extent(part->r, part->n);
    }
    if (sums->r.nans || zone_of_r(format, sums->r.lo) != zone_of_r(format, sums->r.hi))
        return false;
    if (sums->y.nans)
        return sums->y.nans == part->n;
    const bool one_zone = zone_of_y(format, sums->y.lo) == zone_of_y(format, sums->y.hi);
    if (format_overflows(format, sums->r.lo))
        return sums->y.lo == sums->y.hi ||
               (one_zone && fmax(fabs(sums->y.lo), fabs(sums->y.hi)) <
                                format->max - WRONG_OVERFLOW_ULP * format_spacing(format, format->max));
    return (one_zone || isfinite(sums->ulp_sum)) && (sums->excused == 0 || sums->excused == part->n);
}

/* For measured inputs whose r is in the zone of this one, and whose y is within `extent`. */
static void note_measured(struct counter *counter, struct span span, const double *y, struct bounds extent, double r,
                          bool excused)
{
    const struct format *const format = counter->job->out;
    const bool one_zone = zone_of_y(format, extent.lo) == zone_of_y(format, extent.hi);
    const size_t n = span_length(span);
    for (size_t start = 0, end; start < n; start = end) {
        const int zone = zone_of_y(format, y[start]);
        for (end = one_zone ? n : start + 1; end < n && zone_of_y(format, y[end]) == zone;)
            end++;
        const struct classification classified = {.classes = classes_of(format, y[start], r), .measured = true};
        note_classes(counter, (struct span){span.first + start, span.first + end - 1}, &classified, excused);
    }
}

/* The first input with the block's largest error in ULP, and the first with its largest absolute one. */
static void find_peaks(struct counter *counter, const struct block *part, const double *ulps,
                       const struct measurement *sums)
{
    struct totals *const totals = &counter->tally->totals;
    if (beats(counter, &totals->worst, sums->ulp_max, part->x[0]) ||
        (sums->excused < part->n && beats(counter, &totals->worst_unexcused, sums->ulp_max, part->x[0]))) {
        size_t i = 0;
        while (error_exceeds(sums->ulp_max, ulps[i]))
            i++;
        const struct classification classified = classify_lane(counter->job->out, part, i);
        counter_offer(counter, &classified, part->x[i], part->y[i]);
    }
    for (size_t i = 0; i < part->n && (i > 0 || beats(counter, &totals->worst_abs, sums->abs_max, part->x[0])); i++) {
        const double error = fabs((part->y[i] - part->r[i]) - part->rest[i]);
        if (!error_exceeds(sums->abs_max, error)) {
            offer(counter, &totals->worst_abs, error, part->x[i], part->y[i]);
            break;
        }
    }
}

void counter_offer_block(struct counter *counter, const struct block *block)
{
    const struct measurement sums = counter->job->lanes->measure(&counter->rounder, block->y, block->r, block->rest,
                                                                 counter->atol, counter->ulps, block->n);
    find_peaks(counter, block, counter->ulps, &sums);
}

/* An error within `doubt` of a level does not count as above it. */
static void find_reaches(struct counter *counter, uint64_t first, const double *ulps, size_t n, double largest,
                         double doubt)
{
    for (int level = 0; level < ERROR_LEVELS && counter->job->ranging == INPUT_X; level++) {
        const double limit = error_levels[level] + doubt;
        if (largest <= limit)
            return;
        struct reach *const reach = &counter->tally->totals.above[level];
        size_t low = 0, high = n - 1;
        while (!reach->any && ulps[low] <= limit)
            low++;
        while (ulps[high] <= limit)
            high--;
        reach_include(reach, (struct span){first + low, first + high});
    }
}

/* For the n errors in `ulps`, which come to `sum`. */
static void add_weighted(struct counter *counter, uint64_t first, size_t n, double sum)
{
    if (sum > 0 && counter->weight > 0)
        counter->tally->totals.weighted_sum +=
            counter->weight * (isnan(counter->even_weight)
                                   ? inputs_weigh(counter->inputs, counter->job->lanes, first, counter->ulps, n)
                                   : counter->even_weight * sum);
}

void counter_add_estimate(struct counter *counter, struct span span, const double *y, const struct estimate *sums,
                          const struct estimated *known)
{
    struct totals *const totals = &counter->tally->totals;
    note_measured(counter, span, y, known->y, known->r, known->excused);
    totals->misrounded += sums->misrounded;
    totals->ulp_sum += sums->ulp_sum;
    totals->bias_sum += sums->bias_sum;
    find_reaches(counter, span.first, counter->ulps, span_length(span), sums->ulp_max, known->doubt);
    add_weighted(counter, span.first, span_length(span), sums->ulp_sum);
}

static void offer_furthest_overflow(struct counter *counter, const struct block *part, double furthest)
{
    const struct format *const format = counter->job->out;
    const double most = shortfall_of(format, furthest, part->r[0]);
    size_t i = 0;
    while (error_exceeds(most, shortfall_of(format, part->y[i], part->r[i])))
        i++;
    offer(counter, &counter->tally->totals.shortfall, shortfall_of(format, part->y[i], part->r[i]), part->x[i],
          part->y[i]);
}

static bool add_if_summable(struct counter *counter, uint64_t first, const struct block *part, double *ulps)
{
    const struct lanes *const lanes = counter->job->lanes;
    struct measurement sums =
        lanes->measure(&counter->rounder, part->y, part->r, part->rest, counter->atol, ulps, part->n);
    if (!is_summable(counter, part, &sums))
        return false;
    struct totals *const totals = &counter->tally->totals;
    const struct classification classified = classify_lane(counter->job->out, part, 0);
    const struct span span = {first, first + part->n - 1};
    if (classified.measured) {
        note_measured(counter, span, part->y, (struct bounds){sums.y.lo, sums.y.hi}, part->r[0], sums.excused > 0);
        totals->misrounded += sums.misrounded;
        totals->ulp_sum += sums.ulp_sum;
        totals->bias_sum += part->r[0] == 0 ? sums.ulp_sum : sums.bias_sum;
        find_peaks(counter, part, ulps, &sums);
        find_reaches(counter, first, ulps, part->n, sums.ulp_max, 0);
    } else {
        note_classes(counter, span, &classified, false);
        totals->misrounded += classified.misrounded ? part->n : 0;
        offer_nonfinite(counter, &classified, part->x[part->x[0] < 0 ? part->n - 1 : 0]);
        if (classified.shortfall > 0)
            offer_furthest_overflow(counter, part, part->r[0] > 0 ? sums.y.lo : sums.y.hi);
        lanes->ramp(ulps, 0, 0, part->n);
    }
    return true;
}

static struct block part_of(const struct block *block, size_t start, size_t n)
{
    return (struct block){n, block->x + start, block->y + start, block->r + start, block->rest + start};
}

void counter_add_block(struct counter *counter, uint64_t first, const struct block *block)
{
    struct totals *const totals = &counter->tally->totals;
    const double sum_before = totals->ulp_sum;
    totals->ulp_sum = 0;
    /* The plain engine checks the vector loop too, and repeated values need each their own count. */
    const bool by_lanes = counter->job->engine == ENGINE_FAST && !counter->inputs->histogram;
    const size_t whole = by_lanes ? block->n / LANE_GROUP * LANE_GROUP : 0;
    const struct block all = part_of(block, 0, whole);
    size_t done = whole > SMALL_BLOCK && add_if_summable(counter, first, &all, counter->ulps) ? whole : 0;
    while (done < block->n) {
        const struct block part =
            part_of(block, done, done < whole ? size_min(SMALL_BLOCK, whole - done) : block->n - done);
        const bool added = done < whole && add_if_summable(counter, first + done, &part, counter->ulps + done);
        for (size_t i = 0; !added && i < part.n; i++) {
            const struct classification classified = classify_lane(counter->job->out, &part, i);
            add_unweighed(counter, (struct span){first + done + i, first + done + i}, &classified);
            counter_offer(counter, &classified, part.x[i], part.y[i]);
            counter->ulps[done + i] = classified.ulps;
        }
        done += part.n;
    }
    add_weighted(counter, first, block->n, totals->ulp_sum);
    totals->ulp_sum += sum_before;
}
