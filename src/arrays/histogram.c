/* An element's key is its rank in the format. Keys are grouped by their upper half, a run at a time; then each upper
 * half's keys are gathered from all runs, and counted by their lower half. A narrow format needs only that count. */
#include "arrays/histogram.h"

#include "base/memory.h"
#include "numerics/format/values.h"

#include <math.h>
#include <stdlib.h>

enum { HALF_BITS = 16, HALF = 1 << HALF_BITS, WORD_BITS = 64, RUN = 1 << 20, BATCH = 4096 };

struct histogram_builder {
    struct tensor_histogram *result;
    struct format format;
    bool narrow;
    uint64_t total; /* of the elements written out so far */
    uint64_t counts[HALF], present[HALF / WORD_BITS];
    struct store runs;
    size_t waiting;
    uint32_t keys[RUN], grouped[RUN], starts[HALF + 1];
};

struct format tensor_file_format(const struct tensor_file *file)
{
    struct format widest = file->tensors[0].format;
    for (size_t i = 1; i < file->count; i++) {
        const struct format *const format = &file->tensors[i].format;
        if (!format_holds(&widest, format))
            widest = format_holds(format, &widest) ? *format : format_named("fp32");
    }
    return widest;
}

static void count_key(struct histogram_builder *builder, uint32_t key)
{
    const uint32_t lower = key % HALF;
    builder->counts[lower]++;
    builder->present[lower / WORD_BITS] |= UINT64_C(1) << lower % WORD_BITS;
}

static bool write_counts(struct histogram_builder *builder, uint64_t upper, struct error *error)
{
    struct tensor_histogram *const result = builder->result;
    for (size_t word = 0; word < COUNT_OF(builder->present); word++) {
        for (uint64_t *const bits = &builder->present[word]; *bits; *bits &= *bits - 1) {
            const size_t lower = word * WORD_BITS + (size_t)__builtin_ctzll(*bits);
            const float value = (float)format_value(&builder->format, upper * HALF + lower);
            builder->total += builder->counts[lower];
            builder->counts[lower] = 0;
            if (!store_add(&result->values, &value, sizeof value, error) ||
                !store_add(&result->before, &builder->total, sizeof builder->total, error))
                return false;
        }
    }
    return true;
}

static bool write_run(struct histogram_builder *builder, struct error *error)
{
    const size_t n = builder->waiting;
    uint32_t *const starts = memset(builder->starts, 0, sizeof builder->starts);
    for (size_t i = 0; i < n; i++)
        starts[builder->keys[i] / HALF + 1]++;
    for (size_t upper = 1; upper < HALF; upper++)
        starts[upper] += starts[upper - 1];
    for (size_t i = 0; i < n; i++)
        builder->grouped[starts[builder->keys[i] / HALF]++] = builder->keys[i];
    builder->waiting = 0;
    return store_add(&builder->runs, builder->grouped, n * sizeof *builder->grouped, error);
}

static bool merge_runs(struct histogram_builder *builder, struct error *error)
{
    if (!write_run(builder, error) || !store_seal(&builder->runs, error))
        return false;
    const uint32_t *const keys = (const uint32_t *)builder->runs.bytes.start;
    const size_t count = builder->runs.bytes.size / sizeof *keys, runs = count / RUN + 1;
    size_t *const taken = allocate(runs, sizeof *taken);
    bool ok = true;
    for (uint32_t upper = 0; ok && upper < HALF; upper++) {
        bool any = false;
        for (size_t run = 0; run < runs; run++) {
            const size_t end = size_min((run + 1) * RUN, count);
            for (size_t i; (i = run * RUN + taken[run]) < end && keys[i] / HALF == upper; taken[run]++, any = true)
                count_key(builder, keys[i]);
        }
        ok = !any || write_counts(builder, upper, error);
    }
    free(taken);
    return ok;
}

static bool take_element(struct histogram_builder *builder, double value, struct error *error)
{
    if (!isfinite(value)) {
        builder->result->histogram.nonfinite++;
        return true;
    }
    builder->result->histogram.clipped[value > 0] += format_overflows(&builder->format, value);
    const uint32_t key = (uint32_t)format_rank(&builder->format, format_round(&builder->format, value));
    if (builder->narrow)
        count_key(builder, key);
    else
        builder->keys[builder->waiting++] = key;
    return builder->waiting < RUN || write_run(builder, error);
}

static bool take_tensor(struct histogram_builder *builder, const struct tensor *tensor, struct progress *progress,
                        struct error *error)
{
    double values[BATCH];
    for (uint64_t first = 0; first < tensor->count; first += BATCH) {
        const size_t n = size_min(BATCH, tensor->count - first);
        tensor_read(tensor, first, n, values);
        for (size_t i = 0; i < n; i++)
            if (!take_element(builder, values[i], error))
                return false;
        progress_advance(progress, n);
    }
    return true;
}

bool tensor_histogram_take(const struct tensor_file *file, const struct format *format, struct progress *progress,
                           struct tensor_histogram *histogram, struct error *error)
{
    *histogram = (struct tensor_histogram){0};
    struct histogram_builder *const builder = allocate(1, sizeof *builder);
    builder->result = histogram;
    builder->format = format_unmodified(format);
    builder->format.saturate = true;
    builder->narrow = format_value_count(format) <= HALF;
    for (size_t i = 0; i < file->count; i++)
        progress_expect(progress, file->tensors[i].count);
    bool ok = store_add(&histogram->before, &builder->total, sizeof builder->total, error);
    for (size_t i = 0; ok && i < file->count; i++)
        ok = take_tensor(builder, &file->tensors[i], progress, error);
    tensor_file_release_pages(file);
    ok = ok && (builder->narrow ? write_counts(builder, 0, error) : merge_runs(builder, error)) &&
         store_seal(&histogram->values, error) && store_seal(&histogram->before, error);
    histogram->histogram.count = histogram->values.bytes.size / sizeof(float);
    histogram->histogram.values = (const float *)histogram->values.bytes.start;
    histogram->histogram.before = (const uint64_t *)histogram->before.bytes.start;
    store_free(&builder->runs);
    free(builder);
    return ok;
}

void tensor_histogram_free(struct tensor_histogram *histogram)
{
    store_free(&histogram->values);
    store_free(&histogram->before);
}
