/* A kernel in a shared library or a source file: its types, its batches, and the signs that it is called wrongly. */
#include "base/memory.h"
#include "kernels/batch.h"
#include "kernels/compiler.h"
#include "kernels/elements.h"
#include "kernels/kernel_pool.h"
#include "kernels/ragged.h"
#include "kernels/sources.h"
#include "numerics/format/values.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <wchar.h>

enum { MOST_JUDGED = 1 << 16, PROBES = 256, FIRST_FILLER = 0xff, SECOND_FILLER = 0xfe };

struct kernel_source {
    struct source source;
    struct kernel_symbol symbol;
    char *library, *name; /* the symbol's */
    struct compiled compiled;
    struct kernel_pool *pool;
    struct kernel_signature signature;
    struct fixed_up up;
    struct format patterns[2]; /* whose bit patterns it takes and gives, once a row has said */
    atomic_bool changes_inputs;

    const struct batches *batches; /* of the current row, as are the elements */
    struct elements inputs[KERNEL_INPUTS], y;
    double incoming;
    bool is_gradient, accumulates; /* it adds to its results, so they start at zero */
    bool shares_processes;         /* between threads */
};

/* A library's bit patterns are as wide as the row's. */
static struct actprec_types types_for(const struct kernel_source *self, const struct format *in,
                                      const struct format *out)
{
    if (self->symbol.kind != KERNEL_WRAPPED && elements_are_bits(self->symbol.type))
        return (struct actprec_types){.x = elements_bits_of(in), .y = elements_bits_of(out)};
    return self->signature.types;
}

static bool check_one_format(enum actprec_element type, const struct format *format, struct format *earlier,
                             struct error *error)
{
    const struct format plain = format_unmodified(format);
    if (elements_are_bits(type) && earlier->name[0] && !format_equal(earlier, &plain))
        return fail_input(error, "its bit patterns cannot be those of both %s and %s; name one with --fmt",
                          earlier->name, plain.name);
    *earlier = plain;
    return true;
}

static bool check_fixed_up(const struct kernel_source *self, enum actprec_element type, const struct format *in,
                           struct error *error)
{
    if (self->up.kind != UP_CONSTANT)
        return elements_check_inputs(type, in, error);
    return type == ACTPREC_NONE || !isnan(self->up.value) || fail_input(error, "give --up as a plain number, or x");
}

static bool accepts(struct source *source, const struct format *in, const struct format *out, struct error *error)
{
    struct kernel_source *const self = (struct kernel_source *)source;
    const struct actprec_types types = types_for(self, in, out);
    return (elements_check_inputs(types.x, in, error) && check_fixed_up(self, types.u, in, error) &&
            (!types.stored || elements_check_inputs(types.stored, out, error)) &&
            elements_check_results(types.y, out, error) && check_one_format(types.x, in, &self->patterns[0], error) &&
            check_one_format(types.y, out, &self->patterns[1], error)) ||
           fail_within(error, "%.500s", source->description);
}

/* One thread's batch. */
struct kernel_call {
    struct kernel_source *self;
    struct shared_memory *shared;
    size_t thread, number;
    struct batch batch;
    const float *stored; /* for each input, if the kernel takes that */
    bool ragged;
};

static void write_inputs(const struct kernel_call *call)
{
    const struct kernel_source *const self = call->self;
    const struct batch batch = call->batch;
    const struct {
        const float *values; /* or else the constant */
        size_t stride;
        double constant;
    } given[KERNEL_INPUTS] = {
        [KERNEL_X] = {batch.x, batch.arity, 0},
        [KERNEL_U] = {self->up.kind == UP_CONSTANT ? NULL : batch.x + batch.arity - 1, batch.arity, self->up.value},
        [KERNEL_G] = {NULL, 0, self->incoming},
        [KERNEL_STORED] = {call->stored, 1, 1},
    };
    call->shared->n = batch.n;
    call->shared->y_size = self->y.size;
    for (enum kernel_input k = 0; k < KERNEL_INPUTS; k++) {
        const struct elements *const elements = &self->inputs[k];
        call->shared->sizes[k] = elements->size;
        if (elements->type != ACTPREC_NONE && given[k].values)
            elements_write(elements, given[k].values, given[k].stride, batch.n, call->shared->inputs[k]);
        else if (elements->type != ACTPREC_NONE)
            elements_fill(elements, given[k].constant, batch.n, call->shared->inputs[k]);
    }
}

