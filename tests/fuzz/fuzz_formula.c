/* Any text is either refused with a message, or can be differentiated, swept by both engines alike, and explained. */
#include "base/memory.h"
#include "sweep/steps.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void sweep_by(struct request request, const char *engine, uint64_t counts[2])
{
    request.text[OPTION_FMT] = "fp16";
    request.text[OPTION_IN] = "ieee_e2m5";
    request.text[OPTION_RANGE] = "1:1.1";
    request.text[OPTION_THREADS] = "1";
    request.text[OPTION_ENGINE] = engine;
    request.one_row = true;
    struct sweep sweep;
    struct explanation explanation = {0};
    struct error error = {0};
    if (!sweep_prepare(&request, &sweep, &error)) {
        if (!error.message[0])
            abort();
    } else if (sweep.specs->input_count == 1) {
        if (!sweep_run(&sweep, &error))
            abort();
        explain_input(&sweep, sweep.specs, (const double[INPUT_COUNT]){-2}, &explanation);
        counts[0] = sweep.rows->tally.totals.misrounded;
        counts[1] = sweep.rows->tally.totals.classes[CLASS_UNDECIDED].count;
    }
    explanation_free(&explanation);
    sweep_free(&sweep);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *formula = copy_bytes((const char *)bytes, size);
    const char *const order = order_names[size % ORDER_COUNT], *const up = size % 3 ? "x" : "2";
    const struct request uses[] = {
        {.text = {[OPTION_DEF] = formula, [OPTION_ORDER] = order_names[size % 3]}},
        {.text = {[OPTION_DEF] = formula, [OPTION_UP] = up, [OPTION_ORDER] = order}},
        {.text = {[OPTION_FN] = "swiglu", [OPTION_UP] = up, [OPTION_IMPL] = formula, [OPTION_ORDER] = order}},
        {.text = {[OPTION_FN] = "elu", [OPTION_GRAD_IMPL] = formula, [OPTION_ORDER] = order_names[1 + size % 2]}}};
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        uint64_t fast[2] = {0}, plain[2] = {0};
        sweep_by(uses[i], "fast", fast);
        sweep_by(uses[i], "mpfr", plain);
        if (fast[1] == plain[1] && fast[0] != plain[0])
            abort();
    }
    free(formula);
    return 0;
}
