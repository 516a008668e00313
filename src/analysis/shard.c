#include "analysis/shard.h"

#include "base/memory.h"
#include "base/version.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Moves fields to or from a flat list of numbers, so that one description of a segment serves both ways. */
struct codec {
    json_t *list;
    bool writing, ok;
    size_t next;
};

static uint64_t code_count(struct codec *codec, uint64_t count, uint64_t limit)
{
    if (codec->writing) {
        json_array_append_new(codec->list, json_count(count));
        return count;
    }
    const json_t *const item = json_array_get(codec->list, codec->next++);
    codec->ok = codec->ok && json_is_integer(item) && (uint64_t)json_integer_value(item) <= limit;
    return codec->ok ? (uint64_t)json_integer_value(item) : 0;
}

static void code_double(struct codec *codec, double *value, bool finite)
{
    if (codec->writing)
        json_array_append_new(codec->list, json_double(*value));
    else
        codec->ok = json_read_double(json_array_get(codec->list, codec->next++), value) && codec->ok &&
                    (!finite || isfinite(*value));
}

static void code_share(struct codec *codec, struct share *share, uint64_t inputs)
{
    share->count = code_count(codec, share->count, inputs);
    code_double(codec, &share->probability, true);
}

static void code_span(struct codec *codec, struct span *span, const struct row *row)
{
    span->last = code_count(codec, span->last, row->inputs->count - 1);
    span->first = code_count(codec, span->first, row->samples ? row->inputs->count - 1 : span->last);
}

static void code_peak(struct codec *codec, struct peak *peak)
{
    code_double(codec, &peak->error, true);
    code_double(codec, &peak->y, true);
    for (int i = 0; i < INPUT_COUNT; i++)
        code_double(codec, &peak->input[i], true);
}

static void code_totals(struct codec *codec, struct totals *totals, const struct row *row)
{
    const uint64_t inputs = totals->inputs = code_count(codec, totals->inputs, UINT64_C(1) << 32);
    totals->misrounded = code_count(codec, totals->misrounded, inputs);
    code_share(codec, &totals->measured, inputs);
    for (int c = 0; c < CLASS_COUNT; c++) {
        code_share(codec, &totals->classes[c], inputs);
        if (totals->classes[c].count) {
            code_share(codec, &totals->unexcused[c], inputs);
            code_span(codec, &totals->extent[c], row);
        }
    }
    for (int b = 0; b < BECAME_COUNT; b++)
        totals->became[b] = code_count(codec, totals->became[b], inputs);
    for (int level = 0; level < ERROR_LEVELS; level++) {
        totals->above[level].any = code_count(codec, totals->above[level].any, 1);
        code_span(codec, &totals->above[level].span, row);
    }
    code_double(codec, &totals->positive_overflow, true);
    code_double(codec, &totals->ulp_sum, true);
    code_double(codec, &totals->weighted_sum, true);
    code_peak(codec, &totals->worst);
    code_peak(codec, &totals->worst_abs);
    code_peak(codec, &totals->nonfinite);
    code_peak(codec, &totals->worst_unexcused);
}

static void code_segment(struct codec *codec, struct segment *segment, const struct row *row)
{
    codec->ok &= code_count(codec, segment->span.first, UINT32_MAX) == segment->span.first;
    code_totals(codec, &segment->tally.totals, row);
    for (int c = 0; c < CLASS_COUNT; c++) {
        struct runs *const runs = &segment->tally.runs[c];
        runs->count = code_count(codec, runs->count, segment->tally.totals.classes[c].count);
        for (size_t i = 0; i < size_min(runs->count, KEPT_RUNS); i++) {
            if (!codec->writing)
                APPEND(runs->spans, runs->kept, (struct span){0});
            code_span(codec, &runs->spans[i], row);
        }
    }
    struct strips *const strips = &segment->strips;
    const uint64_t count = code_count(codec, strips->count, json_array_size(codec->list));
    for (size_t i = 0; i < count; i++) {
        if (!codec->writing)
            APPEND(strips->items, strips->count, (struct strip){.first = 0});
        struct strip *const strip = &strips->items[i];
        uint32_t *const fields[] = {&strip->position[0], &strip->position[1], &strip->first, &strip->last};
        for (size_t k = 0; k < COUNT_OF(fields); k++)
            *fields[k] = (uint32_t)code_count(codec, *fields[k], row->inputs->count - 1);
    }
}

/* What part `shard` of `count` knows of a row. */
static void code_row(struct codec *codec, struct row *row, uint64_t shard, uint64_t count)
{
    for (size_t i = 0; i < row->special_count; i++)
        code_double(codec, &row->special[i].y, false);
    for (size_t i = 0; i < row->segment_count; i++)
        if (codec->writing || shard_takes(shard, count, i)) /* a shard has kept only its own */
            code_segment(codec, &row->segments[i], row);
}