/* Inputs in lent memory may have been overwritten by the kernel. */
static void restore_inputs(const struct kernel_call *call)
{
    float *const lent = (float *)call->shared->inputs[KERNEL_X];
    if (call->batch.x == lent)
        call->self->batches->fill(call->self->batches->context, call->number, lent);
}

static bool fail_in_call(const struct kernel_call *call, const char *what, size_t at, struct error *error)
{
    restore_inputs(call);
    const struct batch one = {call->batch.x + at * call->batch.arity, 1, call->batch.arity};
    return call->ragged ? fail_in_batch(error, call->self->source.description, what, one, 0) ||
                              fail_within(error, "in a short call")
                        : fail_in_batch(error, call->self->source.description, what, call->batch, at);
}

static bool run(const struct kernel_call *call, struct error *error)
{
    struct exit_description description;
    write_inputs(call);
    call->shared->ragged = call->ragged;
    call->shared->overran = 0;
    if (kernel_pool_run(call->self->pool, call->thread, call->number, &description))
        return !call->shared->overran || fail_overrun(call->self->source.description, call->shared->overran, error);
    if (call->ragged)
        return fail_environment(
            error,
            "%.500s %s in a call of at most %d elements, which need not be aligned; it must take any n, at any address",
            call->self->source.description, description.text, LONGEST_RAGGED_CALL);
    return fail_in_call(call, description.text, call->shared->position, error);
}

static bool run_over(const struct kernel_call *call, unsigned char filler, struct error *error)
{
    memset(call->shared->y, filler, call->batch.n * call->self->y.size);
    return run(call, error);
}

/* The first result from `first` on whose bytes are all `filler`, or n. */
static size_t find_filler(const struct kernel_call *call, unsigned char filler, size_t first)
{
    const size_t size = call->self->y.size;
    const unsigned char *const start = (const unsigned char *)call->shared->y, *const end =
                                                                                   start + call->batch.n * size;
    unsigned char element[sizeof(double)];
    memset(element, filler, size);
    /* A filler's byte is common in floats, so they are searched whole. */
    _Static_assert(sizeof(wchar_t) == sizeof(float), "wmemchr searches floats");
    if (size == sizeof(wchar_t)) {
        const wchar_t *const words = (const void *)start, *const found =
                                                              wmemchr(words + first, (wchar_t)(filler * 0x01010101U),
                                                                      call->batch.n - first);
        return found ? (size_t)(found - words) : call->batch.n;
    }
    for (const unsigned char *at = start + first * size; (at = memchr(at, filler, (size_t)(end - at)));) {
        const size_t i = (size_t)(at - start) / size;
        if (memcmp(start + i * size, element, size) == 0)
            return i;
        at = start + (i + 1) * size;
    }
    return call->batch.n;
}

/* A narrow type has no bit pattern to spare, so a result is unwritten only if it keeps each of two fillers. */
static bool run_and_check_written(const struct kernel_call *call, struct error *error)
{
    const size_t n = call->batch.n;
    if (!run_over(call, call->self->accumulates ? 0 : FIRST_FILLER, error))
        return false;
    size_t suspect = call->self->accumulates ? n : find_filler(call, FIRST_FILLER, 0);
    if (suspect == n)
        return true;
    bool *const suspected = allocate(n, sizeof *suspected);
    for (; suspect < n; suspect = find_filler(call, FIRST_FILLER, suspect + 1))
        suspected[suspect] = true;
    restore_inputs(call);
    const bool ran = run_over(call, SECOND_FILLER, error);
    for (suspect = find_filler(call, SECOND_FILLER, 0); suspect < n && !suspected[suspect];)
        suspect = find_filler(call, SECOND_FILLER, suspect + 1);
    free(suspected);
    return ran && (suspect == n || (fail_in_call(call, "wrote no result", suspect, error) || fail_unwritten(error)));
}

static bool read_results(const struct kernel_call *call, float *y, struct error *error)
{
    struct kernel_source *const self = call->self;
    const size_t n = call->batch.n, read = elements_read(&self->y, call->shared->y, n, y);
    if (!atomic_load(&self->changes_inputs) &&
        (self->inputs[KERNEL_X].size != self->y.size ||
         memcmp(call->shared->inputs[KERNEL_X], call->shared->y, n * self->y.size) != 0))
        atomic_store(&self->changes_inputs, true);
    for (size_t i = 0; self->is_gradient && !self->signature.types.g && i < read; i++)
        y[i] = (float)(y[i] * self->incoming);
    return read == n || fail_in_call(call, "gave more bits than a bit pattern of the format has", read, error);
}

