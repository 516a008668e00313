/* Values are computed a chunk at a time and never kept, so they are computed again wherever a scale must be found
 * beforehand. Tasks depend on the tensor's size alone and are summed in order, so the thread count changes no bit. */
#include "tensor/pass.h"

#include "base/memory.h"
#include "tensor/cast/rough.h"
#include "tensor/figures.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

enum { MOST_TASKS = 2048, SECTION = 1 << 24, FIRST_ROUGH_TRIES = 3 };

struct pass_thread {
    struct stream *stream;
    struct bin_counter *counter;
    struct quantizer_state *quantizers;
    struct rough_caster *rough; /* for the tensor in hand */
    float amax;
    struct chunk_buffers buffers;
};

struct tensor_pass {
    const struct tensor_analysis *analysis;
    const struct cast_loops *loops;
    struct piece_caches *caches;
    struct piece_cache *factors[ROLES];
    struct quantizer *quantizers;
    size_t count;
    struct pass_thread **threads; /* each is made when it first works */
    bool needs_amax, needs_bins;
    pthread_mutex_t lock; /* over the sections' tables */

    const struct operands *operands;
    bool is_rough;
    struct rough_plan rough;
    float amax; /* if it is needed beforehand */
    uint64_t task_size;
    struct element_range section, scanned;
    struct moments *moments; /* for each task */
    struct cast_sums *sums;  /* for each task and storage */
};

bool tensor_pass_new(const struct tensor_analysis *analysis, struct tensor_pass **made, struct error *error)
{
    struct tensor_pass *const pass = *made = allocate(1, sizeof *pass);
    *pass = (struct tensor_pass){.analysis = analysis,
                                 .loops = cast_loops_best(),
                                 .caches = piece_caches_new(),
                                 .quantizers = allocate(analysis->storages.count, sizeof *pass->quantizers),
                                 .count = analysis->storages.count,
                                 .threads = allocate(analysis->threads, sizeof(struct pass_thread *)),
                                 .needs_bins = analysis->request.for_picture,
                                 .lock = PTHREAD_MUTEX_INITIALIZER};
    for (enum operand_role role = ROLE_X; role <= ROLE_UP; role++) {
        const struct formula factor = quantity_factor(&analysis->quantity, role == ROLE_X ? INPUT_X : INPUT_U);
        pass->factors[role] = factor.expr ? piece_caches_get(pass->caches, factor) : NULL;
    }
    bool ok = true;
    for (size_t i = 0; ok && i < pass->count; i++) {
        const struct storage *const storage = &analysis->storages.items[i];
        pass->quantizers[i] =
            (struct quantizer){.storage = storage, .loops = pass->loops, .format = cast_format_for(storage)};
        pass->needs_amax |= storage->recipe.tensor_amax == TENSOR_AMAX_CURRENT;
        pass->needs_bins |= storage->recipe.kind == RECIPE_NONE;
        ok = !storage->by_formula || scale_rule_compile(analysis->request.storages.scale_rule, storage->format.max,
                                                        pass->caches, &pass->quantizers[i].rule, error);
    }
    return ok;
}

static struct pass_thread *state_of(struct tensor_pass *pass, size_t thread)
{
    if (pass->threads[thread])
        return pass->threads[thread];
    struct pass_thread *const state = pass->threads[thread] = allocate_aligned(1, sizeof *state);
    state->stream = stream_new(&pass->analysis->quantity, pass->factors);
    state->counter = bin_counter_new();
    state->quantizers = allocate(pass->count, sizeof *state->quantizers);
    for (size_t i = 0; i < pass->count; i++) {
        const struct quantizer *const quantizer = &pass->quantizers[i];
        state->quantizers[i] = (struct quantizer_state){
            quantizer->storage->by_formula ? scale_rule_emulator(&quantizer->rule) : NULL, INFINITY, 0};
    }
    return state;
}

