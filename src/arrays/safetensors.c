/* safetensors: the header's length in 8 bytes, a JSON header, and the data; and the JSON index of a sharded model. */
#include "arrays/reader.h"

#include "arrays/safetensors.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/number.h"

#include <math.h>
#include <stdlib.h>

enum { LENGTH_SIZE = 8 };

static const struct dtype {
    const char *name;
    size_t width;
    const char *format; /* NULL for unsigned integers, which may be bit patterns */
} dtypes[] = {
    {"F64", 8, "fp32"},
    {"F32", 4, "fp32"},
    {"F16", 2, "fp16"},
    {"BF16", 2, "bf16"},
    {"F8_E4M3", 1, "e4m3"},
    {"F8_E5M2", 1, "e5m2"},
    {"F8_E4M3FNUZ", 1, "e4m3fnuz"},
    {"F8_E5M2FNUZ", 1, "e5m2fnuz"},
    {"F8_E8M0", 1, "fp32"},
    {"U8", 1, NULL},
    {"U16", 2, NULL},
    {"U32", 4, NULL},
};

struct byte_range {
    uint64_t start, end;
};

static bool read_counts(const json_t *list, uint64_t *counts, size_t most)
{
    if (!json_is_array(list) || json_array_size(list) > most)
        return false;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *const item = json_array_get(list, i);
        const double count = json_number_value(item);
        if (!json_is_number(item) || count < 0 || count != floor(count))
            return false;
        counts[i] = count < 0x1p64 ? (uint64_t)count : UINT64_MAX;
    }
    return true;
}

static bool read_extent(const json_t *entry, size_t data_size, struct byte_range *extent, struct error *error)
{
    const json_t *const list = json_object_get(entry, "data_offsets");
    uint64_t ends[2] = {0};
    if (json_array_size(list) != 2 || !read_counts(list, ends, 2) || ends[0] > ends[1])
        return fail_input(error, "its data_offsets are missing or damaged");
    *extent = (struct byte_range){ends[0], ends[1]};
    return ends[1] <= data_size ||
           fail_input(error, "ends at byte %s of the data, which has only %s; the file is truncated, so save it again",
                      digits_grouped(ends[1]).text, digits_grouped(data_size).text);
}

static int compare_extents(const void *a, const void *b)
{
    const struct byte_range *const left = a, *const right = b;
    return left->start != right->start ? (left->start > right->start) - (left->start < right->start)
                                       : (left->end > right->end) - (left->end < right->end);
}

/* The tensors must cover the data, with no holes and no overlap. */
static bool check_extents(json_t *header, size_t data_size, struct error *error)
{
    struct byte_range *const extents = allocate(json_object_size(header) + 1, sizeof *extents);
    size_t count = 0;
    bool ok = true;
    const char *name;
    const json_t *entry;
    json_object_foreach(header, name, entry)
        ok = ok &&
             (read_extent(entry, data_size, &extents[count++], error) || fail_within(error, "tensor '%.200s'", name));
    qsort(extents, count, sizeof *extents, compare_extents);
    extents[count].start = data_size;
    for (size_t i = 0; ok && i <= count; i++)
        if (extents[i].start != (i ? extents[i - 1].end : 0))
            ok =
                fail_input(error, "its tensors overlap or leave a gap at byte %s of the data; the file is inconsistent",
                           digits_grouped(i ? extents[i - 1].end : 0).text);
    free(extents);
    return ok;
}

/* Jansson refuses \u0000 in a key, and a name ends at it, so it becomes the replacement character. */
static void replace_nuls(char *json, size_t size)
{
    static const char nul[] = "\\u0000", replacement[] = "\\ufffd";
    for (size_t i = 0; i < size; i += json[i] == '\\' ? 2 : 1)
        if (json[i] == '\\' && strncmp(json + i, nul, sizeof nul - 1) == 0)
            memcpy(json + i, replacement, sizeof nul - 1);
}

