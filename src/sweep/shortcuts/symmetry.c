#include "sweep/shortcuts/symmetry.h"

#include "base/memory.h"

#include <stdlib.h>

/* How a value depends on the ranging input. A linear one is odd, and but for rounding, proportional to it. */
enum parity { PARITY_APART, PARITY_LINEAR, PARITY_ODD, PARITY_EVEN, PARITY_UNKNOWN };
enum { FIRST = 1, SECOND = 2, THIRD = 4, MOST_WAYS = 2 };

/* The result is odd if just these operands are, and the rest are even or do not depend on the input. */
static const unsigned odd_operands[OP_COUNT][MOST_WAYS] = {
    [OP_NEG] = {FIRST},
    [OP_CAST] = {FIRST},
    [OP_MUL] = {FIRST, SECOND},
    [OP_DIV] = {FIRST},
    [OP_ADD] = {FIRST | SECOND},
    [OP_SUB] = {FIRST | SECOND},
    [OP_WHERE] = {SECOND | THIRD},
    [OP_CHAIN] = {SECOND, FIRST | SECOND},
    [OP_GUARD] = {SECOND, FIRST | SECOND},
    [OP_TANH] = {FIRST},
    [OP_SINH] = {FIRST},
    [OP_SIN] = {FIRST},
    [OP_ATAN] = {FIRST},
    [OP_ERF] = {FIRST},
};

/* And it is even if just these are, or none. */
static const unsigned cancelling_operands[OP_COUNT] = {
    [OP_MUL] = FIRST | SECOND, [OP_ABS] = FIRST,   [OP_COS] = FIRST,
    [OP_COSH] = FIRST,         [OP_CHAIN] = FIRST, [OP_GUARD] = FIRST};

/* A zero may have either sign on either side, so an operand whose sign of zero shows must not depend on the input. */
static const unsigned sees_sign_of_zero[OP_COUNT] = {
    [OP_DIV] = SECOND, [OP_RSQRT] = FIRST, [OP_POW] = FIRST, [OP_COPYSIGN] = SECOND, [OP_APPROX] = FIRST | SECOND};

/* An absent operand is negative. */
static enum parity parity_of(enum op op, const int32_t operand[MAX_OPERANDS], const enum parity *earlier)
{
    unsigned having[PARITY_UNKNOWN + 1] = {0};
    for (int k = 0; k < MAX_OPERANDS && operand[k] >= 0; k++)
        having[earlier[operand[k]]] |= 1U << k;
    const unsigned odd = having[PARITY_LINEAR] | having[PARITY_ODD], varying = odd | having[PARITY_EVEN];
    if (having[PARITY_UNKNOWN] || varying & sees_sign_of_zero[op])
        return PARITY_UNKNOWN;
    if (!varying)
        return PARITY_APART;
    for (int way = 0; odd && way < MOST_WAYS; way++)
        if (odd == odd_operands[op][way])
            return varying == having[PARITY_LINEAR] && !op_is(op, FAMILY_TRANSCENDENTAL) ? PARITY_LINEAR : PARITY_ODD;
    return !odd || odd == cancelling_operands[op] ? PARITY_EVEN : PARITY_UNKNOWN;
}

static bool is_odd(enum parity parity)
{
    return parity == PARITY_LINEAR || parity == PARITY_ODD;
}

static bool rounds_both_signs_alike(const struct format *format)
{
    return format->rounding != ROUND_UP && format->rounding != ROUND_DOWN;
}

static enum parity parity_of_formula(const struct formula *formula, enum input ranging)
{
    enum parity *const parity = allocate((size_t)formula->root + 1, sizeof *parity);
    for (node_id id = 0; id <= formula->root; id++) {
        const struct node *const node = &formula->expr->nodes[id];
        const bool ranges = node->op == OP_INPUT && node->detail == (int32_t)ranging;
        parity[id] = ranges ? PARITY_LINEAR : parity_of(node->op, node->operand, parity);
        /* A cast may be odd, but among its subnormals and beyond its range it is not proportional. */
        if (node->op == OP_CAST && is_odd(parity[id]))
            parity[id] = rounds_both_signs_alike(&formula->expr->casts[node->detail]) ? PARITY_ODD : PARITY_UNKNOWN;
    }
    const enum parity result = parity[formula->root];
    free(parity);
    return result;
}

static enum parity parity_of_program(const struct program *program, enum input ranging)
{
    enum parity *const parity = allocate(program->count, sizeof *parity);
    for (size_t i = 0; i < program->count; i++) {
        const struct step *const step = &program->steps[i];
        const bool ranges = step->op == OP_INPUT && (enum input)step->constant == ranging;
        parity[i] = ranges ? PARITY_LINEAR : parity_of(step->op, step->operand, parity);
        if (is_odd(parity[i]) && !rounds_both_signs_alike(&step->format))
            parity[i] = PARITY_UNKNOWN;
    }
    const enum parity result = program->lowest == NO_STEP ? parity[program->result] : PARITY_UNKNOWN;
    free(parity);
    return result;
}

struct symmetry job_symmetry(const struct row_job *job)
{
    if (job->engine != ENGINE_FAST || !rounds_both_signs_alike(job->out))
        return (struct symmetry){false, false};
    const enum parity r = parity_of_formula(piece_cache_formula(job->reference), job->ranging),
                      y = job->program ? parity_of_program(job->program, job->ranging) : r;
    return (struct symmetry){is_odd(r) && is_odd(y), r == PARITY_LINEAR && y == PARITY_LINEAR};
}
