/* Any bytes either read as tensors, every element of which can be fetched, or are refused with a message. */
#include "arrays/file.h"
#include "base/memory.h"

#include <stdlib.h>

enum { BATCH = 256 };

static void read_all(struct bytes bytes, struct tensor_choice choice)
{
    struct tensor_file file;
    struct error error = {0};
    const bool ok = tensor_file_parse(bytes, choice, &file, &error);
    if (ok ? file.count == 0 : !error.message[0])
        abort();
    for (size_t i = 0; ok && i < file.count; i++) {
        const struct tensor *const tensor = &file.tensors[i];
        if (tensor->count == 0 || tensor->count % tensor_row_length(tensor))
            abort();
        float values[BATCH];
        for (uint64_t first = 0; first < tensor->count; first += BATCH)
            tensor_read_floats(tensor, first, size_min(BATCH, tensor->count - first), values);
    }
    tensor_file_close(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct format stored = format_named(size % 2 ? "e3m2" : "bf16");
    read_all((struct bytes){data, size}, (struct tensor_choice){0});
    read_all((struct bytes){data, size}, (struct tensor_choice){"*", &stored});
    return 0;
}
