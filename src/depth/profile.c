#include "depth/profile.h"

#include "base/memory.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { POOL_BITS = 14, MERGE_BITS = 11, MOST_RUNS_IN_POOL = 4 };
enum trait { TRAIT_FINITE, TRAIT_ZERO, TRAIT_OVERFLOW, TRAIT_COUNT };

static const double alike_enough = 2e-3;
/* Beyond `tail_sigmas`, a normal tail is too small for a double. Below `narrow_sigma` times the mean, the density
 * is not smooth across the pools, which are then made afresh. */
static const double tail_sigmas = 40, narrow_sigma = 1.0 / 128, pools_in_sigma = 16;

/* Consecutive inputs of one binade. */
struct profile_stretch {
    uint32_t first, count;
    uint32_t with[TRAIT_COUNT]; /* how many have each trait */
    double square_sum;          /* of the finite y */
};

struct stretches {
    struct profile_stretch *items;
    size_t count;
};

/* One pass over a span of inputs, a binade for each task. */
struct survey {
    struct profile *profile;
    uint64_t pool, longest; /* in inputs; a stretch of equal y may be longer */
    struct progress *progress;
    struct span *binades;
    struct stretches *results;
    size_t count;
};

struct profile {
    const struct sweep *sweep;
    const struct row_spec *spec;
    struct program program;
    struct row_job job;
    struct worker **workers;
    struct survey whole;
};

static struct profile_stretch single(const struct format *format, const struct block *block, size_t lane,
                                     uint64_t position)
{
    const unsigned classes = classify_lane(format, block, lane).classes;
    const double y = block->y[lane];
    const bool finite = isfinite(y) && !(classes & (1U << CLASS_UNDEFINED | 1U << CLASS_UNDECIDED));
    return (struct profile_stretch){
        (uint32_t)position, 1, {finite, classes >> CLASS_ZERO & 1, classes >> CLASS_OVERFLOW & 1}, finite ? y * y : 0};
}

/* Whether each trait is shared by all the inputs of both, or by none. */
static bool same_traits(const struct profile_stretch *a, const struct profile_stretch *b)
{
    for (int t = 0; t < TRAIT_COUNT; t++)
        if ((a->with[t] || b->with[t]) && (a->with[t] != a->count || b->with[t] != b->count))
            return false;
    return true;
}

static void absorb(struct profile_stretch *into, const struct profile_stretch *next)
{
    into->count += next->count;
    into->square_sum += next->square_sum;
    for (int t = 0; t < TRAIT_COUNT; t++)
        into->with[t] += next->with[t];
}

/* `count` inputs with the traits of one. */
static struct profile_stretch repeated(struct profile_stretch one, uint64_t first, uint64_t count, double square_sum)
{
    one.first = (uint32_t)first;
    one.count = (uint32_t)count;
    one.square_sum = one.with[TRAIT_FINITE] ? square_sum : 0;
    for (int t = 0; t < TRAIT_COUNT; t++)
        one.with[t] *= one.count;
    return one;
}

static void add_stretch(const struct survey *survey, struct stretches *list, struct profile_stretch next)
{
    struct profile_stretch *const last = list->count ? &list->items[list->count - 1] : NULL;
    if (last && same_traits(last, &next)) {
        const double before = last->square_sum / last->count, now = next.square_sum / next.count;
        if (before == now ||
            (last->count + next.count <= survey->longest && fabs(now - before) <= alike_enough / 2 * before)) {
            absorb(last, &next);
            return;
        }
    }
    APPEND(list->items, list->count, next);
}

/* A quick test that every input of the block has the same traits. */
static bool is_uniform(const struct row_job *job, const struct block *block)
{
    const struct extent r = job->lanes->extent(block->r, block->n), y = job->lanes->extent(block->y, block->n);
    if (r.nans)
        return r.nans == block->n;
    const bool overflows = format_overflows(job->out, r.lo);
    if (overflows != format_overflows(job->out, r.hi) || (overflows && r.lo < 0 && r.hi > 0))
        return false;
    if (y.nans)
        return y.nans == block->n;
    return y.lo == y.hi || (isfinite(y.lo) && isfinite(y.hi) && (y.lo > 0 || y.hi < 0));
}

