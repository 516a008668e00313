#include "tensor/live/file.h"

#include "base/memory.h"
#include "base/names.h"
#include "numerics/format/values.h"

#include <errno.h>
#include <float.h>
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LATEST_VERSION = 2 };
static const char opening[] = "{\"actprec_histograms\"";
static const json_int_t most_elements = (json_int_t)1 << 53;

const char *const recorded_role_names[RECORDED_ROLES] = {"output", "input", "operation", "given", "gradient"};
const char *const excuse_names[EXCUSES] = {NULL, "not_cast", "norm_square", "absorbed", "held_in_fp32"};

struct recorded_reader {
    const char *glob;
    struct recording *recording;
    recorded_visitor *visit;
    void *context;
    bool has_steps;
};

bool is_recorded_file(const char *path)
{
    struct stat status;
    FILE *const file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "r") : NULL;
    if (!file)
        return false;
    char start[sizeof opening] = {0};
    const bool whole = fread(start, sizeof opening - 1, 1, file) == 1;
    fclose(file);
    return whole && strcmp(start, opening) == 0;
}

/* Gives one element of the top bin the exact largest magnitude, and keeps the others from exceeding it. */
static bool place_amax(struct bins *bins, float amax, struct error *error)
{
    struct bin *top = NULL;
    for (struct bin *bin = bins->items; bin < bins->items + bins->count; bin++)
        top = !top || fabsf(bin->value) > fabsf(top->value) ? bin : top;
    const struct format bf16 = format_named("bf16");
    if (!(fabsf((top ? fabsf(top->value) : 0) - amax) <= format_spacing(&bf16, amax)))
        return fail_input(error, "amax is not in the highest bin");
    if (!top)
        return true;
    const struct bin largest = {copysignf(amax, top->value), 1};
    top->count--;
    for (struct bin *bin = bins->items; bin < bins->items + bins->count; bin++)
        bin->value = copysignf(fminf(fabsf(bin->value), amax), bin->value);
    APPEND(bins->items, bins->count, largest);
    return true;
}

static bool read_bins(const struct format *format, const json_t *patterns, const json_t *numbers,
                      struct recorded_counts *counts, struct error *error)
{
    if (json_array_size(patterns) != json_array_size(numbers))
        return fail_input(error, "patterns and counts must be lists of one length");
    for (size_t i = 0; i < json_array_size(patterns); i++) {
        const json_t *const item = json_array_get(patterns, i);
        const json_int_t pattern = json_integer_value(item), count = json_integer_value(json_array_get(numbers, i));
        if (!json_is_integer(item) || pattern < 0 || pattern > UINT16_MAX || count < 1 ||
            count > most_elements - (json_int_t)counts->elements)
            return fail_input(error, "bin %zu needs a pattern of 16 bits and a count of 1 or more, with 2^53 in all",
                              i);
        const float value = (float)format_decode(format, (uint32_t)pattern);
        counts->elements += (uint64_t)count;
        if (isfinite(value))
            APPEND(counts->bins.items, counts->bins.count, (struct bin){value, (double)count});
    }
    return true;
}

bool recorded_counts_read(json_t *object, struct recorded_counts *counts, struct error *error)
{
    *counts = (struct recorded_counts){.peaks = json_object_get(object, "steps")};
    const char *format_name;
    double amax, counted_from = 0;
    json_t *patterns, *numbers;
    json_error_t fault;
    if (json_unpack_ex(object, &fault, 0, "{s:s, s:F, s:o, s:o, s?F, s?F}", "format", &format_name, "amax", &amax,
                       "patterns", &patterns, "counts", &numbers, "scaled_to", &counts->scaled_to, "counted_from",
                       &counted_from))
        return fail_input(error, "%s", fault.text);
    if (!name_in_list(format_name, "fp16 bf16 fp32"))
        return fail_input(error, "the format '%.200s' is not fp16, bf16 or fp32", format_name);
    counts->estimated = names_equal(format_name, "fp32");
    const struct format format = format_named(counts->estimated ? "bf16" : format_name);
    if (!read_bins(&format, patterns, numbers, counts, error))
        return false;
    if (amax >= 0 && amax < counted_from && amax <= FLT_MAX) {
        APPEND(counts->bins.items, counts->bins.count, (struct bin){(float)amax, 1});
        counts->elements++;
        return true;
    }
    return (counts->elements || fail_input(error, "the list of patterns is empty")) &&
           place_amax(&counts->bins, (float)amax, error);
}

static bool has(const json_t *line, const char *trait)
{
    return json_is_true(json_object_get(line, trait));
}

