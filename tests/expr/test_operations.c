/* Every operation has its entry in every layer, so that a new one cannot be taken for another. */
#include "numerics/emulation/program.h"
#include "numerics/emulation/range.h"
#include "numerics/exact/series.h"
#include "numerics/expr/derive.h"
#include "support/check.h"
#include "support/naive.h"

static bool any(enum op op)
{
    return op < OP_COUNT;
}

static bool has_traits(enum op op)
{
    return op_table[op].name && op_table[op].family && op_table[op].precedence;
}

static bool can_be_emulated(enum op op)
{
    return !op_is(op, FAMILY_LEAF) && !op_is(op, FAMILY_SYMBOLIC);
}

/* The compiler turns stores and conversions into casts. */
static bool can_be_a_step(enum op op)
{
    return can_be_emulated(op) && !op_is(op, FAMILY_TYPING) && op != OP_STORE;
}

static bool can_be_planned(enum op op)
{
    return can_be_a_step(op) && op != OP_APPROX && op != OP_LDEXP && op != OP_CORRECT;
}

/* These occur only in the code of a gradient. */
static bool can_be_defined(enum op op)
{
    return op != OP_CORRECT && op != OP_OWN_GRADIENT;
}

static bool can_be_evaluated(enum op op)
{
    return can_be_emulated(op) && can_be_defined(op);
}

/* The others run from polynomial pieces. */
static bool needs_a_loop(enum op op)
{
    return can_be_planned(op) && !op_is(op, FAMILY_TRANSCENDENTAL) && !op_is(op, FAMILY_POWER);
}

static const struct {
    const char *name;
    bool (*needs)(enum op), (*has)(enum op);
} layers[] = {
    {"traits", any, has_traits},
    {"derivative", can_be_defined, derivative_has_rule},
    {"autograd rule", can_be_emulated, autograd_has_rule},
    {"enclosure", any, exact_has_rule},
    {"series", any, series_has_rule},
    {"plain emulation", can_be_a_step, plain_has_rule},
    {"vector loop", needs_a_loop, lanes_has_loop},
    {"range rule", can_be_planned, range_has_rule},
    {"naive evaluation", can_be_evaluated, naive_has_rule},
};

TEST(every_operation_has_every_entry)
{
    int missing = 0;
    for (enum op op = 0; op < OP_COUNT; op++) {
        for (size_t i = 0; i < sizeof layers / sizeof *layers; i++) {
            if (layers[i].needs(op) && !layers[i].has(op)) {
                print_error("operation %d (%s) has no %s\n", op, op_table[op].name, layers[i].name);
                missing++;
            }
        }
    }
    assert_int_equal(missing, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_operation_has_every_entry)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
