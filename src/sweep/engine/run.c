#include "sweep/engine/run.h"

#include "base/memory.h"
#include "sweep/engine/walk.h"

#include <math.h>
#include <stdlib.h>

enum { SAMPLES_PER_SEGMENT = 1 << 12, MOST_SAMPLE_SEGMENTS = 1 << 12 };

/* One row at work. A real kernel gets a batch for each task, and a last one with the special inputs. */
struct run {
    const struct row_spec *spec;
    const struct row_detail *detail;
    const struct run_options *options;
    struct segments *segments; /* a task for each */
    struct source *source;
    struct program program, stored; /* the row's own, and that of a backward kernel's y */
    struct row_job job;
    struct batches batches;
    struct walker **walkers;
};

static uint64_t inputs_for_each_x(const struct row_spec *spec)
{
    uint64_t count = 1;
    for (int k = 1; k < spec->input_count && !spec->samples; k++)
        count *= spec->inputs->count;
    return count;
}

uint64_t row_work(const struct row_spec *spec)
{
    return span_length(row_extent(spec)) * inputs_for_each_x(spec);
}

void segments_free(struct segments *segments)
{
    for (size_t i = 0; i < segments->count; i++) {
        tally_free(&segments->items[i].tally);
        free(segments->items[i].strips.items);
        free(segments->items[i].cells);
    }
    free(segments->items);
    *segments = (struct segments){0};
}

/* Neighbouring segments cost about the same, so dealing them out in turn evens the shards. */
static bool is_own_segment(const struct run_options *options, uint64_t number)
{
    return !options->shard || number % options->shard_count == options->shard - 1;
}

static void cut_segments(const struct run *run)
{
    const struct row_spec *const spec = run->spec;
    const struct row_detail *const detail = run->detail;
    const struct span whole = row_extent(spec);
    const uint64_t longest = spec->samples ? size_max(SAMPLES_PER_SEGMENT, spec->samples / MOST_SAMPLE_SEGMENTS)
                                           : size_max(1, MAX_BATCH / inputs_for_each_x(spec));
    size_t cut = 0;
    for (uint64_t first = whole.first, last, number = 0; first <= whole.last; first = last + 1) {
        const struct span binade = spec->samples ? whole : inputs_binade(spec->inputs, first);
        last = size_min(size_min(first + longest - 1 - (first - binade.first) % longest, binade.last), whole.last);
        while (cut < detail->cut_count && detail->cuts[cut] <= first)
            cut++;
        if (cut < detail->cut_count && !spec->samples)
            last = size_min(last, detail->cuts[cut] - 1);
        if (is_own_segment(run->options, number++))
            APPEND(run->segments->items, run->segments->count,
                   (struct segment){.span = {first, last}, .tally.totals = totals_empty()});
    }
}

static size_t fill_batch(const void *context, size_t batch, float *x)
{
    const struct run *const run = context;
    const struct row_spec *const spec = run->spec;
    if (batch == run->segments->count) {
        double special[SPECIAL_INPUTS];
        const size_t count = row_special_inputs(spec, special);
        for (size_t i = 0; i < count; i++)
            x[i] = (float)special[i];
        return count;
    }
    const struct span span = run->segments->items[batch].span;
    if (spec->input_count > 1)
        return list_pairs(spec, run->options->seed, span, x);
    const size_t n = span_length(span);
    const double first = row_x(spec, span.first), step = format_spacing(&spec->inputs->format, first);
    if (spec->inputs->histogram)
        memcpy(x, spec->inputs->histogram->values + span.first, n * sizeof *x);
    else
        run->options->lanes->ramp_floats(x, first, step, n);
    x[n - 1] = (float)row_x(spec, span.last); /* it may be -0 */
    return n;
}

static double exact_at(const void *context, const float *given)
{
    const struct row_job *const job = &((const struct run *)context)->job;
    const double input[INPUT_COUNT] = {given[INPUT_X], job->ranging == INPUT_U ? given[INPUT_U] : 0};
    if (!isfinite(input[INPUT_X]))
        return NAN;
    struct evaluator evaluator = {0};
    const struct exact_result exact = reference_at(&evaluator, piece_cache_formula(job->reference), input, job->out);
    evaluator_free(&evaluator);
    return exact.value;
}

static bool stored_values(const void *context, size_t thread, size_t batch, const float *x, float *y, size_t n,
                          struct error *error)
{
    const struct run *const run = context;
    struct source *const forward = run->spec->stored.source;
    if (forward && !forward->fetch(forward, thread, batch, x, y, n, error))
        return false;
    const size_t arity = (size_t)run->spec->input_count;
    double *const values = allocate(run->stored.count + 1, sizeof *values);
    struct evaluator evaluator = {0};
    for (size_t i = 0; i < n; i++) {
        const double input[INPUT_COUNT] = {x[i * arity], x[i * arity + arity - 1]};
        y[i] = (float)format_round(run->job.out, forward ? y[i] : program_run(&run->stored, input, values, &evaluator));
    }
    evaluator_free(&evaluator);
    free(values);
    return true;
}

static bool begin_source(struct source *source, const struct run *run, size_t threads, struct error *error)
{
    return !source || !source->begin || source->begin(source, &run->batches, threads, error);
}

static bool end_source(struct source *source, bool complete, struct error *error)
{
    return !source || !source->end || source->end(source, complete, error);
}

