#include "analysis/walk.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

struct walker *walker_new(const struct sweep *sweep, const struct row *row, const struct job *job)
{
    struct walker *const walker = allocate_aligned(1, sizeof *walker);
    walker->sweep = sweep;
    walker->row = row;
    walker->job = job;
    walker->worker = worker_new(job);
    counter_start(&walker->counter, job, row->inputs, sweep->atol);
    if (row->arithmetic.kind == ARITHMETIC_EXTERNAL) {
        walker->batch_x = allocate(MAX_BATCH, sizeof(float));
        walker->batch_y = allocate(MAX_BATCH, sizeof(float));
    }
    return walker;
}

void walker_free(struct walker *walker)
{
    if (!walker)
        return;
    worker_free(walker->worker);
    free(walker->batch_x);
    free(walker->batch_y);
    free(walker);
}

static void walk_blocks(struct walker *walker, struct span span, const float *outside)
{
    counter_expect(&walker->counter, span);
    for (uint64_t first = span.first; first <= span.last; first += BLOCK) {
        const size_t n = size_min(BLOCK, span.last - first + 1);
        const double *const x = inputs_block(walker->row->inputs, walker->job->lanes, first, n, walker->x);
        const struct block block = worker_run(walker->worker, x, outside ? outside + (first - span.first) : NULL, n);
        counter_add_block(&walker->counter, first, &block);
    }
}

/* The two ends go singly: they settle a flat span, and they are where a power of two or a zero weighs differently. */
void walk_span(struct walker *walker, struct span span, const float *outside)
{
    struct counter *const counter = &walker->counter;
    const double x[] = {row_x(walker->row, span.first), row_x(walker->row, span.last)};
    const bool flat = worker_plan(walker->worker, x[0], x[1]) && !outside;
    memcpy(walker->x, x, sizeof x);
    const float outside_ends[] = {outside ? outside[0] : 0, outside ? outside[span.last - span.first] : 0};
    const struct block ends = worker_run(walker->worker, walker->x, outside ? outside_ends : NULL, 2);
    const double y[] = {ends.y[0], ends.y[1]};
    const struct verdict low = judge_lane(walker->job->out, &ends, 0), high = judge_lane(walker->job->out, &ends, 1);

    counter_add_alike(counter, (struct span){span.first, span.first}, &low, x[0], y[0]);
    if (span_length(span) > 2) {
        const struct span inside = {span.first + 1, span.last - 1};
        struct verdict between = low;
        between.ulps = (low.ulps + high.ulps) / 2;
        if (flat && counter_agree(counter, &low, &high))
            counter_add_alike(counter, inside, &between, NAN, NAN);
        else
            walk_blocks(walker, inside, outside ? outside + 1 : NULL);
    }
    if (span_length(span) > 1)
        counter_add_alike(counter, (struct span){span.last, span.last}, &high, x[1], y[1]);
}
