#include "sweep/engine/worker.h"

#include "base/memory.h"
#include "base/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct worker {
    double y[LANE_ARRAY], r[LANE_ARRAY], rest[LANE_ARRAY];
    struct row_job job;
    struct rounder rounder;
    struct place place;
    struct emulator *emulator;
    struct emulator *lowest; /* the other outcome, under --approx worst */
    struct fast_reference *reference;
    struct evaluator evaluator;
    double *values; /* of the plain emulation's steps */
    /* What the last plan found. */
    struct bounds planned;
    const struct piece *piece;
    bool undefined;
    struct flat_run flat;
};

struct worker *worker_new(const struct row_job *job)
{
    struct worker *const worker = allocate_aligned(1, sizeof *worker);
    worker->job = *job;
    worker->rounder = rounder_for(job->out);
    worker->place.ranging = job->ranging;
    if (job->program)
        worker->values = allocate(job->program->count, sizeof *worker->values);
    if (job->engine == ENGINE_FAST) {
        worker->emulator = job->program ? emulator_new(job->program, job->program->result, job->lanes) : NULL;
        if (job->program && job->program->lowest != NO_STEP)
            worker->lowest = emulator_new(job->program, job->program->lowest, job->lanes);
        worker->reference = fast_reference_new(job->reference, job->ranging, job->in, job->out, job->lanes);
    }
    return worker;
}

void worker_free(struct worker *worker)
{
    if (!worker)
        return;
    emulator_free(worker->emulator);
    emulator_free(worker->lowest);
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

/* The piece that holds all of the range, if it has a polynomial. */
static const struct piece *piece_for(struct worker *worker, double lo, double hi)
{
    const struct piece *const piece = fast_reference_plan(worker->reference, lo, hi);
    worker->undefined = piece && piece->kind == PIECE_UNDEFINED;
    return worker->undefined ? NULL : piece;
}

/* Of two outcomes, nothing is known unless they are the same. */
static struct shape plan_results(struct worker *worker, double lo, double hi)
{
    const struct shape unknown = {.degree = NAN};
    if (!worker->emulator)
        return unknown;
    const struct shape y = emulator_plan(worker->emulator, &worker->place, lo, hi);
    if (!worker->lowest)
        return y;
    const struct shape other = emulator_plan(worker->lowest, &worker->place, lo, hi);
    const bool same =
        y.constant ? other.constant && same_value(y.value, other.value) : y.slope != 0 && y.slope == other.slope;
    return same ? y : unknown;
}

bool worker_plan(struct worker *worker, double lo, double hi)
{
    const struct row_job *const job = &worker->job;
    if (job->engine == ENGINE_MPFR)
        return false;
    worker->planned = (struct bounds){lo, hi};
    const struct piece *const piece = worker->piece = piece_for(worker, lo, hi);
    const struct shape y = plan_results(worker, lo, hi);
    if (!piece || lo == hi)
        return worker->undefined;
    return worker->emulator ? prove_flat(piece, y, job->out, lo, hi, &worker->flat)
                            : prove_flat_when_correct(piece, job->in, job->out, lo, hi, &worker->flat);
}

double worker_mean_difference(const struct worker *worker, uint64_t n)
{
    return worker->flat.offset - local_mean(&worker->flat.local, (double)n);
}

bool worker_estimator(const struct worker *worker, size_t n, struct estimator *estimator, struct bounds *r)
{
    return worker->piece && !worker->lowest &&
           estimator_for(worker->piece, worker->job.out, worker->planned.lo, worker->planned.hi, n, estimator, r);
}

static double degree_of_r(struct worker *worker, double lo, double hi)
{
    const struct piece *piece = piece_for(worker, lo, hi);
    if (piece && piece->kind == PIECE_HEADED) {
        const struct piece near = *piece;
        piece = piece_for(worker, 2 * lo, 2 * hi);
        return piece ? degree_of_pieces(&near, piece, worker->job.out, lo, hi) : (double)NAN;
    }
    return degree_of_formula(&worker->evaluator, piece_cache_formula(worker->job.reference), worker->job.out,
                             fmin(lo, 2 * lo), fmax(hi, 2 * hi));
}

double worker_degree(struct worker *worker, double lo, double hi)
{
    if (worker->job.engine == ENGINE_MPFR)
        return NAN;
    if (!worker->emulator)
        return degree_of_r(worker, lo, hi);
    const double degree = plan_results(worker, fmin(lo, 2 * lo), fmax(hi, 2 * hi)).degree;
    return !isnan(degree) && degree_of_r(worker, lo, hi) == degree ? degree : (double)NAN;
}

bool worker_is_proportional(struct worker *worker, double lo, double hi)
{
    return !worker->emulator || plan_results(worker, lo, hi).degree == 1;
}

static void run_plain(struct worker *worker, const double input[INPUT_COUNT], const float *outside, size_t lane)
{
    const struct row_job *const job = &worker->job;
    struct exact_result exact = {NAN, VALUE_UNDEFINED};
    if (isfinite(input[job->ranging]))
        exact = reference_at(&worker->evaluator, piece_cache_formula(job->reference), input, job->out);
    worker->r[lane] = exact.value;
    worker->rest[lane] = exact.rest;
    if (job->program) {
        program_run(job->program, input, worker->values, &worker->evaluator);
        worker->y[lane] = program_outcome(job->program, worker->values, exact.value);
    } else {
        worker->y[lane] = format_round(job->out, outside ? outside[lane] : exact.value);
    }
}

struct block worker_run_point(struct worker *worker, const double input[INPUT_COUNT], const float *outside)
{
    run_plain(worker, input, outside, 0);
    return (struct block){1, &input[worker->job.ranging], worker->y, worker->r, worker->rest};
}

const double *worker_results(struct worker *worker, const double *x, const float *outside, size_t n)
{
    if (!outside)
        return emulator_run(worker->emulator, x, n);
    worker->job.lanes->widen(outside, worker->y, n);
    if (!worker->rounder.is_float)
        worker->job.lanes->round(&worker->rounder, worker->y, worker->y, n);
    return worker->y;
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
    if (worker->lowest) {
        const double *const highest = emulator_run(worker->emulator, x, n), *const lowest =
                                                                                emulator_run(worker->lowest, x, n);
        for (size_t i = 0; i < n; i++)
            worker->y[i] = worst_outcome(lowest[i], highest[i], worker->r[i]);
    } else if (outside || worker->emulator) {
        block.y = worker_results(worker, x, outside, n);
    } else {
        worker->job.lanes->round(&worker->rounder, worker->r, worker->y, n);
    }
    return block;
}