/* Makes the short calls, after the whole one. They overwrite the start of `y` if it is lent. */
static bool run_ragged(const struct kernel_call *ragged, float *y, size_t n, struct error *error)
{
    const size_t at_risk = size_min(n, ragged->batch.n);
    float *const results = allocate(ragged->batch.n + at_risk, sizeof *results), *const kept =
                                                                                     results + ragged->batch.n;
    memcpy(kept, y, at_risk * sizeof *y);
    const bool ok = run_and_check_written(ragged, error) && read_results(ragged, results, error);
    memcpy(y, kept, at_risk * sizeof *y);
    if (ok)
        ragged_keep_worst(ragged->self->batches, ragged->batch, results, y, n);
    free(results);
    return ok;
}

static bool run_arrays(const struct kernel_call *whole, float *y, struct error *error)
{
    const struct batches *const batches = whole->self->batches;
    struct kernel_call ragged = *whole;
    ragged.ragged = true;
    ragged.batch = ragged_inputs(batches, whole->batch);
    if (whole->stored)
        ragged.stored = ragged_inputs(batches, (struct batch){whole->stored, whole->batch.n, 1}).x;
    const bool ok = run_and_check_written(whole, error) && read_results(whole, y, error) &&
                    run_ragged(&ragged, y, whole->batch.n, error);
    free((float *)ragged.batch.x);
    free((float *)ragged.stored);
    return ok;
}

/* A backward pass may add to its results, as in `dx[i] += ...`. It then keeps a NaN that it finds there, but not a 0.
 */
static bool find_accumulation(struct kernel_source *self, struct error *error)
{
    if (!self->is_gradient || !self->signature.takes_arrays)
        return true;
    float x[PROBES], over_nan = 0, over_zero = 0;
    for (size_t i = 0; i < PROBES; i++)
        x[i] = 1;
    const struct kernel_call call = {
        .self = self, .shared = kernel_pool_acquire(self->pool, 0), .batch = {x, PROBES, 1}};
    bool ok = run_over(&call, FIRST_FILLER, error);
    elements_read(&self->y, call.shared->y, 1, &over_nan);
    ok = ok && run_over(&call, 0, error);
    elements_read(&self->y, call.shared->y, 1, &over_zero);
    kernel_pool_release(self->pool, 0);
    self->accumulates = isnan(over_nan) && !isnan(over_zero) && over_zero != 0;
    return ok;
}

static bool begin(struct source *source, const struct batches *batches, size_t threads, struct error *error)
{
    struct kernel_source *const self = (struct kernel_source *)source;
    const struct actprec_types types = types_for(self, batches->in, batches->out);
    self->batches = batches;
    self->inputs[KERNEL_X] = elements_for(types.x, batches->in);
    self->inputs[KERNEL_U] = elements_for(types.u, batches->in);
    self->inputs[KERNEL_G] = elements_for(types.g, batches->out);
    self->inputs[KERNEL_STORED] = elements_for(types.stored, batches->out);
    self->y = elements_for(types.y, batches->out);
    const bool started = kernel_pool_grow(self->pool, size_min(threads, batches->count), source->description, error);
    self->shares_processes = threads > kernel_pool_size(self->pool);
    return started && find_accumulation(self, error);
}

/* Floats need no converting, so they can be written and read where the kernel has them. */
static void lend(struct source *source, size_t thread, struct batch_room *room)
{
    struct kernel_source *const self = (struct kernel_source *)source;
    if (self->shares_processes)
        return;
    struct shared_memory *const shared = kernel_pool_acquire(self->pool, thread);
    if (self->inputs[KERNEL_X].type == ACTPREC_FLOAT && !source->takes_pairs)
        room->x = (float *)shared->inputs[KERNEL_X];
    if (self->y.type == ACTPREC_FLOAT)
        room->y = (float *)shared->y;
    kernel_pool_release(self->pool, thread);
}

static bool run_batch(struct kernel_call call, float *y, struct error *error)
{
    struct kernel_source *const self = call.self;
    call.shared = kernel_pool_acquire(self->pool, call.thread);
    const bool ok =
        self->signature.takes_arrays ? run_arrays(&call, y, error) : run(&call, error) && read_results(&call, y, error);
    kernel_pool_release(self->pool, call.thread);
    return ok;
}

static bool fetch(struct source *source, size_t thread, size_t batch, const float *x, float *y, size_t n,
                  struct error *error)
{
    struct kernel_source *const self = (struct kernel_source *)source;
    float *const stored = source->takes_stored ? allocate(n + 1, sizeof *stored) : NULL;
    const struct kernel_call call = {
        .self = self, .thread = thread, .number = batch, .batch = {x, n, source_arity(source)}, .stored = stored};
    const bool ok = (!stored || self->batches->stored(self->batches->context, thread, batch, x, stored, n, error)) &&
                    (n == 0 || run_batch(call, y, error));
    free(stored);
    return ok;
}

