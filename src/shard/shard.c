#include "shard/shard.h"

#include "analysis/sweep/conclude.h"
#include "base/memory.h"
#include "base/version.h"
#include "shard/segment_text.h"

#include <inttypes.h>
#include <stdlib.h>

/* What "all" stands for may grow between releases, so a part says which rows it holds. */
static json_t *row_name(const struct row_spec *spec)
{
    char *const name =
        string_printf("%s %s %s %s %s", spec->function->name, spec->format.name, order_names[spec->order],
                      arithmetic_name(&spec->arithmetic), spec->implementation.text ? spec->implementation.name : "-");
    json_t *const json = json_text(name);
    free(name);
    return json;
}

static json_t *row_part(const struct row_spec *spec, struct segments *segments)
{
    json_t *const special = json_array();
    double special_x[SPECIAL_INPUTS];
    for (size_t i = 0, count = row_special_inputs(spec, special_x); i < count; i++)
        json_array_append_new(special, json_double(segments->special_y[i]));
    struct text text = {0};
    for (size_t i = 0; i < segments->count; i++)
        segment_write(&text, &segments->items[i], spec);
    json_t *const json =
        json_pack("{s:o, s:o, s:o, s:s}", "row", row_name(spec), "formula", json_text(spec->implementation.text),
                  "special", special, "segments", text_string(&text));
    text_free(&text);
    return json;
}

/* FNV-1a of the JSON as we write it, so that another program's layout does not change it. */
static json_t *checksum_of(const json_t *shard)
{
    struct text_stream stream;
    json_write(text_stream_open(&stream), shard);
    char *const text = text_stream_close(&stream);
    uint64_t hash = UINT64_C(0xCBF29CE484222325);
    for (const char *c = text; *c; c++)
        hash = (hash ^ (unsigned char)*c) * UINT64_C(0x100000001B3);
    free(text);
    return json_taken(string_printf("%016" PRIx64, hash));
}

json_t *shard_run(const struct sweep *sweep, struct error *error)
{
    json_t *const rows = json_array();
    sweep_announce(sweep);
    for (size_t i = 0; i < sweep->row_count; i++) {
        struct segments segments = {0};
        const bool ok = row_run(&sweep->specs[i], &sweep->details[i], &sweep->run, &segments, error);
        if (ok)
            json_array_append_new(rows, row_part(&sweep->specs[i], &segments));
        segments_free(&segments);
        if (!ok) {
            json_decref(rows);
            return NULL;
        }
    }
    json_t *const settings = json_object();
    for (int i = 0; i < SETTING_ENGINE; i++)
        if (sweep->request.text[i])
            json_object_set_new(settings, setting_names[i], json_text(sweep->request.text[i]));
    if (sweep->request.source)
        json_object_set_new(settings, "source", json_text(sweep->request.source->description));
    json_t *const shard = json_pack("{s:o, s:o, s:o, s:o}", "index", json_count(sweep->run.shard), "count",
                                    json_count(sweep->run.shard_count), "settings", settings, "rows", rows);
    return json_pack("{s:i, s:[], s:o, s:o}", "schema", RESULTS_SCHEMA, "results", "checksum", checksum_of(shard),
                     "shard", shard);
}

static bool fail_damaged(const struct part *part, struct error *error)
{
    return fail_input(error, "%s is damaged or was edited; sweep part %lld/%lld again", part->path, part->index,
                      part->count);
}

static bool read_part(const char *path, struct part *part, struct error *error)
{
    *part = (struct part){.path = path, .document = json_read_file(path, error)};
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
    if (!is_part)
        return fail_input(error, "%s is not a part of a sweep; make parts with --shard I/N", path);
    const json_t *const stated = json_object_get(part->document, "checksum");
    json_t *const checksum = checksum_of(json_object_get(part->document, "shard"));
    part->has_checksum = stated != NULL;
    const bool intact = !stated || json_equal(stated, checksum);
    json_decref(checksum);
    return intact || fail_damaged(part, error);
}

static bool check_complete(const struct merger *merger, bool *seen, struct error *error)
{
    const struct part *const first = merger->parts;
    for (const struct part *part = first; part < first + merger->part_count; part++) {
        if (part->count != first->count || !json_equal(part->settings, first->settings))
            return fail_input(error, "%s is from another sweep than %s: their options or numbers of parts differ",
                              part->path, first->path);
        if (seen[part->index - 1])
            return fail_input(error, "%s repeats part %lld/%lld; give each part once", part->path, part->index,
                              part->count);
        seen[part->index - 1] = true;
    }
    for (json_int_t i = 1; i <= first->count; i++)
        if (!seen[i - 1])
            return fail_input(error, "part %lld/%lld is missing (%zu given); sweep it with --shard %lld/%lld", i,
                              first->count, merger->part_count, i, first->count);
    return true;
}

