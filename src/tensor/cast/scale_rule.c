#include "tensor/cast/scale_rule.h"

#include "base/memory.h"
#include "base/text.h"
#include "numerics/exact/reference.h"
#include "numerics/expr/parse.h"

#include <float.h>
#include <stdlib.h>

bool scale_rule_compile(const char *text, double max, struct piece_caches *caches, struct program *program,
                        struct error *error)
{
    struct expr *const expr = expr_new(KEEP_REPEATS);
    char *const digits = string_printf("%a", max);
    const struct binding names[] = {{"amax", expr_input(expr, INPUT_X)},
                                    {"M", expr_parse(expr, digits, NULL, 0, error)}};
    const node_id first = (node_id)expr->count, root = expr_parse(expr, text, names, COUNT_OF(names), error);
    const bool ok = root != NO_NODE && check_constants(expr, first, text, error);
    const struct arithmetic fp32 = {.kind = ARITHMETIC_FORMAT, .format = format_named("fp32")};
    if (ok)
        *program = program_compile(&(struct formula){expr, root}, &fp32, &fp32.format, &fp32.format, caches);
    expr_free(expr);
    free(digits);
    return ok || fail_within(error, "--scale-rule");
}

struct emulator *scale_rule_emulator(const struct program *program)
{
    struct emulator *const emulator = emulator_new(program, program->result, lanes_best());
    emulator_plan(emulator, &(struct place){.ranging = INPUT_X}, 0, FLT_MAX);
    return emulator;
}

void scale_rule_apply(struct emulator *emulator, float *amaxes, size_t n)
{
    _Alignas(64) double inputs[LANE_ARRAY] = {0};
    for (size_t done = 0; done < n; done += BLOCK) {
        const size_t count = size_min(BLOCK, n - done);
        for (size_t i = 0; i < count; i++)
            inputs[i] = amaxes[done + i];
        const double *const multipliers = emulator_run(emulator, inputs, count);
        for (size_t i = 0; i < count; i++)
            amaxes[done + i] = (float)multipliers[i];
    }
}
