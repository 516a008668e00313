/* Activations are computed a chunk at a time and never kept. Where a scale depends on more than a chunk, a survey
 * first finds each chunk's largest magnitude. Tasks depend on the tensor's size alone and are summed in order, so the
 * thread count changes no bit. */
#include "analysis/tensor/pass.h"

#include "base/memory.h"
#include "engine/tensor_activator.h"
#include "vector/simd.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_TASKS = 2048 };

/* A storage, as the loops want it. */
struct caster {
    const struct storage *storage;
    struct rounder rounder;
    float highest, lowest; /* the last floats that do not overflow */
    float tensor_amax;
};

struct thread_buffers {
    struct activator *activator;
    uint64_t nonfinite, magnitudes[MAGNITUDE_BINADES + 1]; /* zeros come first */
    float values[CHUNK], spare[CHUNK];
    double exact[LANE_ARRAY], scaled[LANE_ARRAY], cast[LANE_ARRAY], unit[LANE_ARRAY];
};

struct tensor_pass {
    const struct tensor_analysis *analysis;
    const struct lanes *lanes;
    struct piece_caches *caches;
    struct piece_cache *cache;
    struct caster *casters;
    struct thread_buffers **buffers; /* one for each thread, made when it first works */
    bool surveys;

    const struct tensor *tensor;
    uint64_t chunks, chunks_per_task;
    float *chunk_amax;
    double *squared_norms; /* for each task */
    struct damage *damage; /* for each task and storage */
};

/* Elements from `first` up to `end`, which is left out. */
struct slab {
    uint64_t first, end;
};

static float last_before_overflow(const struct format *format, double sign)
{
    const double step = format_spacing(format, format->max);
    const float candidates[] = {(float)(format->max + step / 2), (float)(format->max + step)};
    float last = (float)format->max;
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        const float below = nextafterf(candidates[i], 0);
        last = !format_overflows(format, sign * candidates[i]) ? candidates[i]
               : !format_overflows(format, sign * below)       ? fmaxf(below, last)
                                                               : last;
    }
    return (float)sign * last;
}

struct tensor_pass *tensor_pass_new(const struct tensor_analysis *analysis)
{
    struct tensor_pass *const pass = allocate(1, sizeof *pass);
    *pass = (struct tensor_pass){.analysis = analysis,
                                 .lanes = lanes_best(),
                                 .caches = piece_caches_new(),
                                 .casters = allocate(analysis->storage_count, sizeof *pass->casters),
                                 .buffers = allocate(analysis->threads, sizeof(struct thread_buffers *))};
    if (analysis->functions.count)
        pass->cache = piece_caches_get(pass->caches, function_exact(analysis->functions.items, ORDER_VALUE));
    for (size_t i = 0; i < analysis->storage_count; i++) {
        const struct storage *const storage = &analysis->storages[i];
        pass->casters[i] = (struct caster){.storage = storage,
                                           .rounder = rounder_for(&storage->format),
                                           .highest = last_before_overflow(&storage->format, 1),
                                           .lowest = last_before_overflow(&storage->format, -1)};
        pass->surveys |= storage->recipe.kind == RECIPE_TENSOR || storage->recipe.kind == RECIPE_NVFP4 ||
                         storage->recipe.block > CHUNK;
    }
    return pass;
}

void tensor_pass_free(struct tensor_pass *pass)
{
    for (size_t i = 0; i < pass->analysis->threads; i++) {
        if (pass->buffers[i])
            activator_free(pass->buffers[i]->activator);
        free(pass->buffers[i]);
    }
    piece_caches_free(pass->caches);
    free(pass->buffers);
    free(pass->casters);
    free(pass);
}

uint64_t tensor_pass_work(const struct tensor_pass *pass, const struct tensor *tensor)
{
    return tensor->count * (pass->surveys + 1 + pass->analysis->storage_count / 2);
}

static struct thread_buffers *buffers_of(struct tensor_pass *pass, size_t thread)
{
    if (!pass->buffers[thread]) {
        pass->buffers[thread] = allocate(1, sizeof(struct thread_buffers));
        pass->buffers[thread]->activator = activator_new(pass->cache, pass->lanes);
    }
    return pass->buffers[thread];
}

static struct slab chunk_slab(const struct tensor_pass *pass, uint64_t chunk)
{
    return (struct slab){chunk * CHUNK, size_min((chunk + 1) * CHUNK, pass->tensor->count)};
}

static int32_t greater_magnitude(int32_t most, float value)
{
    static const int32_t infinity = 0x7F800000;
    int32_t size;
    memcpy(&size, &value, sizeof size);
    size &= INT32_MAX;
    size = size < infinity ? size : 0;
    return size > most ? size : most;
}

/* Of the finite values. Magnitudes order as their bits do, and a loop over integers in lanes is one that compilers
 * turn into vectors. */
