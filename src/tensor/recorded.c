#include "tensor/recorded.h"

#include "base/memory.h"
#include "base/names.h"
#include "numerics/format/values.h"
#include "tensor/figures.h"

#include <errno.h>
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

static const char opening[] = "{\"actprec_histograms\"";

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

static bool read_bins(const struct format *format, const json_t *patterns, const json_t *counts,
                      struct recorded_tensor *tensor, struct error *error)
{
    static const json_int_t most_elements = (json_int_t)1 << 53;
    if (json_array_size(patterns) == 0 || json_array_size(patterns) != json_array_size(counts))
        return fail_input(error, "patterns and counts must be lists of one length, and not empty");
    for (size_t i = 0; i < json_array_size(patterns); i++) {
        const json_t *const item = json_array_get(patterns, i);
        const json_int_t pattern = json_integer_value(item), count = json_integer_value(json_array_get(counts, i));
        if (!json_is_integer(item) || pattern < 0 || pattern > UINT16_MAX || count < 1 ||
            count > most_elements - (json_int_t)tensor->elements)
            return fail_input(error, "bin %zu needs a pattern of 16 bits and a count of 1 or more, with 2^53 in all",
                              i);
        const float value = (float)format_decode(format, (uint32_t)pattern);
        tensor->elements += (uint64_t)count;
        if (isfinite(value))
            APPEND(tensor->bins.items, tensor->bins.count, (struct bin){value, (double)count});
    }
    return true;
}

static bool read_tensor(struct recorded_tensor *tensor, struct error *error)
{
    const char *format_name;
    double amax;
    json_t *patterns, *counts;
    json_error_t fault;
    if (json_unpack_ex(tensor->line, &fault, 0, "{s:s, s:s, s:F, s:o, s:o}", "name", &tensor->name, "format",
                       &format_name, "amax", &amax, "patterns", &patterns, "counts", &counts))
        return fail_input(error, "%s", fault.text);
    if (!name_in_list(format_name, "fp16 bf16 fp32"))
        return fail_input(error, "the format '%.200s' is not fp16, bf16 or fp32", format_name);
    tensor->estimated = names_equal(format_name, "fp32");
    const struct format format = format_named(tensor->estimated ? "bf16" : format_name);
    return read_bins(&format, patterns, counts, tensor, error) && place_amax(&tensor->bins, (float)amax, error);
}

static bool read_line(const char *line, size_t number, const char *glob, recorded_visitor *visit, void *context,
                      struct error *error)
{
    json_error_t fault;
    struct recorded_tensor tensor = {.line = json_loads(line, 0, &fault)};
    bool ok = tensor.line || fail_input(error, "%s", fault.text);
    if (ok && number == 1) {
        ok = json_integer_value(json_object_get(tensor.line, "actprec_histograms")) == 1 ||
             fail_input(error, "these histograms are from a later release");
    } else if (ok) {
        ok = read_tensor(&tensor, error);
        if (ok && (!glob || strcmp(glob, tensor.name) == 0 || fnmatch(glob, tensor.name, FNM_CASEFOLD) == 0))
            visit(context, &tensor);
    }
    free(tensor.bins.items);
    json_decref(tensor.line);
    return ok;
}

bool recorded_file_read(const char *path, const char *glob, recorded_visitor *visit, void *context, struct error *error)
{
    FILE *const file = fopen(path, "r");
    if (!file)
        return fail_input(error, "%.200s: %s", path, strerror(errno));
    char *line = NULL;
    size_t capacity = 0;
    bool ok = true;
    for (size_t number = 1; ok && getline(&line, &capacity, file) > 0; number++)
        if (line[strspn(line, " \r\n")])
            ok = read_line(line, number, glob, visit, context, error) ||
                 fail_within(error, "%.200s, line %zu", path, number);
    ok = ok && (!ferror(file) || fail_environment(error, "%.200s: %s", path, strerror(errno)));
    free(line);
    fclose(file);
    return ok;
}

/* A histogram that adds up several steps lists each with its largest magnitude. NaN if none of them saturates. */
static double first_saturated_step(const json_t *steps, const struct storage *storage)
{
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *const step = json_array_get(steps, i);
        double amax;
        if (json_read_double(json_array_get(step, 1), &amax) &&
            (!isfinite(amax) || storage_overflows(storage, amax * storage->recipe.multiplier)))
            return json_number_value(json_array_get(step, 0));
    }
    return NAN;
}

void recorded_tensor_cast(const struct tensor_analysis *analysis, const struct recorded_tensor *tensor,
                          struct tensor_result *result)
{
    struct cast_sums *const sums = allocate(analysis->storages.count, sizeof *sums);
    for (size_t i = 0; i < analysis->storages.count; i++) {
        const struct storage *const storage = &analysis->storages.items[i];
        const struct scaling scaling = recipe_scaling(&storage->recipe, &storage->format, 0, 0);
        struct cast_figures *const cast = &result->casts[i];
        sums[i] = bins_cast(&tensor->bins, storage, scaling);
        cast->least_unit = cast->most_unit = scaling.unit;
        cast->first_saturated_step = first_saturated_step(json_object_get(tensor->line, "steps"), storage);
    }
    const struct moments moments = bins_moments(&tensor->bins);
    result->estimated = tensor->estimated;
    tensor_figures_derive(analysis, &moments, sums, &tensor->bins, result);
    free(sums);
}