void tensor_pass_free(struct tensor_pass *pass)
{
    if (!pass)
        return;
    for (size_t thread = 0; thread < pass->analysis->threads; thread++) {
        struct pass_thread *const state = pass->threads[thread];
        if (!state)
            continue;
        for (size_t i = 0; i < pass->count; i++)
            emulator_free(state->quantizers[i].rule);
        stream_free(state->stream);
        free(state->quantizers);
        free(state->counter);
        free(state);
    }
    for (size_t i = 0; i < pass->count; i++)
        program_free(&pass->quantizers[i].rule);
    piece_caches_free(pass->caches);
    free(pass->threads);
    free(pass->quantizers);
    free(pass);
}

static struct element_range whole_tensor(const struct tensor_pass *pass)
{
    return (struct element_range){0, pass->operands->result.count};
}

/* The range with all the blocks that it touches whose scales have that source, in whole runs of the rotation. */
static struct element_range widened(const struct tensor_pass *pass, struct element_range range,
                                    enum scale_source source)
{
    struct element_range wide = range;
    for (size_t i = 0; i < pass->count; i++) {
        if (pass->quantizers[i].source == source) {
            const struct element_range blocks = block_grid_enclose(&pass->quantizers[i].grid, range);
            wide = (struct element_range){size_min(wide.first, blocks.first), size_max(wide.end, blocks.end)};
        }
    }
    const uint64_t end = (wide.end + HADAMARD_SIZE - 1) / HADAMARD_SIZE * HADAMARD_SIZE;
    return (struct element_range){wide.first - wide.first % HADAMARD_SIZE, size_min(end, whole_tensor(pass).end)};
}

static void load_values(const struct tensor_pass *pass, struct pass_thread *state, struct element_range range)
{
    state->buffers.loaded = range;
    stream_run(state->stream, pass->operands, range, state->buffers.values);
    for (size_t i = range.end - range.first; i % CAST_GROUP; i++)
        state->buffers.values[i] = NAN;
}

/* For at most a chunk, within one task. */
static void cast_exactly(struct tensor_pass *pass, struct pass_thread *state, struct element_range range)
{
    const size_t task = range.first / pass->task_size, n = range.end - range.first;
    load_values(pass, state, widened(pass, range, SCALES_FROM_CHUNK));
    float *const values = state->buffers.values + (range.first - state->buffers.loaded.first);
    const struct moments moments = pass->loops->moments(values, n);
    moments_add(&pass->moments[task], &moments);
    state->buffers.finite = moments.finite == n;
    if (pass->needs_bins)
        bin_counter_add(state->counter, values, n);
    for (size_t storage = 0; storage < pass->count; storage++)
        quantizer_cast(&pass->quantizers[storage], &state->quantizers[storage], &state->buffers, range,
                       &pass->sums[task * pass->count + storage]);
}

/* Takes batches from the chunk's start while estimates mostly settle them, and returns what is left. */
static struct element_range cast_roughly(struct tensor_pass *pass, struct pass_thread *state,
                                         struct element_range chunk)
{
    const size_t task = chunk.first / pass->task_size;
    if (!state->rough)
        state->rough =
            rough_caster_new(&pass->rough, state->quantizers, stream_weighted_activator(state->stream, pass->operands));
    for (int credit = FIRST_ROUGH_TRIES; credit > 0 && chunk.first + CAST_BATCH <= chunk.end;
         chunk.first += CAST_BATCH) {
        const struct element_range batch = part_of(chunk, CAST_BATCH, 0);
        const bool settled = rough_cast(state->rough, stream_weighted_inputs(state->stream, pass->operands, batch),
                                        &pass->moments[task], &pass->sums[task * pass->count]);
        if (!settled)
            cast_exactly(pass, state, batch);
        credit += settled ? 1 : -1;
    }
    return chunk;
}

static bool cast_task(void *context, size_t thread, size_t index, struct error *error)
{
    (void)error;
    struct tensor_pass *const pass = context;
    struct pass_thread *const state = state_of(pass, thread);
    const struct element_range range = part_of(pass->section, pass->task_size, index);
    for (size_t i = 0; i < parts_in(range, CHUNK); i++) {
        const struct element_range chunk = part_of(range, CHUNK, i);
        const struct element_range left = pass->is_rough ? cast_roughly(pass, state, chunk) : chunk;
        if (left.first < left.end)
            cast_exactly(pass, state, left);
        progress_advance(pass->analysis->request.progress, chunk.end - chunk.first);
    }
    return true;
}

