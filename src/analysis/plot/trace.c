#include "analysis/plot/trace.h"

#include "base/memory.h"

#include <math.h>

struct recorder {
    struct trace *trace;
    const struct format *format;
};

static bool record_block(void *context, const struct block *block)
{
    const struct recorder *const recorder = context;
    struct trace *const trace = recorder->trace;
    for (size_t i = 0; i < block->n && trace->count < TRACE_POINTS; i++)
        trace->computed[trace->count++] =
            (struct step_point){block->x[i], block->y[i], classify_lane(recorder->format, block, i).classes};
    return true;
}

static double spread(const struct scale *scale, size_t index)
{
    return scale_value(scale, (double)index / (TRACE_POINTS - 1));
}

static size_t choose_inputs(const struct row *row, const struct scale *scale, bool all, float values[TRACE_POINTS])
{
    size_t count = 0;
    for (uint64_t i = 0, next = row->span.first; i < TRACE_POINTS && next <= row->span.last; i++) {
        const uint64_t position =
            all || i == 0 ? next : size_min(inputs_below(row->inputs, spread(scale, i)), row->span.last);
        if (position >= next) {
            values[count++] = (float)row_x(row, position);
            next = position + 1;
        }
    }
    return count;
}

bool trace_row(const struct sweep *sweep, const struct row *row, const struct scale *scale, struct trace *trace,
               struct error *error)
{
    struct evaluator evaluator = {0};
    for (size_t i = 0; i < TRACE_POINTS; i++) {
        const double input[INPUT_COUNT] = {spread(scale, i)};
        trace->exact[i] = (struct point){
            input[0], reference_at(&evaluator, piece_cache_formula(row->reference), input, &row->format).value};
    }
    evaluator_free(&evaluator);

    /* The chosen inputs pose as data, so that real kernels serve too. They are too few to repay the fast engine. */
    float values[TRACE_POINTS];
    uint64_t before[TRACE_POINTS + 1];
    for (size_t i = 0; i <= TRACE_POINTS; i++)
        before[i] = i;
    trace->complete = span_length(row->span) <= TRACE_POINTS;
    trace->count = 0;
    const struct histogram histogram = {choose_inputs(row, scale, trace->complete, values), values, before};
    struct inputs *const inputs = inputs_new(&row->inputs->format, &sweep->distribution, &histogram);
    struct sweep plain = *sweep;
    plain.engine = ENGINE_MPFR;
    struct row few = *row;
    few.inputs = inputs;
    few.span = (struct span){0, histogram.count - 1};
    few.cut_count = 0;
    struct recorder recorder = {trace, &row->format};
    const bool ok = sweep_visit(&plain, &few, record_block, &recorder, error);
    inputs_free(inputs);
    return ok;
}
