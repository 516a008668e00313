#include "model/fix/shards.h"

#include "arrays/safetensors.h"
#include "base/memory.h"
#include "numerics/format/values.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BATCH = 1 << 12, COPIED_AT_ONCE = 1 << 24 };

FILE *open_in(const char *folder, const char *name, struct error *error)
{
    char *const path = string_printf("%s/%s", folder, name);
    FILE *const file = fopen(path, "wbe");
    free(path);
    if (!file)
        error_set(error, STATUS_ENVIRONMENT, "cannot write %.200s: %s", name, strerror(errno));
    return file;
}

bool close_written(FILE *file, const char *name, struct error *error)
{
    const bool written = fflush(file) == 0 && !ferror(file) && fsync(fileno(file)) == 0;
    const int cause = errno;
    return (fclose(file) == 0 && written) ||
           fail_environment(error, "cannot write %.200s: %s", name, strerror(written ? errno : cause));
}

/* With the fewest digits that give every number back. A real keeps its point, which transformers insists on. */
bool write_json_in(const char *folder, const char *name, const json_t *json, struct error *error)
{
    FILE *const file = open_in(folder, name, error);
    for (size_t digits = 15; file && digits <= 17; digits++) {
        char *const text = json_dumps(json, JSON_INDENT(2) | JSON_REAL_PRECISION(digits));
        json_t *const back = json_loads(text, JSON_ALLOW_NUL, NULL);
        if (json_equal(json, back) || digits == 17) {
            fprintf(file, "%s\n", text);
            digits = 17;
        }
        json_decref(back);
        free(text);
    }
    return file && close_written(file, name, error);
}

/* A tensor of the new file. */
struct written {
    const char *name;
    json_t *entry;          /* its dtype and shape; borrowed */
    struct bytes unchanged; /* its bytes in the old file */
    const struct tensor *source;
    const struct tensor_scaling *scaling; /* NULL if it is copied */
    size_t width, size, place;
    bool widened;
};

struct shard_writer {
    const struct checkpoint *checkpoint;
    const struct fix_plan *plan;
    const struct format *format;
    const char *folder;
    struct fix_result *result;
    json_t *numbers; /* of the tensors, by name */
    char *head_name, *head_shard;
    uint64_t total_size, added_elements;
};

static size_t read_scaled(const struct written *tensor, uint64_t first, double *values)
{
    const struct tensor_scaling *const scaling = tensor->scaling;
    const size_t count = size_min(BATCH, tensor->source->count - first);
    tensor_read(tensor->source, first, count, values);
    for (const struct scaled_part *part = scaling->parts; part < scaling->parts + scaling->count; part++) {
        const bool whole = part->slice.run == part->slice.outputs;
        for (size_t i = 0; i < count; i++)
            if (whole || slice_holds(&part->slice, first + i))
                values[i] = scaling->one_plus ? (float)(1 + values[i]) * part->factor - 1 : values[i] * part->factor;
    }
    return count;
}

static bool fits_own_type(const struct written *tensor)
{
    double values[BATCH];
    for (uint64_t first = 0; tensor->source->width < sizeof(float) && first < tensor->source->count; first += BATCH)
        for (size_t i = 0, count = read_scaled(tensor, first, values); i < count; i++)
            if (format_round(&tensor->source->format, values[i]) != values[i])
                return false;
    return true;
}

static void encode(const struct written *tensor, double value, unsigned char *bytes)
{
    const float single = (float)value;
    if (tensor->width == sizeof value) {
        memcpy(bytes, &value, sizeof value);
    } else if (tensor->width == sizeof single) {
        memcpy(bytes, &single, sizeof single);
    } else {
        const uint16_t code = (uint16_t)format_encode(&tensor->source->format, value);
        memcpy(bytes, &code, sizeof code);
    }
}