static bool scan_blocks_task(void *context, size_t thread, size_t index, struct error *error)
{
    (void)error;
    struct tensor_pass *const pass = context;
    struct pass_thread *const state = state_of(pass, thread);
    load_values(pass, state, part_of(pass->scanned, CHUNK, index));
    pthread_mutex_lock(&pass->lock);
    for (struct quantizer *quantizer = pass->quantizers; quantizer < pass->quantizers + pass->count; quantizer++)
        if (quantizer->source == SCALES_FROM_SECTION)
            quantizer_scan(quantizer, &state->buffers);
    pthread_mutex_unlock(&pass->lock);
    return true;
}

static bool run_section(struct tensor_pass *pass, struct error *error)
{
    const size_t threads = pass->analysis->threads;
    bool scans = false;
    for (struct quantizer *quantizer = pass->quantizers; quantizer < pass->quantizers + pass->count; quantizer++) {
        if (quantizer->source == SCALES_FROM_SECTION) {
            quantizer_begin_section(quantizer, pass->section);
            scans = true;
        }
    }
    pass->scanned = widened(pass, pass->section, SCALES_FROM_SECTION);
    bool ok = !scans || parallel_for(threads, parts_in(pass->scanned, CHUNK), scan_blocks_task, pass, error);
    for (size_t i = 0; i < pass->count; i++)
        quantizer_end_scans(&pass->quantizers[i], &state_of(pass, 0)->quantizers[i]);
    ok = ok && parallel_for(threads, parts_in(pass->section, pass->task_size), cast_task, pass, error);
    for (size_t i = 0; i < pass->count; i++) {
        free(pass->quantizers[i].section.entries);
        pass->quantizers[i].section = (struct block_table){0};
    }
    return ok;
}

static bool scan_amax_task(void *context, size_t thread, size_t index, struct error *error)
{
    (void)error;
    struct tensor_pass *const pass = context;
    struct pass_thread *const state = state_of(pass, thread);
    const struct element_range chunk = part_of(whole_tensor(pass), CHUNK, index);
    const size_t n = chunk.end - chunk.first;
    struct activator *const activator = stream_weighted_activator(state->stream, pass->operands);
    if (activator) {
        state->amax =
            activator_largest(activator, stream_weighted_inputs(state->stream, pass->operands, chunk), n, state->amax);
    } else {
        load_values(pass, state, chunk);
        state->amax = fmaxf(state->amax, pass->loops->largest_magnitude(state->buffers.values, n));
    }
    return true;
}

static bool scan_amax(struct tensor_pass *pass, struct error *error)
{
    const size_t threads = pass->analysis->threads;
    const bool ok = parallel_for(threads, parts_in(whole_tensor(pass), CHUNK), scan_amax_task, pass, error);
    for (size_t thread = 0; thread < threads; thread++) {
        if (pass->threads[thread]) {
            pass->amax = fmaxf(pass->amax, pass->threads[thread]->amax);
            pass->threads[thread]->amax = 0;
        }
    }
    return ok;
}

/* A history of zeros keeps the old scale, which came from the last magnitude to leave it. */
static float remembered_amax(const struct tensor_result *result, uint64_t history)
{
    float amax = 0;
    for (const struct tensor_result *past = result->earlier;
         past && (result->file_number - past->file_number <= history || amax == 0); past = past->earlier)
        amax = fmaxf(amax, past->amax);
    return amax;
}

/* Returns the size of a section: whole tasks, and no less than the blocks that it is widened by. */
static uint64_t prepare_quantizers(struct tensor_pass *pass, const struct tensor_result *result)
{
    uint64_t section = 0;
    for (struct quantizer *quantizer = pass->quantizers; quantizer < pass->quantizers + pass->count; quantizer++) {
        const struct recipe *const recipe = &quantizer->storage->recipe;
        const bool delayed = recipe->tensor_amax == TENSOR_AMAX_REMEMBERED;
        quantizer_prepare(quantizer, &pass->operands->result,
                          delayed ? remembered_amax(result, recipe->history) : pass->amax);
        if (quantizer->source == SCALES_FROM_SECTION)
            section = size_max(section, size_max(block_grid_reach(&quantizer->grid), SECTION));
    }
    return parts_in((struct element_range){0, section ? section : whole_tensor(pass).end}, pass->task_size) *
           pass->task_size;
}

