#include "analysis/tensor/analysis.h"

#include "analysis/tensor/pass.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/names.h"

#include <ctype.h>
#include <stdlib.h>

static bool read_function(struct tensor_analysis *analysis, struct error *error)
{
    const char *const *const text = analysis->request.text;
    struct function_list *const list = &analysis->functions;
    if (!text[SETTING_FN] && !text[SETTING_DEF])
        return !text[SETTING_UP] || fail_input(error, "--up '%.200s' needs a gated unit from --fn", text[SETTING_UP]);
    if (!function_list_choose(text[SETTING_FN], text[SETTING_DEF], text[SETTING_UP], list, error))
        return false;
    if (list->count > 1)
        return fail_input(error, "--fn: '%.200s' names several functions; tensor takes one at a time",
                          text[SETTING_FN]);
    return function_input_count(list->items) == 1 ||
           fail_input(error, "%.200s has several inputs, and tensor takes one; fix u with --up NUMBER or --up x",
                      list->items->name);
}

static bool add_storages(struct tensor_analysis *analysis, const struct format *format, struct error *error)
{
    const struct tensor_request *const request = &analysis->request;
    struct words names =
        words_split(request->scaling ? request->scaling : recipes_suiting(format, request->paths->count > 1), ',');
    bool ok = true;
    for (size_t i = 0; ok && i < names.count; i++) {
        struct recipe recipe;
        ok = recipe_parse(names.items[i], &recipe, error);
        if (ok)
            APPEND(analysis->storages, analysis->storage_count,
                   (struct storage){recipe_element_format(&recipe, format), recipe});
    }
    words_free(&names);
    return ok || fail_within(error, "--scaling");
}

static bool read_storages(struct tensor_analysis *analysis, struct error *error)
{
    const char *const given = analysis->request.text[SETTING_FMT], *const scaling = analysis->request.scaling;
    const char *const usual = scaling && names_equal(scaling, "nvfp4") ? "e2m1" : "fp8";
    struct format_list formats = {0};
    bool ok = format_list_parse(given ? given : usual, &formats, error) || fail_within(error, "--fmt");
    for (size_t i = 0; ok && i < formats.count; i++)
        ok = add_storages(analysis, &formats.items[i], error);
    free(formats.items);
    return ok;
}

bool tensor_analysis_prepare(const struct tensor_request *request, struct tensor_analysis *analysis,
                             struct error *error)
{
    *analysis = (struct tensor_analysis){.request = *request};
    if (request->paths->count == 0)
        return fail_input(error, "name a tensor file, or - for standard input, as in: actprec tensor x.npy --fmt e4m3");
    return read_function(analysis, error) && read_storages(analysis, error) &&
           threads_parse(request->text[SETTING_THREADS], &analysis->threads, error);
}

static char *shape_text(const struct tensor *tensor)
{
    struct text text = {0};
    for (size_t axis = 0; axis < size_max(tensor->rank, 1); axis++)
        text_printf(&text, "%s%llu", axis ? " x " : "", tensor->rank ? (unsigned long long)tensor->shape[axis] : 1);
    return text_take(&text);
}

static char *label_of(const struct tensor_analysis *analysis, const char *file, const char *name)
{
    const bool both = name && analysis->request.paths->count > 1;
    char *const label = both ? string_printf("%s: %s", file, name) : copy_string(name ? name : file);
    for (char *c = label; *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = '?';
    return label;
}

/* `latest` maps each name to the number of its last result. */
static struct tensor_result *add_result(struct tensor_analysis *analysis, json_t *latest,
                                        const struct tensor_file *file, size_t step, const struct tensor *tensor)
{
    const char *const key = tensor->name ? tensor->name : "";
    const json_t *const earlier = json_object_get(latest, key);
    struct tensor_result *const result = allocate(1, sizeof *result);
    *result = (struct tensor_result){.file = file->name,
                                     .step = step,
                                     .name = tensor->name ? copy_string(tensor->name) : NULL,
                                     .label = label_of(analysis, file->name, tensor->name),
                                     .shape = shape_text(tensor),
                                     .format = tensor->format,
                                     .elements = tensor->count,
                                     .casts = allocate(analysis->storage_count, sizeof *result->casts),
                                     .earlier = earlier ? analysis->results[json_integer_value(earlier)] : NULL};
    json_object_set_new_nocheck(latest, key, json_integer((json_int_t)analysis->result_count));
    analysis->results = grow(analysis->results, analysis->result_count, sizeof(struct tensor_result *));
    return analysis->results[analysis->result_count++] = result;
}

static bool run_file(struct tensor_analysis *analysis, struct tensor_pass *pass, json_t *latest, size_t step,
                     struct error *error)
{
    const struct tensor_request *const request = &analysis->request;
    struct tensor_file file;
    bool ok = tensor_file_open(request->paths->items[step], request->choice, &file, error);
    for (size_t i = 0; ok && i < file.notes.count; i++)
        APPEND(analysis->notes.items, analysis->notes.count, string_printf("%s: %s", file.name, file.notes.items[i]));
    /* The files to come are taken to be of this one's size until they are opened. */
    const uint64_t files_left = request->paths->count - step;
    if (ok && request->progress)
        request->progress->total = request->progress->done;
    for (size_t i = 0; ok && i < file.count; i++)
        progress_expect(request->progress, files_left * tensor_pass_work(pass, &file.tensors[i]));
    for (size_t i = 0; ok && i < file.count; i++)
        ok =
            tensor_pass_run(pass, &file.tensors[i], add_result(analysis, latest, &file, step, &file.tensors[i]), error);
    /* Of a model's shards, only some hold the chosen tensors. */
    ok |= file.unmatched && (files_left > 1 || analysis->result_count);
    tensor_file_close(&file);
    return ok;
}

bool tensor_analysis_run(struct tensor_analysis *analysis, struct error *error)
{
    struct tensor_pass *const pass = tensor_pass_new(analysis);
    json_t *const latest = json_object();
    bool ok = true;
    for (size_t step = 0; ok && step < analysis->request.paths->count; step++)
        ok = run_file(analysis, pass, latest, step, error);
    json_decref(latest);
    tensor_pass_free(pass);
    return ok;
}

void tensor_analysis_free(struct tensor_analysis *analysis)
{
    for (size_t i = 0; i < analysis->result_count; i++) {
        free(analysis->results[i]->name);
        free(analysis->results[i]->label);
        free(analysis->results[i]->shape);
        free(analysis->results[i]->casts);
        free(analysis->results[i]);
    }
    free(analysis->results);
    free(analysis->storages);
    function_list_free(&analysis->functions);
    words_free(&analysis->notes);
    *analysis = (struct tensor_analysis){0};
}
