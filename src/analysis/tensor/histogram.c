/* An element's key is its rank in the format. Keys are grouped by their upper half, a run at a time; then each upper
 * half's keys are gathered from all runs, and counted by their lower half. A narrow format needs only that count. */
#include "analysis/tensor/histogram.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum { HALF_BITS = 16, HALF = 1 << HALF_BITS, WORD_BITS = 64, RUN = 1 << 20, BATCH = 4096 };

struct taker {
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

static void count_key(struct taker *taker, uint32_t key)
{
    const uint32_t lower = key % HALF;
    taker->counts[lower]++;
    taker->present[lower / WORD_BITS] |= UINT64_C(1) << lower % WORD_BITS;
}

static bool write_counts(struct taker *taker, uint64_t upper, struct error *error)
{
    struct tensor_histogram *const result = taker->result;
    for (size_t word = 0; word < COUNT_OF(taker->present); word++) {
        for (uint64_t *const bits = &taker->present[word]; *bits; *bits &= *bits - 1) {
            const size_t lower = word * WORD_BITS + (size_t)__builtin_ctzll(*bits);
            const float value = (float)format_value(&taker->format, upper * HALF + lower);
            taker->total += taker->counts[lower];
            taker->counts[lower] = 0;
            if (!store_add(&result->values, &value, sizeof value, error) ||
                !store_add(&result->before, &taker->total, sizeof taker->total, error))
                return false;
        }
    }
    return true;
}

static bool write_run(struct taker *taker, struct error *error)
{
    const size_t n = taker->waiting;
    uint32_t *const starts = memset(taker->starts, 0, sizeof taker->starts);
    for (size_t i = 0; i < n; i++)
        starts[taker->keys[i] / HALF + 1]++;
    for (size_t upper = 1; upper < HALF; upper++)
        starts[upper] += starts[upper - 1];
    for (size_t i = 0; i < n; i++)
        taker->grouped[starts[taker->keys[i] / HALF]++] = taker->keys[i];
    taker->waiting = 0;
    return store_add(&taker->runs, taker->grouped, n * sizeof *taker->grouped, error);
}

static bool merge_runs(struct taker *taker, struct error *error)
{
    if (!write_run(taker, error) || !store_seal(&taker->runs, error))
        return false;
    const uint32_t *const keys = (const uint32_t *)taker->runs.bytes.start;
    const size_t count = taker->runs.bytes.size / sizeof *keys, runs = count / RUN + 1;
    size_t *const taken = allocate(runs, sizeof *taken);
    bool ok = true;
    for (uint32_t upper = 0; ok && upper < HALF; upper++) {
        bool any = false;
        for (size_t run = 0; run < runs; run++) {
            const size_t end = size_min((run + 1) * RUN, count);
            for (size_t i; (i = run * RUN + taken[run]) < end && keys[i] / HALF == upper; taken[run]++, any = true)
                count_key(taker, keys[i]);
        }
        ok = !any || write_counts(taker, upper, error);
    }
    free(taken);
    return ok;
}

static bool take_element(struct taker *taker, double value, struct error *error)
{
    if (!isfinite(value)) {
        taker->result->nonfinite++;
        return true;
    }
    taker->result->clipped += format_overflows(&taker->format, value);
    const uint32_t key = (uint32_t)format_rank(&taker->format, format_round(&taker->format, value));
    if (taker->narrow)
        count_key(taker, key);
    else
        taker->keys[taker->waiting++] = key;
    return taker->waiting < RUN || write_run(taker, error);
}

static bool take_tensor(struct taker *taker, const struct tensor *tensor, struct progress *progress,
                        struct error *error)
{
    double values[BATCH];
    for (uint64_t first = 0; first < tensor->count; first += BATCH) {
        const size_t n = size_min(BATCH, tensor->count - first);
        tensor_read(tensor, first, n, values);
        for (size_t i = 0; i < n; i++)
            if (!take_element(taker, values[i], error))
                return false;
        progress_advance(progress, n);
    }
    return true;
}

bool tensor_histogram_take(const struct tensor_file *file, const struct format *format, struct progress *progress,
                           struct tensor_histogram *histogram, struct error *error)
{
    *histogram = (struct tensor_histogram){0};
    struct taker *const taker = allocate(1, sizeof *taker);
    taker->result = histogram;
    taker->format = format_unmodified(format);
    taker->format.saturate = true;
    taker->narrow = format_value_count(format) <= HALF;
    for (size_t i = 0; i < file->count; i++)
        progress_expect(progress, file->tensors[i].count);
    bool ok = store_add(&histogram->before, &taker->total, sizeof taker->total, error);
    for (size_t i = 0; ok && i < file->count; i++)
        ok = take_tensor(taker, &file->tensors[i], progress, error);
    tensor_file_rest(file);
    ok = ok && (taker->narrow ? write_counts(taker, 0, error) : merge_runs(taker, error)) &&
         store_seal(&histogram->values, error) && store_seal(&histogram->before, error);
    histogram->histogram =
        (struct histogram){histogram->values.bytes.size / sizeof(float), (const float *)histogram->values.bytes.start,
                           (const uint64_t *)histogram->before.bytes.start};
    store_free(&taker->runs);
    free(taker);
    return ok;
}

void tensor_histogram_free(struct tensor_histogram *histogram)
{
    store_free(&histogram->values);
    store_free(&histogram->before);
}