/* Cuts the pool where its traits change, so that a class's edge is exact; but noise must not make endless stretches. */
static void add_pool(const struct survey *survey, struct stretches *list, const struct block *pool, uint64_t first)
{
    const struct row_job *const job = &survey->profile->job;
    struct profile_stretch run = single(job->out, pool, 0, first);
    if (pool->n > 1 && is_uniform(job, pool))
        run = repeated(run, first, pool->n, job->lanes->dot(pool->y, pool->y, pool->n));
    for (size_t i = run.count, runs = 1; i < pool->n; i++) {
        const struct profile_stretch next = single(job->out, pool, i, first + i);
        if (runs < MOST_RUNS_IN_POOL && !same_traits(&run, &next)) {
            add_stretch(survey, list, run);
            run = next;
            runs++;
        } else {
            absorb(&run, &next);
        }
    }
    add_stretch(survey, list, run);
}

/* On a flat span y is constant or proportional to x, so its ends give every sum. False if their traits differ. */
static bool add_flat(const struct survey *survey, struct stretches *list, struct worker *worker, struct span span)
{
    const struct row_spec *const spec = survey->profile->spec;
    const double x[LANE_ARRAY] = {row_x(spec, span.first), row_x(spec, span.last)};
    const struct block ends = worker_run(worker, x, NULL, 2);
    const struct profile_stretch low = single(&spec->format, &ends, 0, span.first);
    const struct profile_stretch high = single(&spec->format, &ends, 1, span.last);
    if (!same_traits(&low, &high))
        return false;
    const double step = (ends.y[1] - ends.y[0]) / (double)(span.last - span.first);
    for (uint64_t first = span.first; first <= span.last; first += survey->longest) {
        const uint64_t count = size_min(survey->longest, span.last - first + 1);
        const double n = (double)count, middle = ends.y[0] + step * ((double)(first - span.first) + (n - 1) / 2);
        add_stretch(survey, list, repeated(low, first, count, n * (middle * middle + step * step * (n * n - 1) / 12)));
    }
    return true;
}

static void add_span(const struct survey *survey, struct stretches *list, struct worker *worker, struct span span)
{
    const struct profile *const profile = survey->profile;
    const struct row_spec *const spec = profile->spec;
    const bool flat = worker_plan(worker, row_x(spec, span.first), row_x(spec, span.last));
    if (flat && survey->pool > 1 && span_length(span) > 2 && add_flat(survey, list, worker, span))
        return;
    _Alignas(64) double buffer[LANE_ARRAY];
    for (uint64_t first = span.first; first <= span.last; first += BLOCK) {
        const size_t n = size_min(BLOCK, span.last - first + 1);
        const struct block block =
            worker_run(worker, inputs_block(spec->inputs, profile->job.lanes, first, n, buffer), NULL, n);
        for (size_t i = 0; i < n; i += survey->pool) {
            const struct block pool = {size_min(survey->pool, n - i), block.x + i, block.y + i, block.r + i,
                                       block.rest + i};
            add_pool(survey, list, &pool, first + i);
        }
    }
}

static bool survey_binade(void *context, size_t thread, size_t task, struct error *error)
{
    (void)error;
    const struct survey *const survey = context;
    struct worker **const worker = &survey->profile->workers[thread];
    if (!*worker)
        *worker = worker_new(&survey->profile->job);
    const struct span binade = survey->binades[task];
    /* The ends go singly: that is where a power of two, a zero or a whole tail weighs differently. */
    for (uint64_t first = binade.first, last; first <= binade.last; first = last + 1) {
        const bool end = first == binade.first || first == binade.last;
        last = end ? first : size_min(first + MAX_BATCH, binade.last) - 1;
        struct stretches *const list = &survey->results[task];
        if (end) {
            const double x[INPUT_COUNT] = {row_x(survey->profile->spec, first)};
            const struct block point = worker_run_point(*worker, x, NULL);
            APPEND(list->items, list->count, single(survey->profile->job.out, &point, 0, first));
        } else {
            add_span(survey, list, *worker, (struct span){first, last});
        }
    }
    progress_advance(survey->progress, span_length(binade));
    return true;
}

static void survey_run(struct survey *survey, struct span span)
{
    const struct profile *const profile = survey->profile;
    for (uint64_t first = span.first, last; first <= span.last; first = last + 1) {
        last = size_min(inputs_binade(profile->spec->inputs, first).last, span.last);
        APPEND(survey->binades, survey->count, (struct span){first, last});
    }
    survey->results = allocate(survey->count, sizeof *survey->results);
    struct error none;
    parallel_for(profile->sweep->run.threads, survey->count, survey_binade, survey, &none);
}

static void survey_free(struct survey *survey)
{
    for (size_t i = 0; i < survey->count; i++)
        free(survey->results[i].items);
    free(survey->results);
    free(survey->binades);
}

