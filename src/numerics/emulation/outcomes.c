/* The worst case of approximate steps, and of PyTorch's two devices, whose choice counts as one more such step. Each
 * goes to either end of its range, and the outcome furthest from the exact result is the lowest or the highest. One
 * straight-line program computes both, with a copy of each step for each choice among the approximate steps that feed
 * it. */
#include "numerics/emulation/program.h"

#include "base/memory.h"
#include "numerics/expr/types.h"

#include <stdlib.h>

/* Bounds the memory of such a program. */
enum { MAX_COPIED_NODES = 1 << 19 };

bool program_check(const struct formula *formula, const struct arithmetic *arithmetic, struct error *error)
{
    const size_t count = arithmetic->worst_case ? formula_traits(formula).approximate_steps : 0;
    if (count > MAX_APPROXIMATE_STEPS)
        return fail_input(error,
                          "--approx worst follows up to %d approximate steps, and this formula has %zu; write the "
                          "exact function for the others, such as expf for __expf",
                          MAX_APPROXIMATE_STEPS, count);
    if (count > 0 && formula->expr->count << count > MAX_COPIED_NODES)
        return fail_input(error, "--approx worst: with %zu approximate steps, a formula may have up to %d operations",
                          count, MAX_COPIED_NODES >> count);
    return true;
}

struct expansion {
    const struct program *single;
    unsigned *feeders; /* for each step of `single`, a bit for each approximate step that it is or reads */
    unsigned *own;     /* its own bit, or 0 */
    int32_t *copies;   /* for each choice of ends, the copy of each step */
    struct program all;
};

/* Returns the bits of all the approximate steps. */
static unsigned find_feeders(const struct expansion *expansion)
{
    unsigned next_bit = 1, cpu_bit = 0;
    for (size_t i = 0; i < expansion->single->count; i++) {
        const struct step *const step = &expansion->single->steps[i];
        if (step->op == OP_APPROX) {
            expansion->feeders[i] = expansion->own[i] = next_bit;
            next_bit <<= 1;
        }
        if (step->differs_on_cpu && !cpu_bit) {
            cpu_bit = next_bit;
            next_bit <<= 1;
        }
        if (step->differs_on_cpu)
            expansion->feeders[i] = expansion->own[i] = cpu_bit;
        for (int k = 0; k < MAX_OPERANDS && step->operand[k] != NO_STEP; k++)
            expansion->feeders[i] |= expansion->feeders[step->operand[k]];
    }
    return next_bit - 1;
}

static int32_t append(struct program *program, struct step step)
{
    APPEND(program->steps, program->count, step);
    return (int32_t)program->count - 1;
}

static int32_t *copies_for(const struct expansion *expansion, unsigned tops)
{
    return expansion->copies + tops * expansion->single->count;
}

static void add_outcome(struct expansion *expansion, unsigned tops)
{
    int32_t *const copy = copies_for(expansion, tops);
    for (size_t i = 0; i < expansion->single->count; i++) {
        const unsigned relevant = tops & expansion->feeders[i];
        if (relevant != tops) {
            copy[i] = copies_for(expansion, relevant)[i];
            continue;
        }
        struct step step = expansion->single->steps[i];
        for (int k = 0; k < MAX_OPERANDS && step.operand[k] != NO_STEP; k++)
            step.operand[k] = copy[step.operand[k]];
        if (tops & expansion->own[i])
            step.constant = step.differs_on_cpu ? step.on_cpu : 1;
        copy[i] = append(&expansion->all, step);
    }
}

/* `op` is OP_MIN or OP_MAX, which pass NaN on. */
static int32_t add_extreme(struct expansion *expansion, enum op op, unsigned last, const struct format *out)
{
    const int32_t result = expansion->single->result;
    int32_t extreme = copies_for(expansion, 0)[result];
    for (unsigned tops = 1; tops <= last; tops++)
        extreme =
            append(&expansion->all, (struct step){.op = op,
                                                  .operand = {extreme, copies_for(expansion, tops)[result], NO_STEP},
                                                  .format = *out,
                                                  .node = NO_NODE});
    return extreme;
}

struct program program_compile(const struct formula *formula, const struct arithmetic *arithmetic,
                               const struct format *in, const struct format *out, struct piece_caches *caches)
{
    const struct program single = program_compile_outcome(formula, arithmetic, in, out, caches, 0);
    struct expansion expansion = {.single = &single,
                                  .feeders = allocate(single.count, sizeof(unsigned)),
                                  .own = allocate(single.count, sizeof(unsigned)),
                                  .all.expr = single.expr};
    const unsigned last = find_feeders(&expansion);
    if (last > 0) {
        expansion.copies = allocate((last + 1) * single.count, sizeof *expansion.copies);
        for (unsigned tops = 0; tops <= last; tops++)
            add_outcome(&expansion, tops);
        expansion.all.lowest = add_extreme(&expansion, OP_MIN, last, out);
        expansion.all.result = add_extreme(&expansion, OP_MAX, last, out);
        free(expansion.copies);
        free(single.steps);
    }
    free(expansion.feeders);
    free(expansion.own);
    return last > 0 ? expansion.all : single;
}
