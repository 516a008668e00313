/* Formulas of several inputs. The last input ranges, and the engine sees the others as constants. */
#include "sweep/engine/walk.h"

#include "base/bounds.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

static void fix_inputs(struct walker *walker, const uint64_t position[INPUT_COUNT])
{
    struct counter *const counter = &walker->counter;
    counter->weight = 1;
    for (int k = 0; k < walker->spec->input_count - 1; k++) {
        counter->position[k] = position[k];
        counter->input[k] = row_x(walker->spec, position[k]);
        counter->weight *= inputs_mass(walker->spec->inputs, (struct span){position[k], position[k]});
    }
}

/* Cuts the span where walk_span needs it cut. Zero goes apart, since a plan learns little from a range that has it. */
static void walk_column(struct walker *walker, struct span column, const float *outside)
{
    const struct inputs *const inputs = walker->spec->inputs;
    const uint64_t zero = format_rank(&inputs->format, 0), negatives = inputs->count - zero - 1;
    for (uint64_t first = column.first, last; first <= column.last; first = last + 1) {
        if (!inputs->values)
            last = inputs_binade(inputs, first).last;
        else if (first < negatives)
            last = negatives - 1;
        else
            last = first <= zero ? first : column.last;
        last = size_min(last, column.last);
        walk_span(walker, (struct span){first, last}, outside ? outside + first : NULL);
    }
    counter_finish(&walker->counter);
}

static struct cell cell_of(const struct totals *totals)
{
    struct cell cell = {.max_ulp = (float)fmin(totals->worst.error, 1e38)};
    for (int c = 0; c < CLASS_COUNT; c++)
        cell.classes |= (unsigned)(totals->classes[c].count > 0) << c;
    return cell;
}

/* The values of the last input are tallied in columns: those of the map; or the negative ones and the zeros, if the
 * positive ones mirror them; or else just one. */
static size_t cut_columns(const struct walker *walker, bool map, struct span columns[MAP_CELLS])
{
    const struct inputs *const inputs = walker->spec->inputs;
    const uint64_t negatives = inputs_below(inputs, 0);
    size_t count = 0;
    while (map && count < MAP_CELLS && map_part((struct span){0, inputs->count - 1}, count, &columns[count]))
        count++;
    if (!map && walker->mirrors)
        columns[count++] = (struct span){0, negatives - 1};
    if (!map)
        columns[count++] = walker->mirrors ? (struct span){negatives, inputs->count - 1 - negatives}
                                           : (struct span){0, inputs->count - 1};
    return count;
}

static void mirror_strips(struct strips *strips, size_t from, uint32_t last_position)
{
    for (size_t i = strips->count; i-- > from;) {
        const struct strip strip = strips->items[i];
        APPEND(strips->items, strips->count,
               (struct strip){
                   {strip.position[0], strip.position[1]}, last_position - strip.last, last_position - strip.first});
    }
}

void walk_tuples(struct walker *walker, const struct row_detail *detail, struct segment *segment)
{
    const struct row_spec *const spec = walker->spec;
    const uint64_t values = spec->inputs->count, middles = spec->input_count == 3 ? values : 1;
    const bool mirrored = walker->mirrors && !detail->map;
    struct span columns[MAP_CELLS];
    const size_t column_count = cut_columns(walker, detail->map, columns);
    struct tally *const tallies = allocate(column_count, sizeof *tallies);
    for (size_t j = 0; j < column_count; j++)
        tallies[j].totals = totals_empty();
    walker->counter.strips = &segment->strips;
    for (uint64_t i = 0; i < span_length(segment->span) * middles; i++) {
        fix_inputs(walker, (const uint64_t[INPUT_COUNT]){segment->span.first + i / middles, i % middles});
        worker_fix(walker->worker, walker->counter.input);
        const size_t earlier_strips = segment->strips.count;
        for (size_t j = 0; j < column_count; j++) {
            walker->counter.tally = &tallies[j];
            walk_column(walker, columns[j], walker->batch_y ? walker->batch_y + i * values : NULL);
        }
        if (mirrored)
            mirror_strips(&segment->strips, earlier_strips, (uint32_t)values - 1);
    }
    segment->cells = detail->map ? allocate(MAP_CELLS, sizeof *segment->cells) : NULL;
    for (size_t j = 0; j < column_count; j++) {
        tally_merge(&segment->tally, &tallies[j]);
        if (segment->cells)
            segment->cells[j] = cell_of(&tallies[j].totals);
    }
    if (mirrored) {
        const struct totals positives = totals_mirrored(tallies[0].totals, walker->job->ranging);
        totals_merge(&segment->tally.totals, &positives);
    }
    free(tallies);
}

