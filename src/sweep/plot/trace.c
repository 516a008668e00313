#include "sweep/plot/trace.h"

#include "base/memory.h"
#include "sweep/engine/each_input.h"
#include "sweep/groups.h"
#include "sweep/plot/bins.h"

#include <math.h>

static bool record_input(void *context, const struct input_result *result)
{
    struct trace *const trace = context;
    trace->computed[trace->count++] = (struct step_point){result->x, result->y, result->classified.classes};
    return true;
}

static double spread(const struct scale *scale, size_t index)
{
    return scale_value(scale, (double)index / (TRACE_POINTS - 1));
}

static size_t choose_inputs(const struct row_spec *spec, const struct scale *scale, bool all,
                            float values[TRACE_POINTS])
{
    size_t count = 0;
    for (uint64_t i = 0, next = spec->span.first; i < TRACE_POINTS && next <= spec->span.last; i++) {
        const uint64_t position =
            all || i == 0 ? next : size_min(inputs_below(spec->inputs, spread(scale, i)), spec->span.last);
        if (position >= next) {
            values[count++] = (float)row_x(spec, position);
            next = position + 1;
        }
    }
    return count;
}

static struct scale trace_scale(const struct sweep *sweep, const struct row_spec *spec)
{
    struct scale x = row_x_scale(sweep, spec);
    if (x.lo < -1 && x.hi > 1)
        x.linear_below = 1;
    x.squeeze = 0; /* it would put bends in the curves */
    return x;
}

static bool trace_row(const struct sweep *sweep, const struct row_spec *spec, struct trace *trace, struct error *error)
{
    trace->x = trace_scale(sweep, spec);
    const struct scale *const scale = &trace->x;
    struct evaluator evaluator = {0};
    for (size_t i = 0; i < TRACE_POINTS; i++) {
        const double input[INPUT_COUNT] = {spread(scale, i)};
        trace->exact[i] = (struct point){
            input[0], reference_at(&evaluator, piece_cache_formula(spec->reference), input, &spec->format).value};
    }
    evaluator_free(&evaluator);

    /* The chosen inputs pose as data, so that real kernels serve too. They are too few to repay the fast engine. */
    float values[TRACE_POINTS];
    uint64_t before[TRACE_POINTS + 1];
    for (size_t i = 0; i <= TRACE_POINTS; i++)
        before[i] = i;
    trace->complete = span_length(spec->span) <= TRACE_POINTS;
    trace->count = 0;
    const struct histogram histogram = {choose_inputs(spec, scale, trace->complete, values), values, .before = before};
    struct inputs *const inputs = inputs_new(&spec->inputs->format, &sweep->distribution, &histogram);
    struct run_options plain = sweep->run;
    plain.engine = ENGINE_MPFR;
    struct row_spec few = row_within(spec, (struct span){0, histogram.count - 1});
    few.inputs = inputs;
    const bool ok = row_each_input(&few, &plain, record_input, trace, error);
    inputs_free(inputs);
    return ok;
}

bool sweep_trace(const struct sweep *sweep, struct trace *traces, struct error *error)
{
    const struct subject all = subject_of(sweep);
    for (struct group group = {0}; subject_next_group(&all, &group);) {
        for (size_t i = 0; i < (all.count > 1 ? 1 : group.count); i++) {
            const struct row *const row = group_layer(&group, i);
            if (!trace_row(sweep, row->spec, &traces[row - sweep->rows], error))
                return false;
        }
    }
    return true;
}
