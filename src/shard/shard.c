#include "shard/shard.h"

#include "base/memory.h"
#include "base/version.h"
#include "shard/segment_text.h"

#include <stdlib.h>

/* What "all" stands for may grow between releases, so a part says which rows it holds. */
static json_t *row_name(const struct row *row)
{
    char *const name =
        string_printf("%s %s %s %s %s", row->function->name, row->format.name, order_names[row->order],
                      arithmetic_name(&row->arithmetic), row->implementation.text ? row->implementation.name : "-");
    json_t *const json = json_text(name);
    free(name);
    return json;
}

/* Frees the row's segments, so that only one row's are ever held. */
static json_t *take_row(const struct sweep *sweep, struct row *row)
{
    json_t *const special = json_array();
    for (size_t i = 0; i < row->special_count; i++)
        json_array_append_new(special, json_double(row->special[i].y));
    struct text segments = {0};
    for (size_t i = 0; i < row->segment_count; i++)
        if (sweep_takes(sweep, i))
            segment_write(&segments, &row->segments[i], row);
    row_free_segments(row);
    json_t *const json =
        json_pack("{s:o, s:o, s:o, s:s}", "row", row_name(row), "formula", json_text(row->implementation.text),
                  "special", special, "segments", text_string(&segments));
    text_free(&segments);
    return json;
}

json_t *shard_run(struct sweep *sweep, struct error *error)
{
    json_t *const rows = json_array();
    sweep_announce(sweep);
    for (size_t i = 0; i < sweep->row_count; i++) {
        if (!row_run(sweep, &sweep->rows[i], error)) {
            json_decref(rows);
            return NULL;
        }
        json_array_append_new(rows, take_row(sweep, &sweep->rows[i]));
    }
    json_t *const settings = json_object();
    for (int i = 0; i < SETTING_ENGINE; i++)
        if (sweep->request.text[i])
            json_object_set_new(settings, setting_names[i], json_text(sweep->request.text[i]));
    if (sweep->request.source)
        json_object_set_new(settings, "source", json_text(sweep->request.source->description));
    return json_pack("{s:i, s:[], s:{s:o, s:o, s:o, s:o}}", "schema", RESULTS_SCHEMA, "results", "shard", "index",
                     json_count(sweep->shard), "count", json_count(sweep->shard_count), "settings", settings, "rows",
                     rows);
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
    return is_part || fail_input(error, "%s is not a part of a sweep; make parts with --shard I/N", path);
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

static bool read_row(const json_t *json, struct row *row)
{
    json_t *const name = row_name(row);
    const json_t *const special = json_object_get(json, "special");
    const char *const segments = json_string_value(json_object_get(json, "segments"));
    bool ok = json_equal(name, json_object_get(json, "row")) && segments && segments_read(segments, row);
    for (size_t i = 0; ok && i < row->special_count; i++)
        ok = json_read_double(json_array_get(special, i), &row->special[i].y);
    json_decref(name);
    return ok;
}

static int compare_segments(const void *a, const void *b)
{
    const uint64_t left = ((const struct segment *)a)->span.first, right = ((const struct segment *)b)->span.first;
    return (left > right) - (left < right);
}

/* Any segments serve that cover the row once and cross no binade, however the release that wrote them cut it. */
static bool sort_segments(struct row *row)
{
    if (row->segment_count == 0)
        return false;
    qsort(row->segments, row->segment_count, sizeof *row->segments, compare_segments);
    uint64_t next = row_extent(row).first;
    for (size_t i = 0; i < row->segment_count; i++) {
        const struct span span = row->segments[i].span;
        if (span.first != next || (!row->samples && span.last > inputs_binade(row->inputs, span.first).last))
            return false;
        next = span.last + 1;
    }
    return next == row_extent(row).last + 1;
}

static bool join_row(struct merger *merger, size_t index, struct error *error)
{
    struct row *const row = &merger->sweep.rows[index];
    const json_t *const formula = json_object_get(json_array_get(merger->parts->rows, index), "formula");
    row_list_specials(row);
    for (const struct part *part = merger->parts; part < merger->parts + merger->part_count; part++) {
        const json_t *const json = json_array_get(part->rows, index);
        if (json_array_size(part->rows) != merger->sweep.row_count || !read_row(json, row))
            return fail_input(error, "%s is damaged; sweep part %lld/%lld again", part->path, part->index, part->count);
        if (!json_equal(json_object_get(json, "formula"), formula))
            return fail_input(error, "%s is from another sweep than %s: their formulas differ", part->path,
                              merger->parts->path);
    }
    if (!sort_segments(row))
        return fail_input(error, "the parts are damaged: they do not hold each input once; sweep them again");
    /* The figures are those of the formula that was swept, even if its variant has changed since. */
    if (row->implementation.text && json_is_string(formula)) {
        free(row->implementation.text);
        row->implementation.text = copy_string(json_string_value(formula));
    }
    row_conclude(&merger->sweep, row);
    return true;
}

bool merger_join(struct merger *merger, struct error *error)
{
    for (size_t i = 0; i < merger->sweep.row_count; i++)
        if (!join_row(merger, i, error))
            return false;
    return true;
}

void merger_close(struct merger *merger)
{
    sweep_free(&merger->sweep);
    for (size_t i = 0; i < merger->part_count; i++)
        json_decref(merger->parts[i].document);
    free(merger->parts);
}
