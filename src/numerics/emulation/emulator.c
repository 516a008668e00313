#include "numerics/emulation/emulator.h"

#include "base/memory.h"
#include "base/number.h"
#include "numerics/emulation/bracket.h"
#include "numerics/emulation/range.h"

#include <math.h>
#include <stdlib.h>

struct planned {
    struct operation operation;
    struct range range;
    int32_t source;    /* the step whose lanes this one's are: itself, unless it only passes an operand on */
    int32_t last_user; /* NO_STEP if nothing needs it */
    const double *lanes;
    double *high; /* of a scalar step: the other ends of its brackets */
};

struct emulator {
    const struct program *program;
    int32_t result;
    struct scratch scratch;
    struct planned *steps;
    int32_t *schedule;
    size_t scheduled;
    int32_t input; /* the step that reads the ranging input */
    double **arrays, **idle;
    struct place place;
    double *plain_values; /* for the lanes whose brackets do not close */
    size_t array_count, arrays_used, idle_count;
};

struct emulator *emulator_new(const struct program *program, int32_t result, const struct lanes *lanes)
{
    struct emulator *const emulator = allocate_aligned(1, sizeof *emulator);
    emulator->program = program;
    emulator->result = result;
    emulator->scratch.lanes = lanes;
    emulator->scratch.arguments = format_named("fp32");
    emulator->steps = allocate(program->count, sizeof *emulator->steps);
    emulator->schedule = allocate(program->count, sizeof *emulator->schedule);
    emulator->idle = allocate(program->count, sizeof *emulator->idle);
    emulator->plain_values = allocate(program->count, sizeof *emulator->plain_values);
    for (size_t i = 0; i < program->count; i++) {
        emulator->steps[i].operation = operation_for(program, &program->steps[i], &emulator->scratch);
        emulator->steps[i].high = program->steps[i].scalar ? allocate_aligned(LANE_ARRAY, sizeof(double)) : NULL;
    }
    return emulator;
}

void emulator_free(struct emulator *emulator)
{
    if (!emulator)
        return;
    for (size_t i = 0; i < emulator->program->count; i++) {
        operation_free(&emulator->steps[i].operation);
        free(emulator->steps[i].high);
    }
    free(emulator->plain_values);
    for (size_t i = 0; i < emulator->array_count; i++)
        free(emulator->arrays[i]);
    piece_builder_free(&emulator->scratch.builder);
    free(emulator->arrays);
    free(emulator->idle);
    free(emulator->schedule);
    free(emulator->steps);
    free(emulator);
}

/* An absent operand reads as the first, so that the loops need not ask. */
static struct planned *operand_of(const struct emulator *emulator, const struct step *step, int k)
{
    return &emulator->steps[emulator->steps[step->operand[step->operand[k] == NO_STEP ? 0 : k]].source];
}

static bool are_one_value(const struct planned *a, const struct planned *b)
{
    return a == b || (range_is_constant(&a->range) && range_is_constant(&b->range) &&
                      bits_of(a->range.lo) == bits_of(b->range.lo));
}

/* Whether the plan has made a step's first two operands one value, or one operation on the same values. */
static bool has_equal_operands(const struct emulator *emulator, const struct step *step)
{
    const struct planned *const a = operand_of(emulator, step, 0), *const b = operand_of(emulator, step, 1);
    const struct step *const first = a->operation.step, *const second = b->operation.step;
    bool equal =
        first->op == second->op && op_is(first->op, FAMILY_ARITHMETIC) && format_equal(&first->format, &second->format);
    for (int k = 0; equal && k < MAX_OPERANDS; k++)
        equal = are_one_value(operand_of(emulator, first, k), operand_of(emulator, second, k));
    return equal || a == b;
}

/* The second operand over the first, if that is the same for every input; else NaN. */
static double ratio_of_operands(const struct emulator *emulator, const struct step *step)
{
    const double first = operand_of(emulator, step, 0)->range.slope,
                 second = operand_of(emulator, step, 1)->range.slope;
    if (first != 0 && second != 0)
        return second / first;
    return has_equal_operands(emulator, step) ? 1 : NAN;
}

/* The step of which this one is the square root of the square, rounded twice to one format; or NULL. */
static const struct planned *squared_and_rooted(const struct emulator *emulator, const struct step *step)
{
    const struct operation *const square = &operand_of(emulator, step, 0)->operation;
    const bool found = step->op == OP_SQRT && square->step->op == OP_MUL && square->holds_operands &&
                       format_equal(&square->step->format, &step->format) &&
                       operand_of(emulator, square->step, 0) == operand_of(emulator, square->step, 1);
    return found ? operand_of(emulator, square->step, 0) : NULL;
}

static void plan_operation(struct emulator *emulator, struct planned *planned, int input_precision)
{
    const struct step *const step = planned->operation.step;
    const struct range *const operand[] = {&operand_of(emulator, step, 0)->range, &operand_of(emulator, step, 1)->range,
                                           &operand_of(emulator, step, 2)->range};
    const int choice = range_choice(&planned->operation, operand);
    if (choice != NO_CHOICE) {
        planned->source = operand_of(emulator, step, choice)->source;
        return;
    }
    const double ratio = op_is(step->op, FAMILY_ARITHMETIC) ? ratio_of_operands(emulator, step) : (double)NAN;
    planned->range = range_cancels(step, operand[0], ratio)
                         ? range_cancelled(&planned->operation, &emulator->scratch, operand[0], ratio)
                         : range_of(&planned->operation, &emulator->scratch, operand, input_precision);
    const struct planned *const base = squared_and_rooted(emulator, step);
    if (base)
        planned->range.slope = slope_of_root(step, operand[0], &base->range);
}