bool merger_open(const struct words *paths, struct merger *merger, struct error *error)
{
    *merger = (struct merger){.parts = allocate(paths->count, sizeof *merger->parts), .part_count = paths->count};
    for (size_t i = 0; i < paths->count; i++)
        if (!read_part(paths->items[i], &merger->parts[i], error))
            return false;
    const struct part *const first = merger->parts;
    bool *const seen = allocate((size_t)first->count, sizeof *seen);
    const bool complete = check_complete(merger, seen, error);
    free(seen);
    if (!complete)
        return false;
    struct request request = {0};
    for (int i = 0; i < SETTING_ENGINE; i++)
        request.text[i] = json_string_value(json_object_get(first->settings, setting_names[i]));
    merger->source.description = (char *)json_string_value(json_object_get(first->settings, "source"));
    request.source = merger->source.description ? &merger->source : NULL;
    return sweep_prepare(&request, &merger->sweep, error) || fail_within(error, "%s", first->path);
}

static bool read_row(const json_t *json, const struct row_spec *spec, struct segments *segments)
{
    json_t *const name = row_name(spec);
    const json_t *const special = json_object_get(json, "special");
    const char *const text = json_string_value(json_object_get(json, "segments"));
    bool ok = json_equal(name, json_object_get(json, "row")) && text && segments_read(text, spec, segments);
    double special_x[SPECIAL_INPUTS];
    for (size_t i = 0, count = row_special_inputs(spec, special_x); ok && i < count; i++)
        ok = json_read_double(json_array_get(special, i), &segments->special_y[i]);
    json_decref(name);
    return ok;
}

static int compare_segments(const void *a, const void *b)
{
    const uint64_t left = ((const struct segment *)a)->span.first, right = ((const struct segment *)b)->span.first;
    return (left > right) - (left < right);
}

/* Any segments serve that cover the row once and cross no binade, however the release that wrote them cut it. */
static bool sort_segments(const struct row_spec *spec, struct segments *segments)
{
    if (segments->count == 0)
        return false;
    qsort(segments->items, segments->count, sizeof *segments->items, compare_segments);
    uint64_t next = row_extent(spec).first;
    for (size_t i = 0; i < segments->count; i++) {
        const struct span span = segments->items[i].span;
        if (span.first != next || (!spec->samples && span.last > inputs_binade(spec->inputs, span.first).last))
            return false;
        next = span.last + 1;
    }
    return next == row_extent(spec).last + 1;
}

static bool join_row(struct merger *merger, size_t index, struct segments *segments, struct error *error)
{
    struct row_spec *const spec = &merger->sweep.specs[index];
    const json_t *const formula = json_object_get(json_array_get(merger->parts->rows, index), "formula");
    for (const struct part *part = merger->parts; part < merger->parts + merger->part_count; part++) {
        const json_t *const json = json_array_get(part->rows, index);
        const size_t before = segments->count;
        if (json_array_size(part->rows) != merger->sweep.row_count || !read_row(json, spec, segments))
            return fail_damaged(part, error);
        /* Only release 0.1.0 wrote no checksum. */
        if (!part->has_checksum && segments->count > before && !segments->items[before].tally.totals.legacy)
            return fail_damaged(part, error);
        if (!json_equal(json_object_get(json, "formula"), formula))
            return fail_input(error, "%s is from another sweep than %s: their formulas differ", part->path,
                              merger->parts->path);
    }
    if (!sort_segments(spec, segments))
        return fail_input(error, "the parts are damaged: they do not hold each input once; sweep them again");
    /* The figures are those of the formula that was swept, even if its variant has changed since. */
    if (spec->implementation.text && json_is_string(formula)) {
        free(spec->implementation.text);
        spec->implementation.text = copy_string(json_string_value(formula));
    }
    sweep_conclude_row(&merger->sweep, index, segments);
    return true;
}

bool merger_join(struct merger *merger, struct error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < merger->sweep.row_count; i++) {
        struct segments segments = {0};
        ok = join_row(merger, i, &segments, error);
        segments_free(&segments);
    }
    return ok;
}

void merger_close(struct merger *merger)
{
    sweep_free(&merger->sweep);
    for (size_t i = 0; i < merger->part_count; i++)
        json_decref(merger->parts[i].document);
    free(merger->parts);
}