static void write_scaled(const struct shard_writer *writer, const struct written *tensor, FILE *out)
{
    double values[BATCH], squares = 0, errors = 0;
    unsigned char bytes[BATCH * sizeof(double)];
    for (uint64_t first = 0; first < tensor->source->count && !ferror(out); first += BATCH) {
        const size_t count = read_scaled(tensor, first, values);
        for (size_t i = 0; i < count; i++) {
            const double meant = values[i] + tensor->scaling->one_plus,
                         error = format_round(writer->format, values[i]) - values[i];
            squares += meant * meant;
            errors += error * error;
            encode(tensor, values[i], bytes + i * tensor->width);
        }
        fwrite(bytes, tensor->width, count, out);
    }
    struct fix_result *const result = writer->result;
    const double relative = squares > 0 ? sqrt(errors / squares) : 0;
    words_add(&result->changed, tensor->name);
    result->widened |= tensor->widened;
    if (!(relative <= result->weight_error)) {
        result->weight_error = isnan(relative) ? INFINITY : relative;
        free(result->worst_tensor);
        result->worst_tensor = copy_string(tensor->name);
    }
}

static struct written describe(const char *name, json_t *entry, struct bytes data, const struct tensor *source,
                               const struct tensor_scaling *scaling)
{
    struct written tensor = {name, entry, safetensors_bytes(entry, data), source,
                             .scaling = scaling && scaling->count ? scaling : NULL};
    double elements = 1;
    for (size_t axis = 0; axis < json_array_size(json_object_get(entry, "shape")); axis++)
        elements *= json_number_value(json_array_get(json_object_get(entry, "shape"), axis));
    tensor.size = tensor.unchanged.size;
    tensor.width = elements >= 1 ? (size_t)((double)tensor.size / elements) : 0;
    tensor.widened = tensor.scaling && !fits_own_type(&tensor);
    if (tensor.widened) {
        tensor.width = sizeof(float);
        tensor.size = source->count * sizeof(float);
    }
    return tensor;
}

/* The widest first, so that each starts at a multiple of its width. */
static int compare_written(const void *a, const void *b)
{
    const struct written *const left = a, *const right = b;
    if (left->width != right->width)
        return left->width > right->width ? -1 : 1;
    return left->place < right->place ? -1 : 1;
}

static json_t *header_of(const struct written *tensors, size_t count, json_t *metadata)
{
    json_t *const header = metadata ? json_pack("{s:O}", "__metadata__", metadata) : json_object();
    size_t offset = 0;
    for (const struct written *tensor = tensors; tensor < tensors + count; offset += tensor++->size) {
        const json_t *const given = json_object_get(tensor->entry, "shape");
        json_t *const shape = json_array();
        for (size_t axis = 0; axis < json_array_size(given); axis++)
            json_array_append_new(shape, json_count((uint64_t)json_number_value(json_array_get(given, axis))));
        const char *const dtype = tensor->widened ? "F32" : json_string_value(json_object_get(tensor->entry, "dtype"));
        json_object_set_new(header, tensor->name,
                            json_pack("{s:s, s:o, s:[o, o]}", "dtype", dtype, "shape", shape, "data_offsets",
                                      json_count(offset), json_count(offset + tensor->size)));
    }
    return header;
}

static struct written *list_tensors(struct shard_writer *writer, const char *shard, json_t *header, struct bytes data,
                                    size_t *count)
{
    struct written *tensors = NULL;
    const char *name;
    json_t *entry;
    json_object_foreach(header, name, entry) {
        const json_t *const number = json_object_get(writer->numbers, name);
        const struct tensor *const source =
            number ? &writer->checkpoint->file.tensors[json_integer_value(number)] : NULL;
        APPEND(
            tensors, *count,
            describe(name, entry, data, source, number ? &writer->plan->scalings[json_integer_value(number)] : NULL));
        if (source && writer->plan->new_head.count && source == writer->plan->new_head.parts->slice.tensor &&
            !writer->head_shard) {
            APPEND(tensors, *count, describe(writer->head_name, entry, data, source, &writer->plan->new_head));
            writer->head_shard = copy_string(shard);
            writer->added_elements = source->count;
        }
        tensor_file_release_pages(&writer->checkpoint->file);
    }
    for (size_t i = 0; i < *count; i++)
        tensors[i].place = i;
    if (tensors)
        qsort(tensors, *count, sizeof *tensors, compare_written);
    return tensors;
}