/* SplitMix64's output at a point of its sequence, as a number in (0, 1). */
static double uniform_at(uint64_t seed, uint64_t index)
{
    uint64_t z = seed * UINT64_C(0xD1342543DE82EF95) + (index + 1) * UINT64_C(0x9E3779B97F4A7C15);
    z = (z ^ z >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    z = (z ^ z >> 27) * UINT64_C(0x94D049BB133111EB);
    return ((double)((z ^ z >> 31) >> 12) + 0.5) * 0x1p-52;
}

static uint64_t position_at(const struct inputs *inputs, struct span span, double share)
{
    const double wanted = share * inputs_mass(inputs, span);
    struct bisection search = {span.first, span.last};
    while (search.lo < search.hi)
        bisection_halve(&search, inputs_mass(inputs, (struct span){span.first, bisection_middle(search)}) < wanted);
    return search.lo;
}

static void draw_sample(const struct row_spec *spec, uint64_t seed, uint64_t sample, uint64_t position[INPUT_COUNT])
{
    for (int k = 0; k < spec->input_count; k++)
        position[k] = position_at(spec->inputs, k == INPUT_X ? spec->span : (struct span){0, spec->inputs->count - 1},
                                  uniform_at(seed, sample * INPUT_COUNT + (uint64_t)k));
}

size_t list_pairs(const struct row_spec *spec, uint64_t seed, struct span segment, float *pairs)
{
    const uint64_t for_each_x = spec->samples ? 1 : spec->inputs->count;
    size_t count = 0;
    for (uint64_t i = segment.first; i <= segment.last; i++) {
        uint64_t position[INPUT_COUNT] = {i};
        if (spec->samples)
            draw_sample(spec, seed, i, position);
        const float x = (float)row_x(spec, position[INPUT_X]);
        for (uint64_t j = 0; j < for_each_x; j++, count++) {
            pairs[2 * count] = x;
            pairs[2 * count + 1] = (float)row_x(spec, position[INPUT_U] + j);
        }
    }
    return count;
}

/* Samples are drawn from the distribution, so each weighs the same. */
void walk_samples(struct walker *walker, struct segment *segment)
{
    const struct row_spec *const spec = walker->spec;
    struct counter *const counter = &walker->counter;
    const enum input last = walker->job->ranging;
    segment->tally.totals.reversals.uncounted = true;
    const double weight = inputs_mass(spec->inputs, spec->span) / (double)spec->samples;
    for (uint64_t sample = segment->span.first; sample <= segment->span.last; sample++) {
        uint64_t position[INPUT_COUNT] = {0};
        draw_sample(spec, walker->options->seed, sample, position);
        const struct span own = {position[last], position[last]};
        fix_inputs(walker, position);
        counter->weight = weight / inputs_mass(spec->inputs, own);
        counter->input[last] = row_x(spec, position[last]);
        const float *const outside = walker->batch_y ? &walker->batch_y[sample - segment->span.first] : NULL;
        const struct block block = worker_run_point(walker->worker, counter->input, outside);
        const struct classification classified = classify_lane(&spec->format, &block, 0);
        counter_add_alike(counter, own, &classified);
        counter_offer(counter, &classified, block.x[0], block.y[0]);
        counter_finish(counter);
    }
}
