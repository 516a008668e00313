#include "kernels/source.h"
#include <string.h>

bool source_check_inputs(struct source *source, const char *function, int input_count, struct error *error)
{
    if (source->takes_either)
        source->takes_pairs = input_count == 2;
    source->takes_either = false;
    /* Joined parts have only their kernel's name. */
    if (!source->fetch || (size_t)input_count == source_arity(source))
        return true;
    if (input_count > 2)
        return fail_input(error, "%.200s has %d inputs, and a real kernel takes at most two", function, input_count);
    if (source->takes_pairs)
        return fail_input(error,
                          "%.500s takes two inputs, and %.200s has one. If the second is a parameter, write the "
                          "call, as in --source 'k.c:elu(x, 1.0f)'",
                          source->description, function);
    return fail_input(error, "%.200s has several inputs, and %.500s takes one; fix u with --up NUMBER or --up x",
                      function, source->description);
}

void source_observe(struct source *source, const float *y, size_t n)
{
    if (n == 0 || atomic_load(&source->varies))
        return;
    uint32_t bits;
    memcpy(&bits, y, sizeof bits);
    uint64_t first = 0;
    const uint64_t result = UINT64_C(1) << 32 | bits;
    const bool is_first = atomic_compare_exchange_strong(&source->first_result, &first, result);
    if ((!is_first && first != result) || memcmp((const char *)y, (const char *)(y + 1), (n - 1) * sizeof *y) != 0)
        atomic_store(&source->varies, true);
}
