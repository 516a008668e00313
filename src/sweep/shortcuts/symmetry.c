#include "sweep/shortcuts/symmetry.h"

#include "base/memory.h"

#include <stdlib.h>

/* How a value depends on the ranging input. */
enum parity { PARITY_APART, PARITY_ODD, PARITY_UNKNOWN };

enum { FIRST = 1, SECOND = 2, THIRD = 4, MOST_WAYS = 2 };

/* The result is odd if just these operands are, and the rest do not depend on the input. An odd zero may have either
 * sign, so nothing here can see that sign. */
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
};

/* An absent operand is negative. */
static enum parity parity_of(enum op op, const int32_t operand[MAX_OPERANDS], const enum parity *earlier)
{
    unsigned odd = 0;
    for (int k = 0; k < MAX_OPERANDS && operand[k] >= 0; k++) {
        if (earlier[operand[k]] == PARITY_UNKNOWN)
            return PARITY_UNKNOWN;
        odd |= (unsigned)(earlier[operand[k]] == PARITY_ODD) << k;
    }
    for (int way = 0; odd && way < MOST_WAYS; way++)
        if (odd == odd_operands[op][way])
            return PARITY_ODD;
    return odd ? PARITY_UNKNOWN : PARITY_APART;
}

static bool rounds_both_signs_alike(const struct format *format)
{
    return format->rounding != ROUND_UP && format->rounding != ROUND_DOWN;
}

static bool formula_is_odd(const struct formula *formula, enum input ranging)
{
    enum parity *const parity = allocate((size_t)formula->root + 1, sizeof *parity);
    for (node_id id = 0; id <= formula->root; id++) {
        const struct node *const node = &formula->expr->nodes[id];
        const bool ranges = node->op == OP_INPUT && node->detail == (int32_t)ranging;
        parity[id] = ranges ? PARITY_ODD : parity_of(node->op, node->operand, parity);
        /* A cast may be odd, but among its subnormals and beyond its range it is not proportional. */
        if (node->op == OP_CAST && parity[id] == PARITY_ODD)
            parity[id] = PARITY_UNKNOWN;
    }
    const bool odd = parity[formula->root] == PARITY_ODD;
    free(parity);
    return odd;
}

static bool program_is_odd(const struct program *program, enum input ranging)
{
    enum parity *const parity = allocate(program->count, sizeof *parity);
    for (size_t i = 0; i < program->count; i++) {
        const struct step *const step = &program->steps[i];
        const bool ranges = step->op == OP_INPUT && (enum input)step->constant == ranging;
        parity[i] = ranges ? PARITY_ODD : parity_of(step->op, step->operand, parity);
        if (parity[i] == PARITY_ODD && !rounds_both_signs_alike(&step->format))
            parity[i] = PARITY_UNKNOWN;
    }
    const bool odd = parity[program->result] == PARITY_ODD && program->lowest == NO_STEP;
    free(parity);
    return odd;
}

bool job_is_odd(const struct row_job *job)
{
    return job->engine == ENGINE_FAST && rounds_both_signs_alike(job->out) &&
           formula_is_odd(piece_cache_formula(job->reference), job->ranging) &&
           (!job->program || program_is_odd(job->program, job->ranging));
}
