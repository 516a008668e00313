#include "sweep/shards/merge.h"

#include "base/memory.h"
#include "base/version.h"
#include "sweep/conclude.h"
#include "sweep/shards/part.h"
#include "sweep/shards/segment_text.h"

#include <stdlib.h>

static bool fail_damaged(const struct shard_part *part, struct error *error)
{
    return fail_input(error, "%s is damaged or was edited; sweep part %lld/%lld again", part->path, part->index,
                      part->count);
}

static bool read_part(const char *path, struct shard_part *part, struct error *error)
{
    *part = (struct shard_part){.path = path, .document = json_read_file(path, error)};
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
    json_t *const checksum = part_checksum(json_object_get(part->document, "shard"));
    part->has_checksum = stated != NULL;
    const bool intact = !stated || json_equal(stated, checksum);
    json_decref(checksum);
    return intact || fail_damaged(part, error);
}

static bool check_complete(const struct merger *merger, bool *seen, struct error *error)
{
    const struct shard_part *const first = merger->parts;
    for (const struct shard_part *part = first; part < first + merger->part_count; part++) {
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
    const struct shard_part *const first = merger->parts;
    bool *const seen = allocate((size_t)first->count, sizeof *seen);
    const bool complete = check_complete(merger, seen, error);
    free(seen);
    if (!complete)
        return false;
    struct request request = {0};
    for (enum option i = 0; i < OPTION_COUNT; i++)
        if (option_has(i, KEPT_IN_PARTS))
            request.text[i] = json_string_value(json_object_get(first->settings, option_table[i].name));
    merger->gradient_source.takes_either = true;
    merger->source.description = (char *)json_string_value(json_object_get(first->settings, "source"));
    request.source = merger->source.description ? &merger->source : NULL;
    merger->gradient_source.description = (char *)json_string_value(json_object_get(first->settings, "grad-source"));
    request.gradient_source = merger->gradient_source.description ? &merger->gradient_source : NULL;
    return sweep_prepare(&request, &merger->sweep, error) || fail_within(error, "%s", first->path);
}

static bool read_row(const json_t *json, const struct row_spec *spec, struct segments *segments)
{
    json_t *const name = part_row_name(spec);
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
    for (const struct shard_part *part = merger->parts; part < merger->parts + merger->part_count; part++) {
        const json_t *const json = json_array_get(part->rows, index);
        const size_t before = segments->count;
        if (json_array_size(part->rows) != merger->sweep.row_count || !read_row(json, spec, segments))
            return fail_damaged(part, error);
        /* Only release 0.1.0 wrote no checksum. */
        if (!part->has_checksum && segments->count > before && !isnan(segments->items[before].tally.totals.bias_sum))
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
    /* Parts without a bias also kept any input with the largest absolute error, and not the lowest. */
    struct totals *const totals = &merger->sweep.rows[index].tally.totals;
    if (isnan(totals->bias_sum))
        totals->worst_abs.input[INPUT_X] = NAN;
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
