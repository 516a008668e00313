/* Runs rows: cuts each into segments, and spreads those over the threads. */
#include "analysis/sweep/sweep.h"

#include "analysis/sweep/walk.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum { SAMPLES_PER_SEGMENT = 1 << 12, MOST_SAMPLE_SEGMENTS = 1 << 12 };

/* One row at work. A real kernel gets a batch for each task, and a last one with the special inputs. */
struct run {
    const struct sweep *sweep;
    struct row *row;
    struct source *source;
    struct program program;
    struct job job;
    struct batches batches;
    size_t *tasks; /* the segments that are this shard's */
    size_t task_count;
    struct walker **walkers;
};

static uint64_t inputs_for_each_x(const struct row *row)
{
    uint64_t count = 1;
    for (int k = 1; k < row->input_count && !row->samples; k++)
        count *= row->inputs->count;
    return count;
}

static void cut_segments(struct row *row)
{
    const struct span whole = row_extent(row);
    const uint64_t longest = row->samples ? size_max(SAMPLES_PER_SEGMENT, row->samples / MOST_SAMPLE_SEGMENTS)
                                          : size_max(1, MAX_BATCH / inputs_for_each_x(row));
    struct span part;
    for (size_t i = 1; row->wants_map && map_part(row->span, i, &part); i++)
        row_add_cut(row, part.first);
    size_t cut = 0;
    for (uint64_t first = whole.first, last; first <= whole.last; first = last + 1) {
        const struct span binade = row->samples ? whole : inputs_binade(row->inputs, first);
        last = size_min(size_min(first + longest - 1 - (first - binade.first) % longest, binade.last), whole.last);
        while (cut < row->cut_count && row->cuts[cut] <= first)
            cut++;
        if (cut < row->cut_count && !row->samples)
            last = size_min(last, row->cuts[cut] - 1);
        APPEND(row->segments, row->segment_count,
               (struct segment){.span = {first, last}, .tally.totals = totals_empty()});
    }
}

static size_t fill_batch(const void *context, size_t batch, float *x)
{
    const struct run *const run = context;
    const struct row *const row = run->row;
    if (batch == run->task_count) {
        for (size_t i = 0; i < row->special_count; i++)
            x[i] = (float)row->special[i].x;
        return row->special_count;
    }
    const struct span span = row->segments[run->tasks[batch]].span;
    const size_t n = span_length(span);
    const double first = row_x(row, span.first), step = format_spacing(&row->inputs->format, first);
    for (int32_t i = 0; i < (int32_t)n; i++)
        x[i] =
            row->inputs->histogram ? row->inputs->histogram->values[span.first + (size_t)i] : (float)(first + i * step);
    x[n - 1] = (float)row_x(row, span.last); /* it may be -0 */
    return n;
}

static bool run_start(struct run *run, const struct sweep *sweep, struct row *row, size_t threads, struct error *error)
{
    *run = (struct run){.sweep = sweep,
                        .row = row,
                        .job = {sweep->engine, sweep->lanes, &row->inputs->format, &row->format, NULL, row->reference,
                                (enum input)(row->input_count - 1)},
                        .walkers = allocate(sweep->threads, sizeof(struct walker *))};
    if (row->implementation.text) {
        run->program =
            program_compile(&row->implementation.formula, &row->arithmetic, run->job.in, run->job.out, sweep->caches);
        run->job.program = &run->program;
    }
    row_list_specials(row);
    cut_segments(row);
    for (size_t i = 0; i < row->segment_count; i++)
        if (sweep_takes(sweep, i))
            APPEND(run->tasks, run->task_count, i);
    if (row->arithmetic.kind != ARITHMETIC_EXTERNAL)
        return true;
    run->source = sweep->request.source;
    run->batches = (struct batches){run->task_count + 1, fill_batch, run, run->job.in, run->job.out};
    return !run->source->begin || run->source->begin(run->source, &run->batches, threads, error);
}

static bool run_stop(struct run *run, bool complete, struct error *error)
{
    const bool ok = !run->source || !run->source->end || run->source->end(run->source, complete, error);
    for (size_t i = 0; i < run->sweep->threads; i++)
        walker_free(run->walkers[i]);
    free(run->walkers);
    free(run->tasks);
    program_free(&run->program);
    return ok;
}