/* As in safetensors' own reader, the last of two equal keys counts, and integers may exceed Jansson's. */
static json_t *parse_object(struct bytes bytes, const char *what, struct error *error)
{
    json_error_t problem;
    char *const text = copy_bytes((const char *)bytes.start, bytes.size);
    replace_nuls(text, bytes.size);
    json_t *const json = json_loadb(text, bytes.size, JSON_DECODE_INT_AS_REAL, &problem);
    free(text);
    if (json_is_object(json))
        return json;
    error_set(error, STATUS_BAD_INPUT, "%s is damaged: %s", what, json ? "not a JSON object" : problem.text);
    json_decref(json);
    return NULL;
}

json_t *safetensors_read_header(struct bytes *bytes, json_t **metadata, struct error *error)
{
    const uint64_t length = bytes->size < LENGTH_SIZE ? 0 : little_endian(bytes->start, LENGTH_SIZE);
    if (length > MAX_HEADER_BYTES || length + LENGTH_SIZE > bytes->size) {
        error_set(error, STATUS_BAD_INPUT, "claims a safetensors header of %s bytes, %s", digits_grouped(length).text,
                  length > MAX_HEADER_BYTES ? "over the limit of 100 MB" : "but is truncated; save it again");
        return NULL;
    }
    json_t *const header =
        parse_object((struct bytes){bytes->start + LENGTH_SIZE, length}, "the safetensors header", error);
    *bytes = bytes_after(*bytes, LENGTH_SIZE + length);
    if (metadata)
        *metadata = json_incref(json_object_get(header, "__metadata__"));
    json_object_del(header, "__metadata__");
    if (header && check_extents(header, bytes->size, error))
        return header;
    json_decref(header);
    return NULL;
}

struct bytes safetensors_bytes(const json_t *entry, struct bytes data)
{
    struct byte_range extent = {0};
    struct error checked_already;
    read_extent(entry, data.size, &extent, &checked_already);
    return (struct bytes){data.start + extent.start, extent.end - extent.start};
}

void safetensors_write_header(FILE *out, const json_t *header)
{
    char *const text = json_dumps(header, JSON_COMPACT);
    const uint64_t length = (strlen(text) + LENGTH_SIZE - 1) / LENGTH_SIZE * LENGTH_SIZE;
    fwrite(&length, LENGTH_SIZE, 1, out);
    fprintf(out, "%-*s", (int)length, text);
    free(text);
}

static const char *why_skipped(const char *dtype)
{
    if (dtype[0] == 'F')
        return "a packed type; widen it to read it";
    return dtype[0] == 'U' ? "not floats (--stored reads bit patterns)" : "not floats";
}

static bool read_entry(struct reader *reader, const char *name, const json_t *entry, struct bytes data,
                       struct error *error)
{
    const char *type = json_string_value(json_object_get(entry, "dtype"));
    const json_t *const shape = json_object_get(entry, "shape");
    struct tensor tensor = {.rank = json_array_size(shape)};
    struct byte_range extent;
    if (!type || !read_counts(shape, tensor.shape, MAX_RANK))
        return fail_input(error, "it needs a dtype, and a shape of at most %d axes", MAX_RANK);
    /* compressed-tensors stores the scales of MX blocks as plain bytes. */
    if (strcmp(type, "U8") == 0 && may_scale(reader, name))
        type = "F8_E8M0";
    const struct dtype *dtype = NULL;
    for (size_t i = 0; i < COUNT_OF(dtypes); i++)
        if (strcmp(type, dtypes[i].name) == 0 && (dtypes[i].format || reader_has_format_for(reader, dtypes[i].width)))
            dtype = &dtypes[i];
    if (!dtype) {
        reader_skip(reader, name, "holds %.20s, %s", type, why_skipped(type));
        return true;
    }
    if (!read_extent(entry, data.size, &extent, error))
        return false;
    tensor.width = dtype->width;
    tensor.doubles = dtype->width == sizeof(double);
    tensor.powers_of_two = strcmp(type, "F8_E8M0") == 0;
    tensor.data = data.start + extent.start;
    if (dtype->format)
        tensor.format = format_named(dtype->format);
    if (!tensor_check_size(&tensor, extent.end - extent.start, error) ||
        !(dtype->format || reader_type_patterns(reader, &tensor, error)))
        return false;
    reader_add(reader, name, &tensor);
    return true;
}