static float largest_magnitude(const float *values, size_t n)
{
    int32_t most[LANE_GROUP] = {0};
    size_t i = 0;
    for (; i + LANE_GROUP <= n; i += LANE_GROUP)
        for (size_t lane = 0; lane < LANE_GROUP; lane++)
            most[lane] = greater_magnitude(most[lane], values[i + lane]);
    for (; i < n; i++)
        most[0] = greater_magnitude(most[0], values[i]);
    float lanes[LANE_GROUP], largest = 0;
    memcpy(lanes, most, sizeof lanes);
    for (size_t lane = 0; lane < LANE_GROUP; lane++)
        largest = lanes[lane] > largest ? lanes[lane] : largest;
    return largest;
}

/* For at most a chunk of elements. */
static float computed_amax(const struct tensor_pass *pass, struct thread_buffers *buffers, struct slab slab)
{
    const size_t n =
        activator_run_largest(buffers->activator, pass->tensor, slab.first, slab.end - slab.first, buffers->spare);
    return largest_magnitude(buffers->spare, n);
}

static bool survey_task(void *context, size_t thread, size_t chunk, struct error *error)
{
    (void)error;
    struct tensor_pass *const pass = context;
    const struct slab slab = chunk_slab(pass, chunk);
    pass->chunk_amax[chunk] = computed_amax(pass, buffers_of(pass, thread), slab);
    progress_advance(pass->analysis->request.progress, slab.end - slab.first);
    return true;
}

/* For a block that may run on beyond the chunk in hand. */
static float block_amax(const struct tensor_pass *pass, struct thread_buffers *buffers, struct slab loaded,
                        struct slab block)
{
    float amax = 0;
    for (struct slab part = {block.first, 0}; part.first < block.end; part.first = part.end) {
        const uint64_t chunk = part.first / CHUNK;
        part.end = size_min(block.end, (chunk + 1) * CHUNK);
        const size_t n = part.end - part.first;
        const float most = chunk == loaded.first / CHUNK ? largest_magnitude(buffers->values + part.first % CHUNK, n)
                           : n == CHUNK && pass->surveys ? pass->chunk_amax[chunk]
                                                         : computed_amax(pass, buffers, part);
        amax = most > amax ? most : amax;
    }
    return amax;
}

/* Walks the blocks of one storage. */
struct block_walk {
    struct slab block;
    uint64_t row_end;
    struct scaling scaling;
};

static void enter_block(const struct tensor_pass *pass, struct thread_buffers *buffers, const struct caster *caster,
                        struct slab loaded, uint64_t element, struct block_walk *walk)
{
    const struct storage *const storage = caster->storage;
    const uint64_t size = storage->recipe.block;
    walk->block = (struct slab){element, pass->tensor->count};
    if (size && element >= walk->row_end) {
        const uint64_t length = tensor_row_length(pass->tensor), column = element % length;
        walk->row_end = element - column + length;
        walk->block.first -= column % size;
    }
    if (size)
        walk->block.end = walk->block.first + size_min(size, walk->row_end - walk->block.first);
    const float amax = size ? block_amax(pass, buffers, loaded, walk->block) : 0;
    walk->scaling = recipe_scaling(&storage->recipe, &storage->format, amax, caster->tensor_amax);
}

static void measure(const struct tensor_pass *pass, struct thread_buffers *buffers, const struct caster *caster,
                    size_t n, struct damage *damage)
{
    const vec highest = splat(caster->highest), lowest = splat(caster->lowest);
    bits saturated = {0}, lost = {0};
    for (size_t i = n; i < n + WIDTH; i++)
        buffers->exact[i] = buffers->scaled[i] = 0;
    pass->lanes->round(&caster->rounder, buffers->scaled, buffers->cast, n);
    for (size_t i = 0; i < n; i += WIDTH) {
        const vec exact = load(buffers->exact + i), scaled = load(buffers->scaled + i);
        const vec stored = load(buffers->cast + i) * load(buffers->unit + i);
        saturated += scaled > highest;
        saturated += scaled < lowest;
        lost += only_if(stored == 0, magnitude(exact)) > 0;
        store(buffers->cast + i, stored - exact);
    }
    damage->saturated += times_true(saturated);
    damage->lost += times_true(lost);
    damage->squared_error += pass->lanes->dot(buffers->cast, buffers->cast, n);
}

static void store_chunk(const struct tensor_pass *pass, struct thread_buffers *buffers, const struct caster *caster,
                        struct slab loaded, struct damage *damage)
{
    struct block_walk walk = {0};
    for (uint64_t first = loaded.first; first < loaded.end; first += BLOCK) {
        const float *const values = buffers->values + (first - loaded.first);
        const size_t n = size_min(BLOCK, loaded.end - first);
        for (size_t i = 0; i < n;) {
            if (first + i >= walk.block.end)
                enter_block(pass, buffers, caster, loaded, first + i, &walk);
            const struct scaling scaling = walk.scaling;
            for (const size_t end = size_min(n, walk.block.end - first); i < end; i++) {
                buffers->scaled[i] = (float)(values[i] * scaling.multiplier);
                buffers->exact[i] = values[i];
                buffers->unit[i] = scaling.unit;
            }
        }
        measure(pass, buffers, caster, n, damage);
    }
}

