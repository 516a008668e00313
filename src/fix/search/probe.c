#include "fix/search/probe.h"

#include "base/memory.h"

#include <float.h>
#include <stdlib.h>

enum { LANES = MOST_SAMPLES + LANE_SLACK + LANE_GROUP, SLOTS = 1024, MOST_NODES = 400 };

/* Real code may exceed the budget by this many ULP. */
static const double real_slack = 0.05;
/* The error of a good maths library, in the last places of a float. */
static const double library_ulps = 2;

/* A step's results, and how far from them real code may be. */
struct column {
    double value[LANES], doubt[LANES];
    node_id node;
    bool has_doubt;
};

struct probe {
    double above[LANES], below[LANES];
    double largest[LANES]; /* that a step may be; infinite where the result itself is */
    const struct target *target;
    const struct steps *steps;
    const struct lanes *lanes;
    struct rounder roundings[2], out; /* eager code rounds each step twice */
    size_t rounding_count;
    size_t places[MOST_SAMPLES], count;
    struct column *columns;
    size_t used;
    uint16_t *slot_of; /* by node; right if that column names the node */
    size_t node_count;
    uint64_t work;
};

struct probe *probe_new(const struct target *target, const struct steps *steps)
{
    const struct row_spec *const spec = target->spec;
    struct probe *const probe = allocate_aligned(1, sizeof *probe);
    probe->target = target;
    probe->steps = steps;
    probe->lanes = lanes_best();
    probe->out = rounder_for(&spec->format);
    if (!format_is_fp64(&spec->arithmetic.format))
        probe->roundings[probe->rounding_count++] = rounder_for(&spec->arithmetic.format);
    if (spec->arithmetic.kind == ARITHMETIC_EAGER)
        probe->roundings[probe->rounding_count++] = probe->out;
    probe->columns = allocate_aligned(SLOTS, sizeof *probe->columns);
    return probe;
}

void probe_free(struct probe *probe)
{
    free(probe->columns);
    free(probe->slot_of);
    free(probe);
}

void probe_load(struct probe *probe, const size_t *places, size_t count)
{
    const double largest = probe->rounding_count ? probe->roundings[probe->rounding_count - 1].max : DBL_MAX;
    probe->count = count;
    probe->used = 0;
    for (size_t i = 0; i < count; i++) {
        const struct demand *const demand = &probe->target->demands[places[i]];
        const bool is_infinite = isinf(probe->target->x[places[i]]) || demand->kind == DEMAND_OVERFLOW;
        probe->places[i] = places[i];
        probe->largest[i] = is_infinite ? INFINITY : fmax(largest, fabs(demand->r));
    }
}

static void round_step(const struct probe *probe, double *values)
{
    for (size_t i = 0; i < probe->rounding_count; i++)
        probe->lanes->round(&probe->roundings[i], values, values, probe->count);
}

static void run_operation(enum op op, const double *const operand[MAX_OPERANDS], double *restrict out, size_t n)
{
    const double *const a = operand[0], *const b = operand[1];
    const double sign = op == OP_SUB ? -1 : 1;
    if (op == OP_ADD || op == OP_SUB)
        for (size_t i = 0; i < n; i++)
            out[i] = a[i] + sign * b[i];
    else if (op == OP_MUL)
        for (size_t i = 0; i < n; i++)
            out[i] = a[i] * b[i];
    else if (op == OP_DIV)
        for (size_t i = 0; i < n; i++)
            out[i] = a[i] / b[i];
    else if (op == OP_FMA)
        for (size_t i = 0; i < n; i++)
            out[i] = a[i] * b[i] + operand[2][i];
    else
        for (size_t i = 0; i < n; i++)
            out[i] = isnan(a[i]) ? a[i] : operation_value(op, a[i], b[i], operand[2][i]);
}

/* What each operand's doubt does to the result. */
static void pass_doubt_on(struct probe *probe, enum op op, const struct column *const operand[MAX_OPERANDS],
                          struct column *column)
{
    const size_t n = probe->count;
    for (int k = op == OP_WHERE; k < MAX_OPERANDS && !op_is_comparison(op); k++) {
        if (k >= op_table[op].arity || !operand[k]->has_doubt)
            continue;
        const double *moved[MAX_OPERANDS] = {operand[0]->value, operand[1]->value, operand[2]->value};
        for (size_t i = 0; i < n; i++) /* a function is not worked out again where nothing moves: NaN is quick */
            probe->above[i] = operand[k]->doubt[i] > 0 ? operand[k]->value[i] + operand[k]->doubt[i] : NAN;
        moved[k] = probe->above;
        run_operation(op, moved, probe->below, n);
        for (size_t i = 0; i < n; i++) {
            const double change = fabs(probe->below[i] - column->value[i]);
            column->doubt[i] += change > 0 ? change : 0;
        }
        column->has_doubt = true;
    }
}

