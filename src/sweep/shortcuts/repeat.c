/* Where doubling x multiplies both y and r by one power of two, the errors in ULP repeat from binade to binade. A
 * segment then takes its figures from its model: the lowest segment that an unbroken chain of such steps leads to. The
 * model depends on nothing but the row, so threads and shards cannot change the result. */
#include "sweep/engine/walk.h"

#include "base/memory.h"

#include <math.h>

enum pattern_state { PATTERN_UNSEEN, PATTERN_LINKED, PATTERN_COUNTED, PATTERN_USELESS };

/* One for each whole segment of the input format. The figures are filled in for a model, and leave out its ends. */
struct pattern {
    enum pattern_state state;
    uint64_t model; /* its first position */
    uint64_t misrounded;
    double ulp_sum, bias_sum;
    struct reach above[ERROR_LEVELS];
    struct reversals reversals;
    uint64_t worst, worst_abs; /* positions */
};

static uint64_t binade_length(const struct walker *walker)
{
    return UINT64_C(1) << walker->job->in->frac_bits;
}

static uint64_t segment_length(const struct walker *walker)
{
    return size_min(MAX_BATCH, binade_length(walker));
}

static struct span inside_of(const struct walker *walker, uint64_t first)
{
    return (struct span){first + 1, first + segment_length(walker) - 2};
}

/* With degree 0, only r's tail says which way it moves. */
static bool repeats_binade_before(struct walker *walker, uint64_t first)
{
    if (first < binade_length(walker))
        return false;
    const struct span own = inside_of(walker, first), before = inside_of(walker, first - binade_length(walker));
    const bool negative = row_x(walker->spec, own.first) < 0;
    const struct span near = negative ? own : before, far = negative ? before : own;
    const double lo = row_x(walker->spec, near.first), hi = row_x(walker->spec, near.last);
    if (row_x(walker->spec, far.first) != 2 * lo || row_x(walker->spec, far.last) != 2 * hi)
        return false;
    const double degree = worker_degree(walker->worker, lo, hi);
    return degree > 0 || (degree == 0 && !walker->counts_reversals);
}

static struct pattern *pattern_at(struct walker *walker, uint64_t first)
{
    if (!walker->patterns)
        walker->patterns = allocate(walker->spec->inputs->count / segment_length(walker) + 1, sizeof(struct pattern));
    struct pattern *const pattern = &walker->patterns[first / segment_length(walker)];
    if (pattern->state == PATTERN_UNSEEN) {
        pattern->state = PATTERN_LINKED;
        pattern->model =
            repeats_binade_before(walker, first) ? pattern_at(walker, first - binade_length(walker))->model : first;
    }
    return pattern;
}

/* A model serves only if all its inputs are measured and in no class. */
static void count_model(struct walker *walker, struct pattern *model)
{
    struct counter *const counter = &walker->counter;
    const struct counter interrupted = *counter;
    struct tally tally = {.totals = totals_empty()};
    counter_start(counter, walker->job, walker->spec->inputs, -1);
    counter->tally = &tally;
    counter->weight = 0;
    walk_inside(walker, inside_of(walker, model->model));
    counter_finish(counter);
    *counter = interrupted;

    const struct totals *const totals = &tally.totals;
    bool plain = totals->measured.count == totals->inputs;
    for (int c = 0; c < CLASS_COUNT; c++)
        plain &= totals->classes[c].count == 0;
    *model = (struct pattern){plain ? PATTERN_COUNTED : PATTERN_USELESS,
                              model->model,
                              totals->misrounded,
                              totals->ulp_sum,
                              totals->bias_sum,
                              {totals->above[ABOVE_HALF], totals->above[ABOVE_ONE]},
                              totals->reversals,
                              format_rank(walker->job->in, totals->worst.input[INPUT_X]),
                              format_rank(walker->job->in, totals->worst_abs.input[INPUT_X])};
    tally_free(&tally);
}

static void copy_sums(struct walker *walker, const struct pattern *model, uint64_t shift, double weight)
{
    struct totals *const totals = &walker->counter.tally->totals;
    totals->misrounded += model->misrounded;
    totals->ulp_sum += model->ulp_sum;
    totals->bias_sum += model->bias_sum;
    totals->weighted_sum += weight * model->ulp_sum;
    for (int level = 0; level < ERROR_LEVELS; level++) {
        const struct span span = model->above[level].span;
        if (model->above[level].any)
            reach_include(&totals->above[level], (struct span){span.first + shift, span.last + shift});
    }
    struct reversals reversals = model->reversals;
    for (int i = 0; reversals.count && i < 2; i++)
        reversals.first[i] = row_x(walker->spec, format_rank(walker->job->in, reversals.first[i]) + shift);
    reversals_merge(&totals->reversals, &reversals);
}

/* The largest errors are measured afresh, where the model has them. */
static bool copy_model(struct walker *walker, const struct pattern *model, uint64_t first, double weight)
{
    struct counter *const counter = &walker->counter;
    const struct span inside = inside_of(walker, first);
    const uint64_t shift = first - model->model;
    walk_plan(walker, inside);
    const struct probe worst = walk_probe(walker, model->worst + shift),
                       worst_abs = walk_probe(walker, model->worst_abs + shift);
    if (is_excused(&worst.classified, counter->atol) && !is_excused(&worst_abs.classified, counter->atol))
        return false;
    if (walker->counts_reversals)
        walk_follow(walker, walk_probe(walker, inside.first).point, walk_probe(walker, inside.last).point);
    counter_add_alike(counter, inside, &(struct classification){.measured = true});
    copy_sums(walker, model, shift, weight);
    counter_offer(counter, &worst.classified, worst.point.x, worst.point.y);
    counter_offer(counter, &worst_abs.classified, worst_abs.point.x, worst_abs.point.y);
    return true;
}

bool walk_repeated(struct walker *walker, struct span segment)
{
    if (walker->outside || walker->spec->input_count > 1 || span_length(segment) != segment_length(walker))
        return false;
    const double weight = inputs_even_weight(walker->spec->inputs, inside_of(walker, segment.first));
    if (isnan(weight) || pattern_at(walker, segment.first)->model == segment.first)
        return false;
    struct pattern *const model = pattern_at(walker, pattern_at(walker, segment.first)->model);
    if (model->state == PATTERN_LINKED)
        count_model(walker, model);
    return model->state == PATTERN_COUNTED && copy_model(walker, model, segment.first, weight);
}
