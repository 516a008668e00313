#include "sweep/engine/each_input.h"

struct relay {
    const struct format *format;
    input_visitor *visit;
    void *context;
};

static bool relay_block(void *context, const struct block *block)
{
    const struct relay *const relay = context;
    for (size_t i = 0; i < block->n; i++)
        if (!relay->visit(relay->context,
                          &(struct input_result){block->x[i], block->y[i], classify_lane(relay->format, block, i)}))
            return false;
    return true;
}

bool row_each_input(const struct row_spec *spec, const struct run_options *options, input_visitor *visit, void *context,
                    struct error *error)
{
    return row_visit(spec, options, relay_block, &(struct relay){&spec->format, visit, context}, error);
}
