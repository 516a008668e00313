/* Activations are computed a chunk at a time and never kept. Where a scale depends on more than a chunk, a scan
 * first finds each chunk's largest magnitude. Tasks depend on the tensor's size alone and are summed in order, so the
 * thread count changes no bit. */
#include "analysis/tensor/pass.h"

#include "base/memory.h"
#include "base/number.h"
#include "engine/tensor_activator.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_TASKS = 2048 };

/* A storage, as the loops want it. */
struct quantizer {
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
    struct quantizer *quantizers;
    struct thread_buffers **buffers; /* one for each thread, made when it first works */
    bool scans_first;

    const struct tensor *tensor;
    uint64_t chunks, chunks_per_task;
    float *chunk_amax;
    double *squared_norms;      /* for each task */
    struct cast_figures *casts; /* for each task and storage */
};

/* Elements from `first` up to `end`, which is left out. */
struct element_range {
    uint64_t first, end;
};

static float last_before_overflow(const struct format *format, double sign)
{
    const double step = format_spacing(format, format->max);
    const float candidates[] = {(float)(format->max + step / 2), (float)(format->max + step)};
    float last = (float)format->max;
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        const float below = nextafterf(candidates[i], 0);
        if (!format_overflows(format, sign * candidates[i]))
            last = candidates[i];
        else if (!format_overflows(format, sign * below))
            last = fmaxf(below, last);
    }
    return (float)sign * last;
}