/* The thread's walker, holding a real kernel's results for the batch; NULL on failure. */
static struct walker *walker_for(struct run *run, size_t thread, size_t batch, struct error *error)
{
    if (!run->walkers[thread])
        run->walkers[thread] = walker_new(run->sweep, run->row, &run->job);
    struct walker *const walker = run->walkers[thread];
    if (!run->source)
        return walker;
    const size_t n = fill_batch(run, batch, walker->batch_x);
    return run->source->fetch(run->source, thread, batch, walker->batch_x, walker->batch_y, n, error) ? walker : NULL;
}

static bool run_task(void *context, size_t thread, size_t task, struct error *error)
{
    struct run *const run = context;
    struct segment *const segment = &run->row->segments[run->tasks[task]];
    struct walker *const walker = walker_for(run, thread, task, error);
    if (!walker)
        return false;
    walker->counter.tally = &segment->tally;
    if (run->row->samples) {
        walk_samples(walker, segment);
    } else if (run->row->input_count > 1) {
        walk_tuples(walker, segment);
    } else {
        walk_span(walker, segment->span, walker->batch_y);
        counter_finish(&walker->counter);
    }
    progress_advance(run->sweep->request.progress, span_length(segment->span) * inputs_for_each_x(run->row));
    return true;
}

static bool run_specials(struct run *run, struct error *error)
{
    struct walker *const walker = walker_for(run, 0, run->task_count, error);
    for (size_t i = 0; walker && i < run->row->special_count; i++) {
        struct special *const special = &run->row->special[i];
        const double input[INPUT_COUNT] = {special->x};
        special->y = worker_run_point(walker->worker, input, run->source ? &walker->batch_y[i] : NULL).y[0];
    }
    return walker != NULL;
}

bool row_run(const struct sweep *sweep, struct row *row, struct error *error)
{
    struct run run;
    bool ok = run_start(&run, sweep, row, sweep->threads, error) &&
              parallel_for(sweep->threads, run.task_count, run_task, &run, error) && run_specials(&run, error);
    ok = run_stop(&run, ok, error) && ok;
    if (ok && !sweep->shard)
        row_conclude(sweep, row);
    return ok;
}

void sweep_announce(const struct sweep *sweep)
{
    for (size_t i = 0; i < sweep->row_count; i++) {
        const struct row *const row = &sweep->rows[i];
        const uint64_t work = span_length(row_extent(row)) * inputs_for_each_x(row);
        progress_expect(sweep->request.progress, work / (sweep->shard ? sweep->shard_count : 1));
    }
}

bool sweep_run(struct sweep *sweep, struct error *error)
{
    sweep_announce(sweep);
    for (size_t i = 0; i < sweep->row_count; i++)
        if (!row_run(sweep, &sweep->rows[i], error))
            return false;
    return true;
}

static bool visit_segment(struct walker *walker, struct span span, block_visitor *visit, void *context)
{
    worker_plan(walker->worker, row_x(walker->row, span.first), row_x(walker->row, span.last));
    for (uint64_t first = span.first; first <= span.last; first += BLOCK) {
        const size_t n = size_min(BLOCK, span.last - first + 1);
        for (size_t i = 0; i < n; i++)
            walker->x[i] = row_x(walker->row, first + i);
        const float *const outside = walker->batch_y ? walker->batch_y + (first - span.first) : NULL;
        const struct block block = worker_run(walker->worker, walker->x, outside, n);
        progress_advance(walker->sweep->request.progress, n);
        if (!visit(context, &block))
            return false;
    }
    return true;
}

bool sweep_visit(const struct sweep *sweep, const struct row *row, block_visitor *visit, void *context,
                 struct error *error)
{
    if (row->input_count > 1)
        return fail_input(error, "%.200s has several inputs, and this takes one; fix u with --up NUMBER or --up x",
                          row->function->name);
    struct row own = *row;
    own.segments = NULL;
    own.segment_count = 0;
    own.wants_map = false;
    progress_expect(sweep->request.progress, span_length(row->span));
    struct run run;
    bool ok = run_start(&run, sweep, &own, 1, error), wanted = true;
    for (size_t task = 0; ok && wanted && task < run.task_count; task++) {
        struct walker *const walker = walker_for(&run, 0, task, error);
        ok = walker != NULL;
        wanted = ok && visit_segment(walker, own.segments[run.tasks[task]].span, visit, context);
    }
    ok = ok && (!wanted || run_specials(&run, error));
    ok = run_stop(&run, ok && wanted, error) && ok;
    row_free_segments(&own);
    return ok;
}