/* The limits are those of SLEEF, which PyTorch uses, and of any sigmoid that is 1/(1 + expf(-a)). */
static void add_library_doubt(const struct probe *probe, enum op op, const double *a, struct column *column)
{
    if (!probe->rounding_count || !(op_is(op, FAMILY_TRANSCENDENTAL) || op == OP_POW))
        return;
    const double widest = op == OP_SINH || op == OP_COSH ? 88.5 : op == OP_LOG1P ? 1e38 : INFINITY;
    column->has_doubt = true;
    for (size_t i = 0; i < probe->count; i++) {
        const double size = fabs(column->value[i]);
        const double last_place = size < FLT_MIN ? FLT_TRUE_MIN : power_of_two(exponent_of(size)) * FLT_EPSILON;
        const double error = library_ulps * last_place;
        column->doubt[i] += error > size || (op == OP_SIGMOID && a[i] < -88.7) ? size : error;
        if (fabs(a[i]) > widest && probe->largest[i] < INFINITY)
            column->value[i] = NAN;
    }
}

static void round_with_doubt(struct probe *probe, struct column *column)
{
    const size_t n = probe->count;
    for (size_t i = 0; i < n; i++)
        column->value[i] = fabs(column->value[i]) > probe->largest[i] ? NAN : column->value[i];
    for (size_t i = 0; column->has_doubt && i < n; i++) {
        probe->above[i] = column->value[i] + column->doubt[i];
        probe->below[i] = column->value[i] - column->doubt[i];
    }
    round_step(probe, column->value);
    if (!column->has_doubt)
        return;
    round_step(probe, probe->above);
    round_step(probe, probe->below);
    for (size_t i = 0; i < n; i++) {
        const double up = probe->above[i] - column->value[i], down = column->value[i] - probe->below[i];
        const double larger = up > down ? up : down;
        column->doubt[i] = larger < INFINITY ? larger : 0;
    }
}

static const struct column *column_of(struct probe *probe, node_id id)
{
    const size_t known = probe->slot_of[id];
    if (known < probe->used && probe->columns[known].node == id)
        return &probe->columns[known];
    const struct node *const node = &probe->steps->graph->nodes[id];
    const struct column *operand[MAX_OPERANDS] = {NULL};
    for (int k = 0; k < MAX_OPERANDS && node->operand[0] != NO_NODE; k++)
        operand[k] = node->operand[k] == NO_NODE ? operand[0] : column_of(probe, node->operand[k]);
    probe->slot_of[id] = (uint16_t)probe->used;
    struct column *const column = &probe->columns[probe->used++];
    column->node = id;
    column->has_doubt = false;
    memset(column->doubt, 0, probe->count * sizeof *column->doubt);
    if (operand[0]) {
        run_operation(node->op, (const double *const[]){operand[0]->value, operand[1]->value, operand[2]->value},
                      column->value, probe->count);
        pass_doubt_on(probe, node->op, operand, column);
        add_library_doubt(probe, node->op, operand[0]->value, column);
        probe->work += probe->count * (op_is(node->op, FAMILY_TRANSCENDENTAL) ? 4 : 1);
    } else {
        const double constant = node->op == OP_NUMBER ? steps_value(probe->steps, id) : NAN;
        for (size_t i = 0; i < probe->count; i++)
            column->value[i] = node->op == OP_INPUT ? probe->target->x[probe->places[i]] : constant;
    }
    if (node->op != OP_NUMBER)
        round_with_doubt(probe, column);
    return column;
}

uint64_t probe_grade(struct probe *probe, node_id root, grade *grades)
{
    const size_t n = probe->count;
    while (probe->node_count <= (size_t)root)
        APPEND(probe->slot_of, probe->node_count, 0);
    if (probe->used > SLOTS - MOST_NODES)
        probe->used = 0;
    probe->work = n;
    const struct column *const column = column_of(probe, root);
    double *const y = probe->columns[SLOTS - 1].value;
    for (size_t i = 0; i < n; i++) {
        probe->above[i] = column->value[i] + column->doubt[i];
        probe->below[i] = column->value[i] - column->doubt[i];
    }
    probe->lanes->round(&probe->out, column->value, y, n);
    probe->lanes->round(&probe->out, probe->above, probe->above, n);
    probe->lanes->round(&probe->out, probe->below, probe->below, n);
    for (size_t i = 0; i < n; i++) {
        grades[i] = target_grade(probe->target, probe->places[i], y[i], 0);
        for (int end = 0; end < 2 && probe->above[i] > probe->below[i]; end++) {
            const grade real =
                target_grade(probe->target, probe->places[i], (end ? probe->above : probe->below)[i], real_slack);
            grades[i] = real > grades[i] ? real : grades[i];
        }
    }
    return probe->work;
}