/* Whether over a quarter of the row's correct results differ from their inputs. Of more than 2^16, it takes a sample.
 */
static bool function_changes_inputs(const struct batches *batches)
{
    float *const x = allocate(MAX_BATCH, sizeof *x);
    size_t total = 0, judged = 0, changed = 0;
    for (size_t batch = 0; batch < batches->count; batch++)
        total += batches->fill(batches->context, batch, x);
    const size_t stride = (total - 1) / MOST_JUDGED + 1;
    for (size_t batch = 0, i = 0; batch < batches->count; batch++) {
        const size_t n = batches->fill(batches->context, batch, x);
        for (; i < n; i += stride) {
            judged += isfinite(x[i]) != 0;
            changed += isfinite(x[i]) && format_round(batches->out, batches->exact(batches->context, &x[i])) != x[i];
        }
        i -= n;
    }
    free(x);
    return 4 * changed > judged;
}

/* Within a --range or a shard, a real kernel may well return its inputs, so it also gets some from all of the format.
 */
static bool probe(struct kernel_source *self, struct error *error)
{
    const struct format *const in = self->batches->in;
    float x[PROBES], y[PROBES];
    for (size_t i = 0; i < PROBES; i++)
        x[i] = (float)format_value(in, (format_value_count(in) - 1) * i / (PROBES - 1));
    return fetch(&self->source, 0, 0, x, y, PROBES, error);
}

/* A function of integers that is called as one of floats leaves its input in the register for the result. */
static bool end(struct source *source, bool complete, struct error *error)
{
    struct kernel_source *const self = (struct kernel_source *)source;
    if (!complete || atomic_load(&self->changes_inputs) || !function_changes_inputs(self->batches))
        return true;
    return probe(self, error) &&
           (atomic_load(&self->changes_inputs) ||
            fail_input(error,
                       "%.500s returned every input unchanged, so its signature is wrong. Give its element type with "
                       "--kernel-type (bits for uint16_t or __half), or let the compiler find it: --source FILE:NAME",
                       source->description));
}

static void destroy(struct source *source)
{
    struct kernel_source *const self = (struct kernel_source *)source;
    kernel_pool_free(self->pool);
    temporary_folder_remove(self->compiled.folder);
    free(self->compiled.note);
    free(self->library);
    free(self->name);
    free(source->description);
    free(self);
}

static bool load(struct kernel_source *self, const struct kernel_request *request, struct error *error)
{
    const bool wrapped = request->kind == KERNEL_WRAPPED;
    if (wrapped && !compile_kernel(request, &self->compiled, error))
        return fail_within(error, "%.300s", request->description);
    self->library = wrapped ? compiled_library(&self->compiled) : copy_string(request->file);
    self->name = copy_string(wrapped ? "actprec_wrapper" : request->name);
    self->symbol = (struct kernel_symbol){request->kind, request->type, self->library, self->name};
    self->pool = kernel_pool_new(&self->symbol, request->timeout);
    if (kernel_pool_grow(self->pool, 1, request->description, error))
        return true;
    if (wrapped) /* it compiled, so the fault is not the file's: TMPDIR may forbid running code */
        error->status = STATUS_ENVIRONMENT;
    return false;
}

struct source *kernel_source(const struct kernel_request *request, struct error *error)
{
    struct kernel_source *const self = allocate(1, sizeof *self);
    self->source = (struct source){.description = copy_string(request->description),
                                   .accepts = accepts,
                                   .begin = begin,
                                   .lend = lend,
                                   .fetch = fetch,
                                   .end = end,
                                   .destroy = destroy};
    if (!load(self, request, error)) {
        destroy(&self->source);
        return NULL;
    }
    self->signature = kernel_pool_signature(self->pool);
    self->up = request->up;
    self->source.takes_pairs = self->signature.types.u != ACTPREC_NONE && request->up.kind == UP_FREE;
    self->incoming = request->incoming;
    self->is_gradient = request->is_gradient;
    self->source.takes_stored = self->signature.types.stored != ACTPREC_NONE;
    self->source.takes_either =
        request->is_gradient && !self->source.takes_pairs; /* a gate's gradient in u needs no u */
    self->source.note = self->compiled.note;
    /* Where the compiler found the signature, it cannot be wrong. */
    atomic_init(&self->changes_inputs, request->kind == KERNEL_WRAPPED);
    return &self->source;
}