struct tensor_pass *tensor_pass_new(const struct tensor_analysis *analysis)
{
    struct tensor_pass *const pass = allocate(1, sizeof *pass);
    *pass = (struct tensor_pass){.analysis = analysis,
                                 .lanes = lanes_best(),
                                 .caches = piece_caches_new(),
                                 .quantizers = allocate(analysis->storage_count, sizeof *pass->quantizers),
                                 .buffers = allocate(analysis->threads, sizeof(struct thread_buffers *))};
    if (analysis->functions.count)
        pass->cache = piece_caches_get(pass->caches, function_exact(analysis->functions.items, ORDER_VALUE));
    for (size_t i = 0; i < analysis->storage_count; i++) {
        const struct storage *const storage = &analysis->storages[i];
        pass->quantizers[i] = (struct quantizer){.storage = storage,
                                                 .rounder = rounder_for(&storage->format),
                                                 .highest = last_before_overflow(&storage->format, 1),
                                                 .lowest = last_before_overflow(&storage->format, -1)};
        pass->scans_first |= storage->recipe.kind == RECIPE_TENSOR || storage->recipe.kind == RECIPE_NVFP4 ||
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
    free(pass->quantizers);
    free(pass);
}

uint64_t tensor_pass_work(const struct tensor_pass *pass, const struct tensor *tensor)
{
    return tensor->count * (pass->scans_first + 1 + pass->analysis->storage_count / 2);
}

static struct thread_buffers *buffers_of(struct tensor_pass *pass, size_t thread)
{
    if (!pass->buffers[thread]) {
        pass->buffers[thread] = allocate(1, sizeof(struct thread_buffers));
        pass->buffers[thread]->activator = activator_new(pass->cache, pass->lanes);
    }
    return pass->buffers[thread];
}

static struct element_range chunk_range(const struct tensor_pass *pass, uint64_t chunk)
{
    return (struct element_range){chunk * CHUNK, size_min((chunk + 1) * CHUNK, pass->tensor->count)};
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
static float computed_amax(const struct tensor_pass *pass, struct thread_buffers *buffers, struct element_range range)
{
    const size_t n =
        activator_run_largest(buffers->activator, pass->tensor, range.first, range.end - range.first, buffers->spare);
    return largest_magnitude(buffers->spare, n);
}

static bool amax_task(void *context, size_t thread, size_t chunk, struct error *error)
{
    (void)error;
    struct tensor_pass *const pass = context;
    const struct element_range range = chunk_range(pass, chunk);
    pass->chunk_amax[chunk] = computed_amax(pass, buffers_of(pass, thread), range);
    progress_advance(pass->analysis->request.progress, range.end - range.first);
    return true;
}

/* For a block that may run on beyond the chunk in hand. */
static float block_amax(const struct tensor_pass *pass, struct thread_buffers *buffers, struct element_range loaded,
                        struct element_range block)
{
    float amax = 0;
    for (struct element_range part = {block.first, 0}; part.first < block.end; part.first = part.end) {
        const uint64_t chunk = part.first / CHUNK;
        part.end = size_min(block.end, (chunk + 1) * CHUNK);
        const size_t n = part.end - part.first;
        if (chunk == loaded.first / CHUNK)
            amax = fmaxf(amax, largest_magnitude(buffers->values + part.first % CHUNK, n));
        else
            amax = fmaxf(amax, n == CHUNK && pass->scans_first ? pass->chunk_amax[chunk]
                                                               : computed_amax(pass, buffers, part));
    }
    return amax;
}

/* Walks the blocks of one storage. */
struct block_walk {
    struct element_range block;
    uint64_t row_end;
    struct scaling scaling;
};

static void enter_block(const struct tensor_pass *pass, struct thread_buffers *buffers,
                        const struct quantizer *quantizer, struct element_range loaded, uint64_t element,
                        struct block_walk *walk)
{
    const struct storage *const storage = quantizer->storage;
    const uint64_t size = storage->recipe.block;
    walk->block = (struct element_range){element, pass->tensor->count};
    if (size && element >= walk->row_end) {
        const uint64_t length = tensor_row_length(pass->tensor), column = element % length;
        walk->row_end = element - column + length;
        walk->block.first -= column % size;
    }
    if (size)
        walk->block.end = walk->block.first + size_min(size, walk->row_end - walk->block.first);
    const float amax = size ? block_amax(pass, buffers, loaded, walk->block) : 0;
    walk->scaling = recipe_scaling(&storage->recipe, &storage->format, amax, quantizer->tensor_amax);
}

static void measure(const struct tensor_pass *pass, struct thread_buffers *buffers, const struct quantizer *quantizer,
                    size_t n, struct cast_figures *cast)
{
    pass->lanes->round(&quantizer->rounder, buffers->scaled, buffers->cast, n);
    for (size_t i = 0; i < n; i++) {
        const double exact = buffers->exact[i], scaled = buffers->scaled[i];
        const double stored = buffers->cast[i] * buffers->unit[i];
        cast->saturated += (scaled > quantizer->highest) | (scaled < quantizer->lowest);
        cast->lost += (stored == 0) & (exact != 0);
        buffers->cast[i] = stored - exact;
    }
    cast->squared_error += pass->lanes->dot(buffers->cast, buffers->cast, n);
}

static void store_chunk(const struct tensor_pass *pass, struct thread_buffers *buffers,
                        const struct quantizer *quantizer, struct element_range loaded, struct cast_figures *cast)
{
    struct block_walk walk = {0};
    for (uint64_t first = loaded.first; first < loaded.end; first += BLOCK) {
        const float *const values = buffers->values + (first - loaded.first);
        const size_t n = size_min(BLOCK, loaded.end - first);
        for (size_t i = 0; i < n;) {
            if (first + i >= walk.block.end)
                enter_block(pass, buffers, quantizer, loaded, first + i, &walk);
            const struct scaling scaling = walk.scaling;
            for (const size_t end = size_min(n, walk.block.end - first); i < end; i++) {
                buffers->scaled[i] = (float)(values[i] * scaling.multiplier);
                buffers->exact[i] = values[i];
                buffers->unit[i] = scaling.unit;
            }
        }
        measure(pass, buffers, quantizer, n, cast);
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
        const struct element_range range = chunk_range(pass, chunk);
        const size_t n = range.end - range.first;
        activator_run(buffers->activator, pass->tensor, range.first, n, buffers->values);
        pass->squared_norms[task] += count_values(buffers, n);
        if (!pass->scans_first)
            pass->chunk_amax[chunk] = largest_magnitude(buffers->values, n);
        for (size_t i = 0; i < storages; i++)
            store_chunk(pass, buffers, &pass->quantizers[i], range, &pass->casts[task * storages + i]);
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
            const struct cast_figures part = pass->casts[task * storages + i];
            result->casts[i].saturated += part.saturated;
            result->casts[i].lost += part.lost;
            result->casts[i].squared_error += part.squared_error;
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

static void derive_figures(const struct tensor_analysis *analysis, struct tensor_result *result)
{
    static const struct recipe per_tensor = {.kind = RECIPE_TENSOR};
    result->nonzeros = result->elements - result->nonfinite - result->true_zero;
    for (size_t i = 0; i < analysis->storage_count; i++) {
        struct cast_figures *const cast = &result->casts[i];
        cast->relative_error = result->nonzeros ? sqrt(cast->squared_error / result->squared_norm) : 0;
        cast->tensor_unit = recipe_scaling(&per_tensor, &analysis->storages[i].format, 0, result->amax).unit;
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
    pass->casts = allocate(tasks * analysis->storage_count, sizeof *pass->casts);
    bool ok = !pass->scans_first || parallel_for(analysis->threads, pass->chunks, amax_task, pass, error);
    const float amax = largest_magnitude(pass->chunk_amax, pass->chunks);
    for (size_t i = 0; i < analysis->storage_count; i++) {
        const struct recipe *const recipe = &analysis->storages[i].recipe;
        pass->quantizers[i].tensor_amax =
            recipe->kind == RECIPE_DELAYED ? remembered_amax(result, recipe->history) : amax;
    }
    ok = ok && parallel_for(analysis->threads, tasks, store_task, pass, error);
    collect(pass, tasks, result);
    derive_figures(analysis, result);
    free(pass->chunk_amax);
    free(pass->squared_norms);
    free(pass->casts);
    return ok;
}
