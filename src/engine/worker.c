#include "engine/worker.h"

#include "base/memory.h"
#include "vector/bits.h"

#include <math.h>
#include <stdlib.h>

/* As shares of the head. */
static const double negligible_tail = 0x1p-50, short_tail = 0x1p-26;

struct worker {
    double y[LANE_ARRAY], r[LANE_ARRAY], rest[LANE_ARRAY];
    struct job job;
    struct rounder rounder;
    struct place place;
    struct emulator *emulator;
    struct fast_reference *reference;
    struct evaluator evaluator;
    double *values; /* of the plain emulation's steps */
};

struct worker *worker_new(const struct job *job)
{
    struct worker *const worker = allocate_aligned(1, sizeof *worker);
    worker->job = *job;
    worker->rounder = rounder_for(job->out);
    worker->place.ranging = job->ranging;
    if (job->program)
        worker->values = allocate(job->program->count, sizeof *worker->values);
    if (job->engine == ENGINE_FAST) {
        worker->emulator = job->program ? emulator_new(job->program, job->lanes) : NULL;
        worker->reference = fast_reference_new(job->reference, job->ranging, job->in, job->out, job->lanes);
    }
    return worker;
}

void worker_free(struct worker *worker)
{
    if (!worker)
        return;
    emulator_free(worker->emulator);
    fast_reference_free(worker->reference);
    evaluator_free(&worker->evaluator);
    free(worker->values);
    free(worker);
}

void worker_fix(struct worker *worker, const double input[INPUT_COUNT])
{
    memcpy(worker->place.value, input, sizeof worker->place.value);
    if (worker->reference)
        fast_reference_fix(worker->reference, input);
}

static bool is_monotonic_cubic(const struct piece *piece)
{
    double bend = 0;
    for (int k = 2; k < piece->terms; k++)
        bend += k * fabs(piece->coefficient[k]);
    return piece->terms <= 4 && fabs(piece->coefficient[1]) > bend;
}

/* Whether r keeps to one side of a head on the grid, short of the next grid point, by a distance that is negligible
 * or simple. */
static bool follows_head(const struct piece *piece, double head_size)
{
    if (piece->kind != PIECE_HEADED || !piece->sign)
        return piece->kind == PIECE_HEADED && piece->bound == 0;
    return piece->head_terms == 0 || piece->tail_size <= negligible_tail * head_size ||
           (piece->tail_size <= short_tail * head_size && is_monotonic_cubic(piece));
}

/* Whether the format cannot tell any two values of r apart. */
static bool is_level(const struct piece *piece, const struct format *format)
{
    if (piece->kind == PIECE_PLAIN) {
        const double value = piece->coefficient[0], doubt = piece_doubt(piece, value);
        return piece->terms == 1 && reals_are_alike(format, value - doubt, value + doubt);
    }
    if (piece->head_terms > 1)
        return false;
    const double head = piece->numerator[0] / piece->denominator, doubt = 2 * negligible_tail * fabs(head);
    if (piece->bound == 0 || (piece->denominator == 1 && fits_in_bits(head, GRID_BITS)))
        return follows_head(piece, fabs(head));
    return 2 * piece->tail_size <= doubt && reals_are_alike(format, head - doubt, head + doubt);
}

/* The s for which r follows s*x, or 0. */
static double slope_of(const struct piece *piece, double least_input)
{
    const bool line = piece->head_terms == 2 && piece->numerator[0] == 0 && piece->denominator == 1;
    return line && follows_head(piece, fabs(piece->numerator[1]) * least_input) ? piece->numerator[1] : 0;
}

/* The shape of the correctly rounded result. */
static struct shape correct_shape(const struct job *job, const struct piece *piece, double least_input)
{
    const double slope = slope_of(piece, least_input);
    const bool exact = is_power_of_two(slope) && job->out->precision >= job->in->precision &&
                       fabs(slope) * least_input >= job->out->min_normal &&
                       (rounds_to_nearest(job->out->rounding) || piece->bound == 0);
    return (struct shape){.constant = is_level(piece, job->out), .slope = exact ? slope : 0};
}

bool worker_plan(struct worker *worker, double lo, double hi)
{
    if (worker->job.engine == ENGINE_MPFR)
        return false;
    const struct piece *const piece = fast_reference_plan(worker->reference, lo, hi);
    const double least_input = fmin(fabs(lo), fabs(hi));
    struct shape y = {0};
    if (worker->emulator)
        y = emulator_plan(worker->emulator, &worker->place, lo, hi);
    if (!piece || piece->kind == PIECE_UNDEFINED)
        return piece != NULL;
    if (!worker->emulator)
        y = correct_shape(&worker->job, piece, least_input);
    return y.constant ? is_level(piece, worker->job.out) : y.slope != 0 && y.slope == slope_of(piece, least_input);
}

static void run_plain(struct worker *worker, const double input[INPUT_COUNT], const float *outside, size_t lane)
{
    const struct job *const job = &worker->job;
    struct truth truth = {NAN, VALUE_UNDEFINED};
    if (isfinite(input[job->ranging]))
        truth = reference_at(&worker->evaluator, piece_cache_formula(job->reference), input, job->out);
    worker->r[lane] = truth.value;
    worker->rest[lane] = truth.rest;
    worker->y[lane] = job->program ? program_run(job->program, input, worker->values, &worker->evaluator)
                                   : format_round(job->out, outside ? outside[lane] : truth.value);
}

struct block worker_run_point(struct worker *worker, const double input[INPUT_COUNT], const float *outside)
{
    run_plain(worker, input, outside, 0);
    return (struct block){1, &input[worker->job.ranging], worker->y, worker->r, worker->rest};
}

struct block worker_run(struct worker *worker, const double *x, const float *outside, size_t n)
{
    struct block block = {n, x, worker->y, worker->r, worker->rest};
    if (worker->job.engine == ENGINE_MPFR) {
        for (size_t i = 0; i < n; i++) {
            worker->place.value[worker->place.ranging] = x[i];
            run_plain(worker, worker->place.value, outside, i);
        }
        return block;
    }
    fast_reference_run(worker->reference, x, n, worker->r, worker->rest);
    for (size_t i = 0; outside && i < n; i++)
        worker->y[i] = outside[i];
    if (worker->emulator)
        block.y = emulator_run(worker->emulator, x, n);
    else
        worker->job.lanes->round(&worker->rounder, outside ? worker->y : worker->r, worker->y, n);
    return block;
}