bool read_safetensors(struct reader *reader, struct bytes bytes, struct error *error)
{
    json_t *const header = safetensors_read_header(&bytes, NULL, error);
    bool ok = header != NULL;
    const char *name;
    const json_t *entry;
    json_object_foreach(header, name, entry)
        if (ok && reader_wants(reader, name))
            ok = read_entry(reader, name, entry, bytes, error) || fail_within(error, "tensor '%.200s'", name);
    json_decref(header);
    return ok;
}

struct shard {
    const char *name;
    json_t *header;
    struct bytes data;
};

struct shards {
    struct shard *items;
    size_t count;
};

/* Opens a shard the first time that it is named. NULL on failure. */
static const struct shard *find_shard(struct reader *reader, struct shards *shards, const char *name,
                                      struct error *error)
{
    for (size_t i = shards->count; i-- > 0;)
        if (strcmp(shards->items[i].name, name) == 0)
            return &shards->items[i];
    const char *const slash = strrchr(reader->path, '/');
    char *const path =
        slash ? string_printf("%.*s/%s", (int)(slash - reader->path), reader->path, name) : string_printf("./%s", name);
    struct store *const store = reader_store(reader);
    const bool opened = store_open(store, path, error);
    free(path);
    struct shard shard = {.name = name, .data = store->bytes};
    shard.header = opened ? safetensors_read_header(&shard.data, NULL, error) : NULL;
    if (!shard.header)
        return NULL;
    APPEND(shards->items, shards->count, shard);
    return &shards->items[shards->count - 1];
}

static bool read_from_shard(struct reader *reader, struct shards *shards, const char *name, const char *shard_name,
                            struct error *error)
{
    if (!shard_name || strchr(shard_name, '/'))
        return fail_input(error, "the index must name a file beside it for tensor '%.200s'", name);
    const struct shard *const shard = find_shard(reader, shards, shard_name, error);
    if (!shard)
        return fail_within(error, "shard %.200s", shard_name);
    const json_t *const entry = json_object_get(shard->header, name);
    if (!entry)
        return fail_input(error, "shard %.200s lacks tensor '%.200s', which the index puts there", shard_name, name);
    return read_entry(reader, name, entry, shard->data, error) ||
           fail_within(error, "shard %.200s: tensor '%.200s'", shard_name, name);
}

bool read_shard_index(struct reader *reader, struct bytes bytes, struct error *error)
{
    if (bytes.size > MAX_HEADER_BYTES)
        return fail_input(error, "is JSON of over 100 MB, the limit for an index of safetensors shards");
    json_t *const index = parse_object(bytes, "its JSON", error), *const map = json_object_get(index, "weight_map");
    bool ok = index &&
              (json_is_object(map) || fail_input(error, "is a JSON object, but no index of safetensors shards: it has "
                                                        "no weight_map. Numbers go in a plain JSON list")) &&
              (reader->path || fail_input(error, "is an index of shards; give its path, so that they can be found"));
    struct shards shards = {0};
    const char *name;
    const json_t *shard_name;
    json_object_foreach(map, name, shard_name)
        if (ok && reader_wants(reader, name))
            ok = read_from_shard(reader, &shards, name, json_string_value(shard_name), error);
    for (size_t i = 0; i < shards.count; i++)
        json_decref(shards.items[i].header);
    free(shards.items);
    json_decref(index);
    return ok;
}