static void find_ranges(struct emulator *emulator, const struct place *place, double lo, double hi)
{
    int input_precision = 0;
    emulator->input = NO_STEP;
    for (int32_t i = 0; i <= emulator->result; i++) {
        const struct step *const step = &emulator->program->steps[i];
        struct planned *const planned = &emulator->steps[i];
        planned->source = i;
        planned->last_user = NO_STEP;
        if (step->op == OP_INPUT && (enum input)step->constant == place->ranging) {
            planned->range = (struct range){.lo = lo, .hi = hi, .unknown = isnan(lo), .degree = 1, .slope = 1};
            emulator->input = i;
            input_precision = step->format.precision;
        } else if (step->operand[0] == NO_STEP) {
            const double value = step->op == OP_INPUT ? place->value[(int)step->constant] : step->constant;
            planned->range = (struct range){.lo = value, .hi = value};
        } else {
            plan_operation(emulator, planned, input_precision);
        }
    }
}

static bool is_computed(const struct emulator *emulator, int32_t i)
{
    const struct planned *const planned = &emulator->steps[i];
    return planned->last_user != NO_STEP && i != emulator->input && !range_is_constant(&planned->range);
}

static double *fresh_array(struct emulator *emulator)
{
    if (emulator->arrays_used == emulator->array_count)
        APPEND(emulator->arrays, emulator->array_count, allocate_aligned(LANE_ARRAY, sizeof(double)));
    return emulator->arrays[emulator->arrays_used++];
}

/* Arrays are reused as soon as their values are dead, which keeps a block's work in the first-level cache. */
static void schedule(struct emulator *emulator, int32_t result)
{
    emulator->steps[result].last_user = INT32_MAX;
    for (int32_t i = result; i >= 0; i--) {
        for (int k = 0; is_computed(emulator, i) && k < MAX_OPERANDS; k++) {
            struct planned *const operand = operand_of(emulator, &emulator->program->steps[i], k);
            operand->last_user = operand->last_user == NO_STEP ? i : operand->last_user;
        }
    }
    emulator->scheduled = emulator->arrays_used = emulator->idle_count = 0;
    for (int32_t i = 0; i <= result; i++) {
        struct planned *const planned = &emulator->steps[i];
        if (is_computed(emulator, i)) {
            planned->lanes = emulator->idle_count ? emulator->idle[--emulator->idle_count] : fresh_array(emulator);
            emulator->schedule[emulator->scheduled++] = i;
            for (int k = 0; k < MAX_OPERANDS; k++) {
                struct planned *const operand = operand_of(emulator, &emulator->program->steps[i], k);
                if (operand->last_user == i && is_computed(emulator, operand->source)) {
                    emulator->idle[emulator->idle_count++] = (double *)operand->lanes;
                    operand->last_user = INT32_MAX;
                }
            }
        } else if (planned->last_user != NO_STEP && i != emulator->input) {
            double *const constants = fresh_array(emulator);
            emulator->scratch.lanes->ramp(constants, planned->range.lo, 0, BLOCK);
            planned->lanes = constants;
        }
    }
}

struct shape emulator_plan(struct emulator *emulator, const struct place *place, double lo, double hi)
{
    emulator->place = *place;
    find_ranges(emulator, place, lo, hi);
    const int32_t result = emulator->steps[emulator->result].source;
    schedule(emulator, result);
    const struct range *const range = &emulator->steps[result].range;
    return (struct shape){range_is_constant(range), range->lo, range->degree, range->slope};
}

static bool stays_bracketed(const struct emulator *emulator, const struct planned *planned)
{
    const struct step *const step = planned->operation.step;
    return step->scalar && format_is_fp64(&step->format) && !range_is_constant(&planned->range) &&
           planned->source != emulator->steps[emulator->result].source;
}

/* A step that leaves fp64 must be exact again, so a lane whose bracket is still open goes to the plain emulation. */
static void run_scalar(struct emulator *emulator, struct planned *planned, const double *x, size_t n)
{
    struct brackets operand[MAX_OPERANDS];
    for (int k = 0; k < MAX_OPERANDS; k++) {
        const struct planned *const source = operand_of(emulator, planned->operation.step, k);
        operand[k] = (struct brackets){source->lanes, stays_bracketed(emulator, source) ? source->high : source->lanes};
    }
    double *const low = (double *)planned->lanes;
    bracket_run(&planned->operation, &emulator->scratch, operand, low, planned->high, n);
    if (stays_bracketed(emulator, planned))
        return;
    for (size_t i = 0; i < n; i++) {
        if (bits_of(low[i]) == bits_of(planned->high[i]) && !isnan(low[i]))
            continue;
        emulator->place.value[emulator->place.ranging] = x[i];
        program_run(emulator->program, emulator->place.value, emulator->plain_values,
                    &emulator->scratch.builder.centre);
        low[i] = emulator->plain_values[planned->source];
    }
}

const double *emulator_run(struct emulator *emulator, const double *x, size_t n)
{
    if (emulator->input != NO_STEP)
        emulator->steps[emulator->input].lanes = x;
    for (size_t i = 0; i < emulator->scheduled; i++) {
        struct planned *const planned = &emulator->steps[emulator->schedule[i]];
        const struct step *const step = planned->operation.step;
        const struct planned *const first = operand_of(emulator, step, 0);
        const double *const operand[] = {first->lanes, operand_of(emulator, step, 1)->lanes,
                                         operand_of(emulator, step, 2)->lanes};
        if (step->scalar)
            run_scalar(emulator, planned, x, n);
        else
            operation_run(&planned->operation, &emulator->scratch, operand, first->range.lo, first->range.hi,
                          (double *)planned->lanes, n);
    }
    return emulator->steps[emulator->steps[emulator->result].source].lanes;
}
