#include "fix/search/pool.h"

#include "base/memory.h"

#include <limits.h>
#include <stdlib.h>

struct pool pool_new(const struct target *target, struct steps *steps)
{
    struct pool pool = {
        .target = target, .steps = steps, .on_sample = probe_new(target, steps), .on_all = probe_new(target, steps)};
    probe_load(pool.on_sample, target->samples, target->sample_count);
    for (size_t i = 0; i < MOST_SAMPLES; i++)
        pool.best[i] = INT_MAX;
    return pool;
}

void pool_free(struct pool *pool)
{
    for (size_t i = 0; i < pool->count; i++) {
        free(pool->items[i]->checked);
        free(pool->items[i]);
    }
    free(pool->items);
    free(pool->is_tried);
    probe_free(pool->on_sample);
    probe_free(pool->on_all);
}

bool pool_is_full(const struct pool *pool)
{
    /* In bytes, with what the tables beside each take. */
    enum { OF_A_TERM = 200, OF_A_STEP = 80, OF_A_CANDIDATE = 900, MOST = 230 << 20 };
    return pool->steps->terms->count * OF_A_TERM + pool->steps->graph->count * OF_A_STEP +
               pool->count * OF_A_CANDIDATE + pool->checked_count * pool->target->count >
           MOST;
}

/* A rule that holds in part is trusted where its result passes, and from there on for as long as the parent holds and
 * fails: an overflow that is still to be mended says nothing against the rule. */
static void find_where_it_holds(const struct pool *pool, struct candidate *candidate)
{
    const struct candidate *const parent = candidate->origin.parent;
    const size_t count = pool->target->sample_count;
    for (int downward = 0; downward < 2; downward++) {
        bool runs_on = false;
        for (size_t k = 0; k < count; k++) {
            const size_t i = downward ? count - 1 - k : k;
            const bool inherits = !parent || set_has(&parent->holds, i);
            const bool passes = candidate->grades[i] == 0;
            runs_on =
                passes || (inherits && (!parent || candidate->origin.is_identity || (runs_on && parent->grades[i])));
            if (runs_on)
                set_add(&candidate->holds, i);
        }
    }
    for (size_t i = 0; i < count; i++) {
        const int rank = candidate->grades[i] * MOST_OPERATIONS + candidate->cost;
        candidate->held += set_has(&candidate->holds, i);
        candidate->passed += candidate->grades[i] == 0;
        candidate->leads |= rank < pool->best[i] && set_has(&candidate->holds, i);
    }
}

/* In operations. Each two rewrites take a formula further from what its author would recognise. */
static int oddity_of(struct origin origin, int depth, int schedule)
{
    enum { FITTED = 5, FUSED = 1, MOST_FOR_DEPTH = 4 };
    return (origin.is_fitted ? FITTED : (int)size_min((size_t)depth / 2, MOST_FOR_DEPTH)) +
           (schedule >= PLAIN_SCHEDULES) * FUSED;
}

struct candidate *pool_add(struct pool *pool, term_id term, int schedule, struct origin origin)
{
    const node_id root = steps_of_term(pool->steps, term, schedule);
    while (pool->node_count <= (size_t)root)
        APPEND(pool->is_tried, pool->node_count, false);
    const int cost = pool->is_tried[root] || term == TERM_INVALID ? MOST_OPERATIONS : steps_cost(pool->steps, root);
    pool->is_tried[root] = true;
    if (cost >= MOST_OPERATIONS)
        return NULL;
    const size_t samples = pool->target->sample_count;
    const int depth = origin.parent ? origin.parent->depth + (origin.parent->term != term) : 0;
    struct candidate *const candidate = allocate(1, sizeof *candidate + samples);
    *candidate = (struct candidate){.term = term,
                                    .root = root,
                                    .origin = origin,
                                    .number = pool->count,
                                    .cost = cost,
                                    .depth = depth,
                                    .oddity = oddity_of(origin, depth, schedule),
                                    .is_expanded = schedule > 0 || origin.is_fitted};
    pool->work += probe_grade(pool->on_sample, root, candidate->grades);
    find_where_it_holds(pool, candidate);
    if (!candidate->held) {
        free(candidate);
        return NULL;
    }
    for (size_t i = 0; candidate->leads && i < samples; i++)
        if (candidate->grades[i] * MOST_OPERATIONS + cost < pool->best[i] && set_has(&candidate->holds, i))
            pool->best[i] = candidate->grades[i] * MOST_OPERATIONS + cost;
    pool->items = grow(pool->items, pool->count, sizeof(struct candidate *));
    return pool->items[pool->count++] = candidate;
}

void pool_add_in_each_order(struct pool *pool, term_id term, struct origin origin)
{
    /* Only narrow arithmetic needs fma, and frameworks have none. */
    const struct arithmetic *const arithmetic = &pool->target->spec->arithmetic;
    const bool may_fuse = arithmetic->kind == ARITHMETIC_FORMAT && format_width(&arithmetic->format) <= 16;
    for (int schedule = 0; schedule < (may_fuse ? SCHEDULES : PLAIN_SCHEDULES); schedule++) {
        origin.why = schedule < FUSED_SCHEDULES ? origin.why : "uses fma to make up for the rounding of an exponent";
        pool_add(pool, term, schedule, origin);
    }
}

void pool_check(struct pool *pool, struct candidate *candidate)
{
    const struct target *const target = pool->target;
    const size_t stride = candidate->checked || target->count <= MOST_SAMPLES ? 1 : 17;
    candidate->is_sure = stride == 1;
    pool->checked_count += !candidate->checked;
    if (!candidate->checked)
        candidate->checked = allocate(target->count, sizeof *candidate->checked);
    for (size_t k = 0; !candidate->is_sure && k < target->sample_count; k++)
        candidate->checked[target->samples[k]] = candidate->grades[k];
    for (size_t next = 0; next < target->count;) {
        size_t places[MOST_SAMPLES], count = 0;
        grade grades[MOST_SAMPLES];
        for (; count < MOST_SAMPLES && next < target->count; next += stride)
            places[count++] = next;
        probe_load(pool->on_all, places, count);
        pool->work += probe_grade(pool->on_all, candidate->root, grades);
        for (size_t i = 0; i < count; i++)
            candidate->checked[places[i]] = grades[i];
    }
    pool->work += target->count;
    for (size_t k = 0; k + 1 < target->sample_count; k++) {
        const size_t from = target->samples[k], to = target->samples[k + 1];
        grade worst = 0;
        for (size_t i = from; i <= to; i++)
            worst = candidate->checked[i] > worst ? candidate->checked[i] : worst;
        if (worst > candidate->checked[from] && worst > candidate->checked[to])
            candidate->grades[k] = candidate->grades[k + 1] = worst;
    }
}
