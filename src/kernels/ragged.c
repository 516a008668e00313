#include "kernels/ragged.h"

#include "base/memory.h"
#include "base/number.h"
#include "numerics/emulation/program.h"

#include <math.h>
#include <stdalign.h>
#include <stdlib.h>

enum {
    IN_CALLS_OF_EACH_LENGTH = LONGEST_RAGGED_CALL * (LONGEST_RAGGED_CALL + 1), /* elements, in two calls of each */
    ALONE_IN_ROW = 1 << 16, /* in a larger row, a sample of about so many */
    FEWEST_ALONE = 64,
    GUARD_BYTES = 256,
    SCRATCH_BYTES = 4096 * sizeof(double), /* room for a kernel that rounds n up to a tile */
    GUARD_FILLER = 0xA5,
};

struct scratch {
    alignas(64) unsigned char inputs[KERNEL_INPUTS][SCRATCH_BYTES], y[GUARD_BYTES + SCRATCH_BYTES];
};

static bool is_untouched(const unsigned char *guard)
{
    return guard[0] == GUARD_FILLER && memcmp(guard, guard + 1, GUARD_BYTES - 1) == 0;
}

/* `offset` is in elements, from an aligned address. */
static bool call_within_bounds(array_call *call, void *context, const struct ragged_arrays *arrays,
                               struct scratch *scratch, size_t first, size_t n, size_t offset)
{
    void *inputs[KERNEL_INPUTS];
    for (enum kernel_input k = 0; k < KERNEL_INPUTS; k++) {
        const size_t size = arrays->sizes[k];
        inputs[k] = scratch->inputs[k] + offset * size;
        if (size)
            memcpy(inputs[k], (const char *)arrays->inputs[k] + first * size, n * size);
    }
    unsigned char *const y = scratch->y + GUARD_BYTES + offset * arrays->y_size;
    unsigned char *const kept = (unsigned char *)arrays->y + first * arrays->y_size;
    const size_t bytes = n * arrays->y_size;
    memset(y - GUARD_BYTES, GUARD_FILLER, bytes + 2 * (size_t)GUARD_BYTES);
    memcpy(y, kept, bytes); /* the marks that show an unwritten result */
    call(context, inputs, y, n);
    memcpy(kept, y, bytes);
    return is_untouched(y - GUARD_BYTES) && is_untouched(y + bytes);
}

size_t ragged_run(array_call *call, void *context, struct ragged_arrays arrays)
{
    struct scratch *const scratch = allocate_aligned(1, sizeof *scratch);
    size_t overran = 0;
    for (size_t first = 0, number = 0, n; first < arrays.n && !overran; first += n, number++) {
        n = first < IN_CALLS_OF_EACH_LENGTH ? number / 2 + 1 : 1;
        const size_t offset = number % 2 ? number % 8 : 0;
        overran = call_within_bounds(call, context, &arrays, scratch, first, n, offset) ? 0 : n;
    }
    free(scratch);
    return overran;
}

bool fail_overrun(const char *who, size_t length, struct error *error)
{
    return fail_environment(error,
                            "%.500s wrote past the end of its results, or before their start, when n was %zu; give it "
                            "a loop for the elements that do not fill a vector",
                            who, length);
}

static size_t count_alone(const struct batches *batches, size_t n)
{
    return size_min(n,
                    size_max(FEWEST_ALONE, (size_t)ceil((double)n * (double)ALONE_IN_ROW / (double)batches->inputs)));
}

/* Which of a batch's n inputs is at a place among those of its short calls. */
static size_t input_at(size_t place, size_t alone, size_t n)
{
    if (place >= IN_CALLS_OF_EACH_LENGTH)
        return (place - IN_CALLS_OF_EACH_LENGTH) * n / alone;
    const size_t sample = alone > IN_CALLS_OF_EACH_LENGTH ? place * alone / IN_CALLS_OF_EACH_LENGTH : place % alone;
    return sample * n / alone;
}

struct batch ragged_inputs(const struct batches *batches, struct batch batch)
{
    const size_t alone = count_alone(batches, batch.n), count = IN_CALLS_OF_EACH_LENGTH + alone;
    float *const x = allocate(count * batch.arity, sizeof *x);
    for (size_t place = 0; place < count; place++)
        for (size_t k = 0; k < batch.arity; k++)
            x[place * batch.arity + k] = batch.x[input_at(place, alone, batch.n) * batch.arity + k];
    return (struct batch){x, count, batch.arity};
}

/* With no exact result to go by, as at an infinity, only a NaN is known to be worse. */
static bool is_worse(double rival, double y, double r)
{
    if (isnan(rival) || isnan(y) || isnan(r))
        return isnan(rival);
    return rival == worst_outcome(fmin(rival, y), fmax(rival, y), r);
}

void ragged_keep_worst(const struct batches *batches, struct batch ragged, const float *results, float *y, size_t n)
{
    const size_t alone = count_alone(batches, n);
    struct {
        bool known;
        double r;
    } *exact = NULL;
    for (size_t place = 0; place < ragged.n; place++) {
        const size_t i = input_at(place, alone, n);
        if (same_value(results[place], y[i]))
            continue;
        const size_t sample = (i * alone + n - 1) / n;
        const double rival = format_round(batches->out, results[place]), own = format_round(batches->out, y[i]);
        if (same_value(rival, own))
            continue;
        exact = exact ? exact : allocate(alone, sizeof *exact);
        if (!exact[sample].known)
            exact[sample].r = batches->exact(batches->context, ragged.x + place * ragged.arity);
        exact[sample].known = true;
        if (is_worse(rival, own, exact[sample].r))
            y[i] = results[place];
    }
    free(exact);
}