static void read_trend(const json_t *points, struct row_traits *traits)
{
    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *const point = json_array_get(points, i);
        double amax;
        if (json_read_double(json_array_get(point, 1), &amax))
            APPEND(traits->trend, traits->trend_count,
                   (struct point){json_number_value(json_array_get(point, 0)), amax});
    }
}

static bool read_tensor(json_t *line, struct recorded_tensor *tensor, struct error *error)
{
    const char *role_name = NULL;
    json_int_t elements = 0;
    json_error_t fault;
    if (json_unpack_ex(line, &fault, 0, "{s:s, s?s, s?I, s?F}", "name", &tensor->name, "role", &role_name, "elements",
                       &elements, "counted_from", &tensor->counted_from))
        return fail_input(error, "%s", fault.text);
    const char *const ending = strrchr(tensor->name, '.');
    size_t role = ending && strcmp(ending, ".grad") == 0 ? RECORDED_GRADIENT : RECORDED_OUTPUT;
    if ((role_name && !name_choose(role_name, "role", recorded_role_names, RECORDED_ROLES, &role, error)) ||
        !recorded_counts_read(line, &tensor->counts, error))
        return false;
    tensor->traits = (struct row_traits){.role = (enum recorded_role)role,
                                         .wide = has(line, "wide"),
                                         .norm_square = has(line, "norm_square"),
                                         .absorbed = has(line, "absorbed"),
                                         .quadratic = has(line, "quadratic"),
                                         .exact_infinities = has(line, "exact_infinities"),
                                         .only_large = tensor->counted_from > 0};
    tensor->recipes = json_object_get(line, "recipes");
    tensor->elements = tensor->traits.only_large ? (uint64_t)elements : tensor->counts.elements;
    return !tensor->traits.only_large ||
           (elements >= 1 && elements <= most_elements && tensor->elements + 1 >= tensor->counts.elements) ||
           fail_input(error, "counted_from needs the number of all the elements");
}

static bool read_heading(const json_t *line, struct recorded_reader *reader, struct error *error)
{
    const json_int_t version = json_integer_value(json_object_get(line, "actprec_histograms"));
    if (version < 1 || version > LATEST_VERSION)
        return fail_input(error, "these histograms are from a later release");
    struct recording *const recording = reader->recording;
    const json_t *const steps = json_object_get(line, "steps");
    const char *const include = json_string_value(json_object_get(line, "include"));
    reader->has_steps = !steps || json_integer_value(steps) > 0;
    recording->steps += (uint64_t)json_integer_value(steps);
    recording->passes += (uint64_t)json_integer_value(json_object_get(line, "passes"));
    recording->mixed |= has(line, "mixed");
    recording->fused_attention |= has(line, "fused_attention");
    if (include && !recording->include)
        recording->include = copy_string(include);
    return true;
}

static bool read_row(json_t *line, const struct recorded_reader *reader, struct error *error)
{
    struct recorded_tensor tensor = {.has_steps = reader->has_steps};
    const char *const glob = reader->glob;
    bool ok = read_tensor(line, &tensor, error);
    if (ok && (!glob || strcmp(glob, tensor.name) == 0 || fnmatch(glob, tensor.name, FNM_CASEFOLD) == 0)) {
        read_trend(json_object_get(line, "trend"), &tensor.traits);
        reader->recording->rows_of[tensor.traits.role]++;
        ok = reader->visit(reader->context, &tensor, error);
    }
    free(tensor.counts.bins.items);
    return ok;
}

static bool read_line(const char *text, size_t number, struct recorded_reader *reader, struct error *error)
{
    json_error_t fault;
    json_t *const line = json_loads(text, 0, &fault);
    if (!line)
        return fail_input(error, "%s", fault.text);
    const bool ok = number == 1 ? read_heading(line, reader, error) : read_row(line, reader, error);
    json_decref(line);
    return ok;
}

bool recorded_file_read(const char *path, const char *glob, struct recording *recording, recorded_visitor *visit,
                        void *context, struct error *error)
{
    FILE *const file = fopen(path, "r");
    if (!file)
        return fail_input(error, "%.200s: %s", path, strerror(errno));
    struct recorded_reader reader = {glob, recording, visit, context, false};
    char *line = NULL;
    size_t capacity = 0;
    bool ok = true;
    for (size_t number = 1; ok && getline(&line, &capacity, file) > 0; number++)
        if (line[strspn(line, " \r\n")])
            ok = read_line(line, number, &reader, error) || fail_within(error, "%.200s, line %zu", path, number);
    ok = ok && (!ferror(file) || fail_environment(error, "%.200s: %s", path, strerror(errno)));
    free(line);
    fclose(file);
    return ok;
}