static void collect_threads(struct tensor_pass *pass, struct tensor_result *result)
{
    for (size_t thread = 0; thread < pass->analysis->threads; thread++) {
        struct pass_thread *const state = pass->threads[thread];
        for (size_t i = 0; state && i < pass->count; i++) {
            result->casts[i].least_unit = fmin(result->casts[i].least_unit, state->quantizers[i].least_unit);
            result->casts[i].most_unit = fmax(result->casts[i].most_unit, state->quantizers[i].most_unit);
            state->quantizers[i] = (struct quantizer_state){state->quantizers[i].rule, INFINITY, 0};
        }
        if (state) {
            rough_caster_free(state->rough);
            state->rough = NULL;
        }
        if (state && thread > 0)
            bin_counter_merge(state->counter, state_of(pass, 0)->counter);
    }
}

static void collect(struct tensor_pass *pass, size_t tasks, struct tensor_result *result)
{
    for (size_t task = 1; task < tasks; task++) {
        moments_add(pass->moments, &pass->moments[task]);
        for (size_t i = 0; i < pass->count; i++)
            cast_sums_add(&pass->sums[i], &pass->sums[task * pass->count + i]);
    }
    collect_threads(pass, result);
    struct bins bins = bin_counter_take(state_of(pass, 0)->counter);
    tensor_figures_derive(pass->analysis, pass->moments, pass->sums, &bins, result);
    free(bins.items);
}

static bool plan_rough_cast(struct tensor_pass *pass)
{
    struct stream *const stream = state_of(pass, 0)->stream;
    if (whole_tensor(pass).end < FEWEST_ROUGH_ELEMENTS || pass->needs_bins ||
        !stream_weighted_activator(stream, pass->operands))
        return false;
    const float *const weights =
        stream_weighted_inputs(stream, pass->operands, (struct element_range){0, CHUNK}).weights;
    pass->rough = (struct rough_plan){pass->quantizers, pass->count, pass->amax, rough_weight_limit(weights, CHUNK)};
    return rough_suits(&pass->rough);
}

static bool cast_tensor(struct tensor_pass *pass, uint64_t section_size, struct tensor_result *result,
                        struct error *error)
{
    const struct element_range whole = whole_tensor(pass);
    const size_t tasks = parts_in(whole, pass->task_size);
    pass->moments = allocate(tasks, sizeof *pass->moments);
    pass->sums = allocate(tasks * pass->count, sizeof *pass->sums);
    bool ok = true;
    for (size_t i = 0; ok && i < parts_in(whole, section_size); i++) {
        pass->section = part_of(whole, section_size, i);
        ok = run_section(pass, error);
    }
    collect(pass, tasks, result);
    const bool stands = !ok || !pass->is_rough || tensor_verdicts_are_firm(pass->analysis, pass->sums, result);
    free(pass->moments);
    free(pass->sums);
    if (stands)
        return ok;
    pass->is_rough = false;
    progress_expect(pass->analysis->request.progress, whole.end);
    return cast_tensor(pass, section_size, result, error);
}

bool tensor_pass_run(struct tensor_pass *pass, const struct operands *operands, struct tensor_result *result,
                     struct error *error)
{
    pass->operands = operands;
    pass->task_size = parts_in(whole_tensor(pass), (uint64_t)MOST_TASKS * CHUNK) * CHUNK;
    pass->amax = 0;
    if (pass->needs_amax && !scan_amax(pass, error))
        return false;
    const uint64_t section_size = prepare_quantizers(pass, result);
    pass->is_rough = plan_rough_cast(pass);
    return cast_tensor(pass, section_size, result, error);
}