/* For a run with its first four fields set. */
static bool run_start(struct run *run, size_t threads, struct error *error)
{
    const struct row_spec *const spec = run->spec;
    const struct run_options *const options = run->options;
    run->job = (struct row_job){options->engine,
                                options->lanes,
                                &spec->inputs->format,
                                &spec->format,
                                NULL,
                                spec->reference,
                                (enum input)(spec->input_count - 1)};
    run->walkers = allocate(options->threads, sizeof(struct walker *));
    if (spec->implementation.text) {
        run->program = program_compile(&spec->implementation.formula, &spec->arithmetic, run->job.in, run->job.out,
                                       options->caches);
        run->job.program = &run->program;
    }
    cut_segments(run);
    if (spec->arithmetic.kind != ARITHMETIC_EXTERNAL)
        return true;
    run->source = spec->source;
    if (spec->stored.formula.expr)
        run->stored = program_compile_outcome(&spec->stored.formula, &spec->stored.arithmetic, run->job.in,
                                              run->job.out, options->caches, 0);
    run->batches = (struct batches){.count = run->segments->count + 1,
                                    .fill = fill_batch,
                                    .context = run,
                                    .in = run->job.in,
                                    .out = run->job.out,
                                    .inputs = row_work(spec),
                                    .exact = exact_at,
                                    .stored = stored_values};
    return begin_source(spec->stored.source, run, threads, error) && begin_source(run->source, run, threads, error);
}

static bool run_stop(struct run *run, bool complete, struct error *error)
{
    bool ok = end_source(run->source, complete, error);
    ok = end_source(run->spec->stored.source, complete && ok, error) && ok;
    program_free(&run->stored);
    for (size_t i = 0; i < run->options->threads; i++)
        walker_free(run->walkers[i]);
    free(run->walkers);
    program_free(&run->program);
    return ok;
}

/* The thread's walker, holding a real kernel's results for the batch; NULL on failure. */
static struct walker *walker_for(struct run *run, size_t thread, size_t batch, struct error *error)
{
    if (!run->walkers[thread])
        run->walkers[thread] = walker_new(run->spec, run->options, &run->job);
    struct walker *const walker = run->walkers[thread];
    if (!run->source)
        return walker;
    struct batch_room room = walker->own_room;
    if (run->source->lend)
        run->source->lend(run->source, thread, &room);
    const size_t n = fill_batch(run, batch, room.x);
    if (!run->source->fetch(run->source, thread, batch, room.x, room.y, n, error))
        return NULL;
    walker->batch_y = room.y;
    if (batch < run->segments->count)
        source_observe(run->source, walker->batch_y, n);
    return walker;
}

static bool run_task(void *context, size_t thread, size_t task, struct error *error)
{
    struct run *const run = context;
    struct segment *const segment = &run->segments->items[task];
    struct walker *const walker = walker_for(run, thread, task, error);
    if (!walker)
        return false;
    walker->counter.tally = &segment->tally;
    if (run->spec->samples) {
        walk_samples(walker, segment);
    } else if (run->spec->input_count > 1) {
        walk_tuples(walker, run->detail, segment);
    } else {
        walk_span(walker, segment->span, walker->batch_y);
        counter_finish(&walker->counter);
    }
    progress_advance(run->options->progress, span_length(segment->span) * inputs_for_each_x(run->spec));
    return true;
}

static bool run_specials(struct run *run, struct error *error)
{
    struct walker *const walker = walker_for(run, 0, run->segments->count, error);
    double x[SPECIAL_INPUTS];
    for (size_t i = 0, count = row_special_inputs(run->spec, x); walker && i < count; i++) {
        const double input[INPUT_COUNT] = {x[i]};
        run->segments->special_y[i] =
            worker_run_point(walker->worker, input, run->source ? &walker->batch_y[i] : NULL).y[0];
    }
    return walker != NULL;
}

bool row_run(const struct row_spec *spec, const struct row_detail *detail, const struct run_options *options,
             struct segments *segments, struct error *error)
{
    struct run run = {.spec = spec, .detail = detail, .options = options, .segments = segments};
    const bool ok = run_start(&run, options->threads, error) &&
                    parallel_for(options->threads, segments->count, run_task, &run, error) && run_specials(&run, error);
    return run_stop(&run, ok, error) && ok;
}

static bool visit_segment(struct walker *walker, struct span span, block_visitor *visit, void *context)
{
    worker_plan(walker->worker, row_x(walker->spec, span.first), row_x(walker->spec, span.last));
    for (uint64_t first = span.first; first <= span.last; first += BLOCK) {
        const size_t n = size_min(BLOCK, span.last - first + 1);
        for (size_t i = 0; i < n; i++)
            walker->x[i] = row_x(walker->spec, first + i);
        const float *const outside = walker->batch_y ? walker->batch_y + (first - span.first) : NULL;
        const struct block block = worker_run(walker->worker, walker->x, outside, n);
        progress_advance(walker->options->progress, n);
        if (!visit(context, &block))
            return false;
    }
    return true;
}

bool row_visit(const struct row_spec *spec, const struct run_options *options, block_visitor *visit, void *context,
               struct error *error)
{
    if (spec->input_count > 1)
        return fail_input(error, "%.200s has several inputs, and this takes one; fix u with --up NUMBER or --up x",
                          spec->function->name);
    progress_expect(options->progress, span_length(spec->span));
    const struct row_detail no_detail = {0};
    struct segments segments = {0};
    struct run run = {.spec = spec, .detail = &no_detail, .options = options, .segments = &segments};
    bool ok = run_start(&run, 1, error), wanted = true;
    for (size_t task = 0; ok && wanted && task < segments.count; task++) {
        struct walker *const walker = walker_for(&run, 0, task, error);
        ok = walker != NULL;
        wanted = ok && visit_segment(walker, segments.items[task].span, visit, context);
    }
    ok = ok && (!wanted || run_specials(&run, error));
    ok = run_stop(&run, ok && wanted, error) && ok;
    segments_free(&segments);
    return ok;
}
