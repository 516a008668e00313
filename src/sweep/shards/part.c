#include "sweep/shards/part.h"

#include "base/memory.h"
#include "base/version.h"
#include "sweep/shards/segment_text.h"

#include <inttypes.h>
#include <stdlib.h>

json_t *part_row_name(const struct row_spec *spec)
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
        json_pack("{s:o, s:o, s:o, s:s}", "row", part_row_name(spec), "formula", json_text(spec->implementation.text),
                  "special", special, "segments", text_string(&text));
    text_free(&text);
    return json;
}

/* FNV-1a */
static uint64_t hash_text(uint64_t hash, const char *text)
{
    do
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001B3);
    while (*text++);
    return hash;
}

/* It depends on the values alone: another program may lay the file out anew, or sort its keys. */
static uint64_t hash_json(uint64_t hash, json_t *json)
{
    if (json_is_string(json))
        return hash_text(hash, json_string_value(json));
    if (json_is_number(json))
        return hash_text(hash, digits_exact(json_number_value(json) + 0.0).text);
    const char *key;
    size_t index;
    json_t *item;
    json_array_foreach(json, index, item) {
        hash = hash_json(hash, item);
    }
    uint64_t sum = hash;
    json_object_foreach(json, key, item) {
        sum += hash_json(hash_text(hash, key), item);
    }
    return sum;
}

json_t *part_checksum(json_t *shard)
{
    return json_taken(string_printf("%016" PRIx64, hash_json(UINT64_C(0xCBF29CE484222325), shard)));
}

/* The default depends on where the code came from, which a part does not keep. */
static json_t *orders_json(const struct sweep *sweep)
{
    struct words orders = {0};
    struct text list = {0};
    for (size_t i = 0; i < sweep->row_count; i++)
        words_add_once(&orders, order_names[sweep->specs[i].order]);
    for (size_t i = 0; i < orders.count; i++)
        text_printf(&list, "%s%s", i ? "," : "", orders.items[i]);
    json_t *const json = json_text(text_string(&list));
    words_free(&orders);
    text_free(&list);
    return json;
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
    for (enum option i = 0; i < OPTION_COUNT; i++)
        if (sweep->request.text[i] && option_has(i, KEPT_IN_PARTS))
            json_object_set_new(settings, option_table[i].name, json_text(sweep->request.text[i]));
    if (sweep->request.source)
        json_object_set_new(settings, "source", json_text(sweep->request.source->description));
    if (sweep->request.gradient_source)
        json_object_set_new(settings, "grad-source", json_text(sweep->request.gradient_source->description));
    if (sweep->request.text[OPTION_GRAD_SOURCE])
        json_object_set_new(settings, "order", orders_json(sweep));
    json_t *const shard = json_pack("{s:o, s:o, s:o, s:o}", "index", json_count(sweep->run.shard), "count",
                                    json_count(sweep->run.shard_count), "settings", settings, "rows", rows);
    return json_pack("{s:i, s:[], s:o, s:o}", "schema", RESULTS_SCHEMA, "results", "checksum", part_checksum(shard),
                     "shard", shard);
}
