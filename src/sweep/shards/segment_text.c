/* The order of the fields below is schema 1 of the parts, which tests/cli/schema1 holds every release to. */
#include "sweep/shards/segment_text.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/* Moves fields to or from the text, so that one description of a segment serves both ways. */
struct codec {
    struct text *out; /* NULL when reading */
    const char *next;
    bool ok;
};

static void code_double(struct codec *codec, double *value)
{
    if (codec->out) {
        text_add(codec->out, bits_of(*value) ? digits_exact(*value).text : "");
        text_add(codec->out, ",");
        return;
    }
    char *end;
    const double read = strtod(codec->next, &end);
    codec->ok = codec->ok && *end == ',' && isfinite(read);
    *value = codec->ok ? read : 0;
    codec->next = codec->ok ? end + 1 : "";
}

static uint64_t code_count(struct codec *codec, uint64_t count, uint64_t limit)
{
    double value = (double)count;
    code_double(codec, &value);
    codec->ok = codec->ok && value >= 0 && value <= (double)limit && value == floor(value);
    return codec->out ? count : codec->ok ? (uint64_t)value : 0;
}

static void code_share(struct codec *codec, struct share *share, uint64_t inputs)
{
    share->count = code_count(codec, share->count, inputs);
    code_double(codec, &share->probability);
}

static void code_span(struct codec *codec, struct span *span, const struct row_spec *spec)
{
    span->last = code_count(codec, span->last, spec->inputs->count - 1);
    span->first = code_count(codec, span->first, spec->samples ? spec->inputs->count - 1 : span->last);
}

static void code_peak(struct codec *codec, struct peak *peak)
{
    code_double(codec, &peak->error);
    code_double(codec, &peak->y);
    for (int i = 0; i < INPUT_COUNT; i++)
        code_double(codec, &peak->input[i]);
}

static void code_totals(struct codec *codec, struct totals *totals, const struct row_spec *spec)
{
    const uint64_t inputs = totals->inputs = code_count(codec, totals->inputs, UINT64_C(1) << 32);
    totals->misrounded = code_count(codec, totals->misrounded, inputs);
    code_share(codec, &totals->measured, inputs);
    for (int c = 0; c < CLASS_COUNT; c++) {
        code_share(codec, &totals->classes[c], inputs);
        if (totals->classes[c].count) {
            code_share(codec, &totals->unexcused[c], inputs);
            code_span(codec, &totals->extent[c], spec);
        }
    }
    for (int b = 0; b < BECAME_COUNT; b++)
        totals->became[b] = code_count(codec, totals->became[b], inputs);
    for (int level = 0; level < ERROR_LEVELS; level++) {
        totals->above[level].any = code_count(codec, totals->above[level].any, 1);
        code_span(codec, &totals->above[level].span, spec);
    }
    code_double(codec, &totals->positive_overflow);
    code_double(codec, &totals->ulp_sum);
    code_double(codec, &totals->weighted_sum);
    code_peak(codec, &totals->worst);
    code_peak(codec, &totals->worst_abs);
    code_peak(codec, &totals->nonfinite);
    code_peak(codec, &totals->worst_unexcused);
}

/* An end that is not measured takes part in no reversal, so it need not be kept. */
static void code_end(struct codec *codec, struct evaluation *end, const struct row_spec *spec)
{
    if (!code_count(codec, can_measure(&spec->format, end->y, end->r), 1)) {
        end->y = NAN;
        return;
    }
    code_double(codec, &end->x);
    code_double(codec, &end->y);
    code_double(codec, &end->r);
}

/* Each release has added its fields at the end, so an older segment just stops sooner. */
static bool has_ended(const struct codec *codec)
{
    return !codec->out && *codec->next == ';';
}

static void code_bias_and_reversals(struct codec *codec, struct tally *tally, const struct row_spec *spec)
{
    struct totals *const totals = &tally->totals;
    struct reversals *const reversals = &totals->reversals;
    if (has_ended(codec)) {
        totals->bias_sum = NAN;
        reversals->uncounted = true;
        return;
    }
    code_double(codec, &totals->bias_sum);
    tally->has_ends = code_count(codec, tally->has_ends, 1);
    reversals->uncounted = !tally->has_ends;
    if (!tally->has_ends)
        return;
    reversals->count = code_count(codec, reversals->count, totals->inputs);
    code_double(codec, &reversals->first[0]);
    code_double(codec, &reversals->first[1]);
    code_end(codec, &tally->first, spec);
    code_end(codec, &tally->last, spec);
}

static void code_wrong_overflows(struct codec *codec, struct totals *totals)
{
    if (!has_ended(codec)) {
        totals->wrong_overflows = (double)code_count(codec, (uint64_t)totals->wrong_overflows, totals->inputs);
        code_peak(codec, &totals->shortfall);
        return;
    }
    /* None falls short if each finite one is the largest value, and has the right sign. */
    const bool may_be_wrong =
        totals->became[BECAME_OTHER] || (totals->became[BECAME_MAX] && totals->classes[CLASS_WRONG_SIGN].count);
    totals->wrong_overflows = may_be_wrong ? NAN : 0;
    totals->shortfall.error = -1;
}

static void code_segment(struct codec *codec, struct segment *segment, const struct row_spec *spec)
{
    segment->span.last = code_count(codec, segment->span.last, row_extent(spec).last);
    segment->span.first = code_count(codec, segment->span.first, segment->span.last);
    code_totals(codec, &segment->tally.totals, spec);
    for (int c = 0; c < CLASS_COUNT; c++) {
        struct runs *const runs = &segment->tally.runs[c];
        runs->count = code_count(codec, runs->count, segment->tally.totals.classes[c].count);
        for (size_t i = 0; i < size_min(runs->count, KEPT_RUNS); i++) {
            if (!codec->out)
                APPEND(runs->spans, runs->kept, (struct span){0});
            code_span(codec, &runs->spans[i], spec);
        }
    }
    struct strips *const strips = &segment->strips;
    const uint64_t count = code_count(codec, strips->count, UINT32_MAX);
    for (size_t i = 0; codec->ok && i < count; i++) {
        if (!codec->out)
            APPEND(strips->items, strips->count, (struct strip){.first = 0});
        struct strip *const strip = &strips->items[i];
        uint32_t *const fields[] = {&strip->position[0], &strip->position[1], &strip->first, &strip->last};
        for (size_t k = 0; k < COUNT_OF(fields); k++)
            *fields[k] = (uint32_t)code_count(codec, *fields[k], spec->inputs->count - 1);
    }
    code_bias_and_reversals(codec, &segment->tally, spec);
    code_wrong_overflows(codec, &segment->tally.totals);
}

void segment_write(struct text *out, struct segment *segment, const struct row_spec *spec)
{
    code_segment(&(struct codec){.out = out, .ok = true}, segment, spec);
    text_add(out, ";");
}

bool segments_read(const char *text, const struct row_spec *spec, struct segments *segments)
{
    struct codec codec = {.next = text, .ok = true};
    while (codec.ok && *codec.next) {
        APPEND(segments->items, segments->count, (struct segment){.cells = NULL});
        code_segment(&codec, &segments->items[segments->count - 1], spec);
        codec.ok = codec.ok && *codec.next++ == ';';
    }
    return codec.ok;
}
