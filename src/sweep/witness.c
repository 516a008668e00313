#include "sweep/witness.h"

#include "base/memory.h"
#include "sweep/engine/each_input.h"

#include <math.h>
#include <stdlib.h>

/* Each costs a few microseconds on MPFR. This is every u of a 16-bit format, or every u and v of an 8-bit one. */
enum { MOST_TUPLES = 1 << 16 };

struct witness_search {
    const struct sweep *sweep;
    const struct row *row;
    struct sought sought;
    struct witness witness;
};

struct witness witness_of_peak(const struct row *row, const struct peak *peak)
{
    if (peak->error < 0)
        return (struct witness){.ulps = NAN};
    struct witness witness = {true, {peak->input[0], peak->input[1], peak->input[2]}, peak->y, NAN, peak->error};
    const struct formula *const formula = piece_cache_formula(row->spec->reference);
    struct evaluator evaluator = {0};
    const struct exact_result exact = reference_at(&evaluator, formula, peak->input, &row->spec->format);
    if (exact_status(exact) == VALUE_KNOWN) {
        witness.correct = format_round(&row->spec->format, exact.value);
        witness.ulps = reference_distance(&evaluator, peak->y) / format_spacing(&row->spec->format, exact.value);
    }
    evaluator_free(&evaluator);
    return witness;
}

struct witness witness_of_special(const struct row *row, const struct special *special)
{
    return (struct witness){true, {special->x}, special->y, format_round(&row->spec->format, special->limit), NAN};
}

static void consider(struct witness_search *search, const double input[INPUT_COUNT], double y,
                     struct classification classified)
{
    const struct sought sought = search->sought;
    const bool in_class = sought.kind == CLASS_COUNT || classified.classes >> sought.kind & 1;
    const bool has_result[] = {[ANY_RESULT] = true,
                               [NONFINITE_RESULT] = !isfinite(y),
                               [MISROUNDED_RESULT] = classified.misrounded,
                               [WRONG_OVERFLOW_RESULT] = classified.shortfall > WRONG_OVERFLOW_ULP};
    if (in_class && has_result[sought.result] && !is_excused(&classified, sought.atol))
        search->witness = (struct witness){
            true, {input[0], input[1], input[2]}, y, classified.correct, classified.measured ? classified.ulps : NAN};
}

static bool search_input(void *context, const struct input_result *result)
{
    struct witness_search *const search = context;
    consider(search, (const double[INPUT_COUNT]){result->x}, result->y, result->classified);
    return !search->witness.found;
}

static void search_tuples(struct witness_search *search, double x)
{
    const struct row *const row = search->row;
    const uint64_t count = row->spec->inputs->count, tuples = row->spec->input_count == 2 ? count : count * count;
    if (row->spec->samples || row->spec->arithmetic.kind == ARITHMETIC_EXTERNAL || tuples > MOST_TUPLES)
        return;
    struct program program = {0};
    if (row->spec->implementation.text)
        program = program_compile(&row->spec->implementation.formula, &row->spec->arithmetic,
                                  &row->spec->inputs->format, &row->spec->format, search->sweep->run.caches);
    double *const values = allocate(program.count + 1, sizeof *values);
    struct evaluator evaluator = {0};
    for (uint64_t i = 0; i < tuples && !search->witness.found; i++) {
        const double input[INPUT_COUNT] = {x, row_x(row->spec, i % count),
                                           row->spec->input_count == 3 ? row_x(row->spec, i / count) : 0};
        const struct exact_result exact =
            reference_at(&evaluator, piece_cache_formula(row->spec->reference), input, &row->spec->format);
        if (program.count)
            program_run(&program, input, values, &evaluator);
        const double y = program.count ? program_outcome(&program, values, exact.value)
                                       : format_round(&row->spec->format, exact.value);
        consider(search, input, y, classify(&row->spec->format, y, exact));
    }
    evaluator_free(&evaluator);
    free(values);
    program_free(&program);
}

struct witness witness_search(const struct sweep *sweep, const struct row *row, struct sought sought, struct span span)
{
    struct witness_search search = {sweep, row, sought, {.ulps = NAN}};
    const struct source *const source = row->spec->source;
    const struct row_spec part = row_within(row->spec, span);
    struct error ignored; /* the failure stands with or without an example */
    if (part.input_count > 1)
        search_tuples(&search, row_x(&part, span.first));
    else if (!source || source->fetch) /* joined parts have only their kernel's name */
        row_each_input(&part, &sweep->run, search_input, &search, &ignored);
    return search.witness;
}
