#include "analysis/tensor/rank.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

const double tolerable_loss = 0.01;

/* The relative error that rounding alone can reach, with no limit on the exponent. */
static double rounding_error(const struct format *format)
{
    const bool nearest = format->rounding == ROUND_NEAREST_EVEN || format->rounding == ROUND_NEAREST_AWAY;
    return power_of_two(-format->precision + !nearest);
}

static struct assessment assessment_of(const struct tensor_analysis *analysis, const struct tensor_result *result,
                                       size_t storage)
{
    const double relative = result->casts[storage].relative_error, error = isnan(relative) ? INFINITY : relative;
    const uint64_t lost = result->casts[storage].lost;
    const double loss = lost ? (double)lost / (double)result->nonzeros : 0;
    return (struct assessment){storage, error, loss, error + loss,
                               loss > tolerable_loss || error > rounding_error(&analysis->storages[storage].format)};
}

static struct assessment worst_assessment(const struct tensor_analysis *analysis, size_t storage)
{
    struct assessment worst = {.storage = storage};
    for (size_t i = 0; i < analysis->result_count; i++) {
        const struct assessment assessment = assessment_of(analysis, analysis->results[i], storage);
        worst = (struct assessment){storage, fmax(worst.error, assessment.error), fmax(worst.loss, assessment.loss),
                                    fmax(worst.score, assessment.score), worst.failures + assessment.failures};
    }
    return worst;
}

/* nvfp4 is the same storage under every format. */
static bool is_repeat(const struct tensor_analysis *analysis, size_t index)
{
    const struct storage *const storage = &analysis->storages[index];
    for (const struct storage *other = analysis->storages; other < storage; other++)
        if (format_equal(&other->format, &storage->format) && strcmp(other->recipe.name, storage->recipe.name) == 0)
            return true;
    return false;
}

static int order_of(double a, double b, size_t a_number, size_t b_number)
{
    return a != b ? (a > b) - (a < b) : (a_number > b_number) - (a_number < b_number);
}

static int compare_assessments(const void *a, const void *b)
{
    const struct assessment *const left = a, *const right = b;
    return order_of(left->score, right->score, left->storage, right->storage);
}

/* The tensor that more storages fail is worse; of equals, the one whose best storage does worse. */
static int compare_rankings(const void *a, const void *b)
{
    const struct ranking *const left = a, *const right = b;
    int excess = 0;
    for (size_t i = 0; i < left->count; i++)
        excess += (int)right->assessments[i].failures - (int)left->assessments[i].failures;
    return excess ? excess : order_of(right->assessments->score, left->assessments->score, left->number, right->number);
}

static struct ranking rank(const struct tensor_analysis *analysis, const struct tensor_result *result, size_t number)
{
    struct ranking ranking = {result, number, allocate(analysis->storage_count, sizeof *ranking.assessments), 0};
    for (size_t i = 0; i < analysis->storage_count; i++)
        if (!is_repeat(analysis, i))
            ranking.assessments[ranking.count++] =
                result ? assessment_of(analysis, result, i) : worst_assessment(analysis, i);
    qsort(ranking.assessments, ranking.count, sizeof *ranking.assessments, compare_assessments);
    return ranking;
}

static int width_of(const struct tensor_analysis *analysis, const struct assessment *assessment)
{
    return format_width(&analysis->storages[assessment->storage].format);
}

static enum recipe_kind kind_of(const struct tensor_analysis *analysis, const struct assessment *assessment)
{
    return analysis->storages[assessment->storage].recipe.kind;
}

static void choose(const struct tensor_analysis *analysis, struct tensor_rankings *rankings)
{
    const struct assessment *const assessments = rankings->overall.assessments, *const end = assessments +
                                                                                             rankings->overall.count;
    const struct assessment *choice = assessments;
    for (const struct assessment *assessment = assessments; assessment < end; assessment++)
        if (!assessment->failures && (choice->failures || width_of(analysis, assessment) < width_of(analysis, choice)))
            choice = assessment;
    rankings->choice = choice;
    /* A plain cast is no advice: it holds only until the tensor's scale drifts. */
    for (const struct assessment *assessment = assessments; assessment < end && !rankings->simpler; assessment++)
        if (!assessment->failures && width_of(analysis, assessment) == width_of(analysis, choice) &&
            kind_of(analysis, assessment) == RECIPE_TENSOR && kind_of(analysis, choice) >= RECIPE_BLOCK)
            rankings->simpler = assessment;
}

struct tensor_rankings tensor_rankings_of(const struct tensor_analysis *analysis)
{
    struct tensor_rankings rankings = {.tensors = allocate(analysis->result_count, sizeof *rankings.tensors),
                                       .tensor_count = analysis->result_count,
                                       .overall = rank(analysis, NULL, 0)};
    for (size_t i = 0; i < analysis->result_count; i++)
        rankings.tensors[i] = rank(analysis, analysis->results[i], i);
    qsort(rankings.tensors, rankings.tensor_count, sizeof *rankings.tensors, compare_rankings);
    choose(analysis, &rankings);
    return rankings;
}

void tensor_rankings_free(struct tensor_rankings *rankings)
{
    for (size_t i = 0; i < rankings->tensor_count; i++)
        free(rankings->tensors[i].assessments);
    free(rankings->tensors);
    free(rankings->overall.assessments);
    *rankings = (struct tensor_rankings){0};
}