/* How many of a format's values lie within 2^-bits of each other. */
static uint64_t values_within(const struct format *format, int bits)
{
    return format->frac_bits > POOL_BITS ? (uint64_t)1 << (format->frac_bits - bits) : 1;
}

struct profile *profile_new(const struct sweep *sweep, const struct row_spec *spec)
{
    const struct format *const in = &spec->inputs->format;
    struct profile *const profile = allocate(1, sizeof *profile);
    *profile = (struct profile){
        .sweep = sweep,
        .spec = spec,
        .job = {sweep->run.engine, sweep->run.lanes, in, &spec->format, NULL, spec->reference, INPUT_X},
        .workers = allocate(sweep->run.threads, sizeof(struct worker *)),
        .whole = {.profile = profile,
                  .pool = values_within(in, POOL_BITS),
                  .longest = values_within(in, MERGE_BITS),
                  .progress = sweep->request.progress}};
    if (spec->implementation.text) {
        profile->program =
            program_compile(&spec->implementation.formula, &spec->arithmetic, in, &spec->format, sweep->run.caches);
        profile->job.program = &profile->program;
    }
    survey_run(&profile->whole, spec->span);
    return profile;
}

void profile_free(struct profile *profile)
{
    survey_free(&profile->whole);
    for (size_t i = 0; i < profile->sweep->run.threads; i++)
        worker_free(profile->workers[i]);
    free(profile->workers);
    program_free(&profile->program);
    free(profile);
}

static double span_mass(const struct format *in, const struct distribution *normal, uint64_t first, uint64_t count)
{
    return distribution_mass(normal, format_edge(in, first), format_edge(in, first + count));
}

static struct depth_layer survey_weigh(const struct survey *survey, const struct distribution *normal)
{
    const struct format *const in = survey->profile->job.in;
    double mass[TRAIT_COUNT] = {0}, square = 0, nonfinite = 0;
    for (size_t b = 0; b < survey->count; b++) {
        if (span_mass(in, normal, survey->binades[b].first, span_length(survey->binades[b])) == 0)
            continue;
        for (size_t i = 0; i < survey->results[b].count; i++) {
            const struct profile_stretch *const stretch = &survey->results[b].items[i];
            const double weight = span_mass(in, normal, stretch->first, stretch->count) / stretch->count;
            for (int t = 0; t < TRAIT_COUNT; t++)
                mass[t] += weight * stretch->with[t];
            nonfinite += weight * (stretch->count - stretch->with[TRAIT_FINITE]);
            square += weight * stretch->square_sum;
        }
    }
    const double beyond = in->max + format_spacing(in, in->max) / 2;
    return (struct depth_layer){
        .mean_square = mass[TRAIT_FINITE] > 0 ? square / mass[TRAIT_FINITE] : NAN,
        .zero_probability = fmin(mass[TRAIT_ZERO], 1),
        .overflow_probability = fmin(mass[TRAIT_OVERFLOW], 1),
        .nonfinite_probability = fmin(nonfinite, 1),
        .input_overflow_probability =
            fmin(distribution_mass(normal, -INFINITY, -beyond) + distribution_mass(normal, beyond, INFINITY), 1)};
}

static struct depth_layer weigh_narrow(struct profile *profile, const struct distribution *normal)
{
    const struct inputs *const inputs = profile->spec->inputs;
    const double mean = normal->location, sigma = normal->scale;
    const double fitting = sigma / pools_in_sigma / format_spacing(&inputs->format, mean);
    struct survey near = {.profile = profile, .pool = (uint64_t)fmax(1, fmin(fitting, (double)profile->whole.pool))};
    near.longest = near.pool;
    survey_run(&near, (struct span){size_max(inputs_below(inputs, mean - tail_sigmas * sigma), 1) - 1,
                                    size_min(inputs_below(inputs, mean + tail_sigmas * sigma), inputs->count - 1)});
    const struct depth_layer layer = survey_weigh(&near, normal);
    survey_free(&near);
    return layer;
}

struct depth_layer profile_weigh(struct profile *profile, double mean, double sigma)
{
    /* With no spread, every input is the mean as the format rounds it, even where that is a tie. */
    const struct format *const in = profile->job.in;
    const double centre = sigma == 0 && fabs(mean) < in->max ? format_round(in, mean) : mean;
    const struct distribution normal = distribution_normal(centre, fmax(sigma, DBL_MIN));
    const bool narrow = profile->whole.pool > 1 && sigma < narrow_sigma * fmax(fabs(mean), in->min_normal);
    struct depth_layer layer = narrow ? weigh_narrow(profile, &normal) : survey_weigh(&profile->whole, &normal);
    layer.sigma = sigma;
    return layer;
}
