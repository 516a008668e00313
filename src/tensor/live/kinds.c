#include "tensor/live/kinds.h"

#include "base/json.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The length of the layer's number that starts here, as in "blocks.12.mlp" but not in "fc1"; else 0. */
static size_t number_at(const char *name, const char *at)
{
    const size_t length = at == name || at[-1] == '.' ? strspn(at, "0123456789") : 0;
    return strchr("./", at[length]) ? length : 0;
}

static char *pattern_of(const char *name)
{
    struct text pattern = {0};
    for (const char *at = name; *at;) {
        const size_t digits = number_at(name, at);
        text_add_bytes(&pattern, digits ? "*" : at, 1);
        at += size_max(digits, 1);
    }
    return text_take(&pattern);
}

double live_depth_of(const struct tensor_result *row)
{
    for (const char *at = row->label; *at; at++)
        if (number_at(row->label, at))
            return (double)strtoull(at, NULL, 10);
    return NAN;
}

static bool overflows_sooner(const struct tensor_result *a, const struct tensor_result *b, size_t storage)
{
    const double own = a->casts[storage].outcome.moment, other = b->casts[storage].outcome.moment;
    return a->file_number == b->file_number && !isnan(own + other) ? own < other : a->number < b->number;
}

static void add_to_kind(struct row_kind *kind, const struct tensor_result *row, bool is_cause)
{
    kind->rows = grow(kind->rows, kind->count, sizeof(const struct tensor_result *));
    kind->rows[kind->count++] = row;
    if (is_cause) {
        if (!kind->causes++ || overflows_sooner(row, kind->worst, kind->storage))
            kind->worst = row;
        kind->cause_amax = fmax(kind->cause_amax, row->nonfinite ? INFINITY : row->amax);
    } else if (!kind->causes && (!kind->worst || row->amax > kind->worst->amax)) {
        kind->worst = row;
    }
}

static int compare_kinds(const void *left, const void *right)
{
    const struct row_kind *const a = left, *const b = right;
    if (!a->causes != !b->causes)
        return a->causes ? -1 : 1;
    if (a->causes)
        return overflows_sooner(a->worst, b->worst, a->storage) ? -1 : 1;
    if (a->worst->amax != b->worst->amax)
        return a->worst->amax > b->worst->amax ? -1 : 1;
    /* Of equals, the one that has every figure. */
    if (a->worst->traits.only_large != b->worst->traits.only_large)
        return a->worst->traits.only_large ? 1 : -1;
    return a->worst->number < b->worst->number ? -1 : 1;
}

static void free_kind(const struct row_kind *kind)
{
    free(kind->pattern);
    free(kind->rows);
}

static void order_kinds(struct live_survey *survey)
{
    if (survey->kind_count)
        qsort(survey->kinds, survey->kind_count, sizeof *survey->kinds, compare_kinds);
    size_t kept = 0;
    for (size_t i = 0; i < survey->kind_count; i++) {
        const struct row_kind kind = survey->kinds[i];
        const bool repeats = kept && kind.worst->amax == survey->kinds[kept - 1].worst->amax;
        survey->cause_kinds += kind.causes > 0;
        if (kind.causes || !(repeats || kind.worst->casts[survey->storage].outcome.overflows))
            survey->kinds[kept++] = kind;
        else
            free_kind(&kind);
    }
    survey->kind_count = kept;
}

static struct row_kind *kind_for(struct live_survey *survey, json_t *places, const struct tensor_result *row)
{
    char *const pattern = pattern_of(row->label);
    const json_t *const place = json_object_get(places, pattern);
    if (place) {
        free(pattern);
        return &survey->kinds[json_integer_value(place)];
    }
    json_object_set_new_nocheck(places, pattern, json_count(survey->kind_count));
    APPEND(survey->kinds, survey->kind_count, (struct row_kind){.pattern = pattern, .storage = survey->storage});
    return &survey->kinds[survey->kind_count - 1];
}

struct live_survey live_survey_of(const struct tensor_analysis *analysis, size_t storage)
{
    struct live_survey survey = {.storage = storage};
    for (size_t r = 0; r < analysis->result_count; r++) {
        const struct tensor_result *const row = analysis->results[r];
        if (!live_is_judged(row, storage))
            continue;
        const bool overflows = row->casts[storage].outcome.overflows;
        survey.judged++;
        survey.overflowing += overflows;
        if (overflows && (!survey.first || overflows_sooner(row, survey.first, storage)))
            survey.first = row;
        if (!survey.largest || row->amax > survey.largest->amax)
            survey.largest = row;
    }
    /* Each linear layer's input is cast by itself, so there a finite value that is too large is never inherited. */
    const bool cast_apart = format_width(&analysis->storages.items[storage].format) <= 8;
    json_t *const places = json_object();
    for (size_t r = 0; r < analysis->result_count; r++) {
        const struct tensor_result *const row = analysis->results[r];
        const struct row_outcome *const outcome = &row->casts[storage].outcome;
        if (!live_is_judged(row, storage))
            continue;
        const bool inherits = cast_apart ? row->nonfinite > 0 : outcome->inherits;
        const bool is_cause = outcome->overflows && (!inherits || row == survey.first);
        survey.causes += is_cause;
        add_to_kind(kind_for(&survey, places, row), row, is_cause);
    }
    json_decref(places);
    order_kinds(&survey);
    return survey;
}

void live_survey_free(struct live_survey *survey)
{
    for (size_t i = 0; i < survey->kind_count; i++)
        free_kind(&survey->kinds[i]);
    free(survey->kinds);
}