static void write_tensors(struct shard_writer *writer, const struct store *old, const struct written *tensors,
                          size_t count, FILE *out)
{
    for (const struct written *tensor = tensors; tensor < tensors + count && !ferror(out); tensor++) {
        if (tensor->scaling)
            write_scaled(writer, tensor, out);
        for (size_t done = 0; !tensor->scaling && done < tensor->size; done += COPIED_AT_ONCE) {
            fwrite(tensor->unchanged.start + done, 1, size_min(COPIED_AT_ONCE, tensor->size - done), out);
            store_release_pages(old);
        }
        tensor_file_release_pages(&writer->checkpoint->file);
        writer->total_size += tensor->size;
    }
}

static bool write_shard(struct shard_writer *writer, const char *old_path, const char *name, struct error *error)
{
    struct store old = {0};
    json_t *metadata = NULL, *header = NULL;
    const bool opened = store_open(&old, old_path, error);
    struct bytes data = old.bytes;
    if (opened)
        header = safetensors_read_header(&data, &metadata, error);
    FILE *const out = header ? open_in(writer->folder, name, error) : NULL;
    if (out) {
        size_t count = 0;
        struct written *const tensors = list_tensors(writer, name, header, data, &count);
        json_t *const new_header = header_of(tensors, count, metadata);
        safetensors_write_header(out, new_header);
        write_tensors(writer, &old, tensors, count, out);
        json_decref(new_header);
        free(tensors);
    }
    json_decref(metadata);
    json_decref(header);
    store_free(&old);
    return out && close_written(out, name, error);
}

static bool write_index(struct shard_writer *writer, struct error *error)
{
    json_t *const index = json_read_file(writer->checkpoint->location.weights, error), *const map = json_object_get(
                                                                                           index, "weight_map");
    struct words shards = {0};
    const char *name;
    const json_t *shard;
    json_object_foreach(map, name, shard)
        words_add_once(&shards, json_string_value(shard));
    bool ok = index != NULL;
    for (size_t i = 0; ok && i < shards.count; i++) {
        char *const path = string_printf("%s/%s", writer->checkpoint->location.folder, shards.items[i]);
        ok = write_shard(writer, path, shards.items[i], error);
        free(path);
    }
    json_t *const metadata = json_object_get(index, "metadata"), *const parameters =
                                                                     json_object_get(metadata, "total_parameters");
    json_object_set_new(metadata, "total_size", json_count(writer->total_size));
    json_integer_set(parameters, json_integer_value(parameters) + (json_int_t)writer->added_elements);
    if (writer->head_shard)
        json_object_set_new(map, writer->head_name, json_string(writer->head_shard));
    ok = ok && write_json_in(writer->folder, "model.safetensors.index.json", index, error);
    words_free(&shards);
    json_decref(index);
    return ok;
}

bool write_scaled_weights(const struct checkpoint *checkpoint, const struct fix_plan *plan, const struct format *format,
                          const char *folder, struct fix_result *result, struct error *error)
{
    struct shard_writer writer = {checkpoint,
                                  plan,
                                  format,
                                  folder,
                                  result,
                                  .numbers = json_object(),
                                  .head_name =
                                      plan->untied ? string_printf("%s.weight", plan->untied->output.module) : NULL};
    for (size_t i = 0; i < checkpoint->file.count; i++)
        json_object_set_new(writer.numbers, checkpoint->file.tensors[i].name, json_count(i));
    const char *const weights = checkpoint->location.weights;
    const bool ok = strcasecmp(strrchr(weights, '.'), ".json") == 0
                        ? write_index(&writer, error)
                        : write_shard(&writer, weights, "model.safetensors", error);
    json_decref(writer.numbers);
    free(writer.head_name);
    free(writer.head_shard);
    return ok && tensor_file_check_unchanged(&checkpoint->file, error);
}