/* Turns what is not finite into zero, which no recipe then counts. Returns the sum of squares. */
static double count_values(struct thread_buffers *buffers, size_t n)
{
    double squares = 0;
    for (size_t i = 0; i < n; i++) {
        if (!isfinite(buffers->values[i])) {
            buffers->values[i] = 0;
            buffers->nonfinite++;
            continue;
        }
        const double value = buffers->values[i];
        const int bin = exponent_of(value) - LEAST_MAGNITUDE_EXPONENT + 1;
        buffers->magnitudes[bin > 0 ? bin : 0]++;
        squares += value * value;
    }
    return squares;
}

static bool store_task(void *context, size_t thread, size_t task, struct error *error)
{
    (void)error;
    struct tensor_pass *const pass = context;
    struct thread_buffers *const buffers = buffers_of(pass, thread);
    const size_t storages = pass->analysis->storage_count;
    const uint64_t end = size_min((task + 1) * pass->chunks_per_task, pass->chunks);
    for (uint64_t chunk = task * pass->chunks_per_task; chunk < end; chunk++) {
        const struct slab slab = chunk_slab(pass, chunk);
        const size_t n = slab.end - slab.first;
        activator_run(buffers->activator, pass->tensor, slab.first, n, buffers->values);
        pass->squared_norms[task] += count_values(buffers, n);
        if (!pass->surveys)
            pass->chunk_amax[chunk] = largest_magnitude(buffers->values, n);
        for (size_t i = 0; i < storages; i++)
            store_chunk(pass, buffers, &pass->casters[i], slab, &pass->damage[task * storages + i]);
        progress_advance(pass->analysis->request.progress, n * (1 + storages / 2));
    }
    return true;
}

/* A history of zeros keeps the old scale, which came from the last magnitude to leave it. */
static float remembered_amax(const struct tensor_result *result, uint64_t history)
{
    float amax = 0;
    for (const struct tensor_result *past = result->earlier;
         past && (result->step - past->step <= history || amax == 0); past = past->earlier)
        amax = fmaxf(amax, past->amax);
    return amax;
}

static void collect(struct tensor_pass *pass, size_t tasks, struct tensor_result *result)
{
    const size_t storages = pass->analysis->storage_count;
    result->amax = largest_magnitude(pass->chunk_amax, pass->chunks);
    for (size_t task = 0; task < tasks; task++) {
        result->squared_norm += pass->squared_norms[task];
        for (size_t i = 0; i < storages; i++) {
            const struct damage part = pass->damage[task * storages + i];
            result->damage[i].saturated += part.saturated;
            result->damage[i].lost += part.lost;
            result->damage[i].squared_error += part.squared_error;
        }
    }
    for (size_t thread = 0; thread < pass->analysis->threads; thread++) {
        struct thread_buffers *const buffers = pass->buffers[thread];
        if (!buffers)
            continue;
        result->nonfinite += buffers->nonfinite;
        result->true_zero += buffers->magnitudes[0];
        for (size_t i = 0; i < MAGNITUDE_BINADES; i++)
            result->magnitudes[i] += buffers->magnitudes[i + 1];
        buffers->nonfinite = 0;
        memset(buffers->magnitudes, 0, sizeof buffers->magnitudes);
    }
}

bool tensor_pass_run(struct tensor_pass *pass, const struct tensor *tensor, struct tensor_result *result,
                     struct error *error)
{
    const struct tensor_analysis *const analysis = pass->analysis;
    pass->tensor = tensor;
    pass->chunks = (tensor->count - 1) / CHUNK + 1;
    pass->chunks_per_task = (pass->chunks - 1) / MOST_TASKS + 1;
    const size_t tasks = (pass->chunks - 1) / pass->chunks_per_task + 1;
    pass->chunk_amax = allocate(pass->chunks, sizeof *pass->chunk_amax);
    pass->squared_norms = allocate(tasks, sizeof *pass->squared_norms);
    pass->damage = allocate(tasks * analysis->storage_count, sizeof *pass->damage);
    bool ok = !pass->surveys || parallel_for(analysis->threads, pass->chunks, survey_task, pass, error);
    const float amax = largest_magnitude(pass->chunk_amax, pass->chunks);
    for (size_t i = 0; i < analysis->storage_count; i++) {
        const struct recipe *const recipe = &analysis->storages[i].recipe;
        pass->casters[i].tensor_amax = recipe->kind == RECIPE_DELAYED ? remembered_amax(result, recipe->history) : amax;
    }
    ok = ok && parallel_for(analysis->threads, tasks, store_task, pass, error);
    collect(pass, tasks, result);
    free(pass->chunk_amax);
    free(pass->squared_norms);
    free(pass->damage);
    return ok;
}