json_t *shard_json(struct sweep *sweep)
{
    json_t *const settings = json_object(), *const rows = json_array();
    for (int i = 0; i < SETTING_ENGINE; i++)
        if (sweep->request.text[i])
            json_object_set_new(settings, setting_names[i], json_text(sweep->request.text[i]));
    if (sweep->request.source)
        json_object_set_new(settings, "source", json_text(sweep->request.source->description));
    for (size_t i = 0; i < sweep->row_count; i++) {
        struct codec codec = {json_array(), true, true, 0};
        code_row(&codec, &sweep->rows[i], sweep->shard, sweep->shard_count);
        json_array_append_new(rows, json_pack("{s:o}", "tallies", codec.list));
    }
    return json_pack("{s:i, s:[], s:{s:o, s:o, s:o, s:o}}", "schema", RESULTS_SCHEMA, "results", "shard", "index",
                     json_count(sweep->shard), "count", json_count(sweep->shard_count), "settings", settings, "rows",
                     rows);
}

struct part {
    json_t *document, *settings, *rows;
    json_int_t index, count;
};

static bool read_part(const char *path, struct part *part, struct error *error)
{
    part->document = json_read_file(path, error);
    if (!part->document)
        return false;
    const json_t *const schema = json_object_get(part->document, "schema");
    if (json_is_integer(schema) && json_integer_value(schema) != RESULTS_SCHEMA)
        return fail_input(error, "%s has schema %lld, and this actprec reads schema %d; use the one that wrote it",
                          path, json_integer_value(schema), RESULTS_SCHEMA);
    const bool is_part = json_is_integer(schema) &&
                         json_unpack(part->document, "{s:{s:I, s:I, s:o, s:o}}", "shard", "index", &part->index,
                                     "count", &part->count, "settings", &part->settings, "rows", &part->rows) == 0 &&
                         part->index >= 1 && part->index <= part->count && part->count <= MAX_SHARDS;
    return is_part || fail_input(error, "%s is not a part of a sweep; make parts with --shard I/N", path);
}

bool merger_open(const char *path, struct merger *merger, struct error *error)
{
    *merger = (struct merger){0};
    struct part part;
    const bool ok = read_part(path, &part, error);
    merger->first = part.document;
    if (!ok)
        return false;
    struct request request = {0};
    for (int i = 0; i < SETTING_ENGINE; i++)
        request.text[i] = json_string_value(json_object_get(part.settings, setting_names[i]));
    merger->source.description = (char *)json_string_value(json_object_get(part.settings, "source"));
    request.source = merger->source.description ? &merger->source : NULL;
    merger->seen = allocate((size_t)part.count, sizeof *merger->seen);
    return sweep_prepare(&request, &merger->sweep, error) || fail_within(error, "%s", path);
}

static bool join_part(struct merger *merger, const struct part *part, const char *path, const char *first_path,
                      struct error *error)
{
    const json_t *const first = json_object_get(merger->first, "shard");
    if (part->count != json_integer_value(json_object_get(first, "count")) ||
        !json_equal(part->settings, json_object_get(first, "settings")))
        return fail_input(error, "%s is from another sweep than %s: their options or numbers of parts differ", path,
                          first_path);
    if (merger->seen[part->index - 1])
        return fail_input(error, "%s repeats part %lld/%lld; give each part once", path, part->index, part->count);
    merger->seen[part->index - 1] = true;
    bool ok = json_array_size(part->rows) == merger->sweep.row_count;
    for (size_t i = 0; ok && i < merger->sweep.row_count; i++) {
        struct codec codec = {json_object_get(json_array_get(part->rows, i), "tallies"), false, true, 0};
        code_row(&codec, &merger->sweep.rows[i], (uint64_t)part->index, (uint64_t)part->count);
        ok = codec.ok && codec.next == json_array_size(codec.list);
    }
    return ok || fail_input(error, "%s is damaged; sweep part %lld/%lld again", path, part->index, part->count);
}

bool merger_join(struct merger *merger, const struct words *paths, struct error *error)
{
    struct sweep *const sweep = &merger->sweep;
    for (size_t i = 0; i < sweep->row_count; i++)
        row_lay_out(&sweep->rows[i]);
    struct part part = {0};
    for (size_t i = 0; i < paths->count; i++) {
        const bool ok = read_part(paths->items[i], &part, error) &&
                        join_part(merger, &part, paths->items[i], paths->items[0], error);
        json_decref(part.document);
        if (!ok)
            return false;
    }
    for (json_int_t i = 0; i < part.count; i++)
        if (!merger->seen[i])
            return fail_input(error, "part %lld/%lld is missing (%zu given); sweep it with --shard %lld/%lld", i + 1,
                              part.count, paths->count, i + 1, part.count);
    for (size_t i = 0; i < sweep->row_count; i++)
        row_conclude(sweep, &sweep->rows[i]);
    return true;
}

void merger_close(struct merger *merger)
{
    sweep_free(&merger->sweep);
    json_decref(merger->first);
    free(merger->seen);
}
