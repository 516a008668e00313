#include "tensor/analysis.h"

#include "base/memory.h"
#include "sweep/sweep.h"
#include "tensor/figures.h"
#include "tensor/live/outcome.h"
#include "tensor/pass.h"
#include "tensor/steps.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

/* The state of a walk through the files. */
struct file_walk {
    struct tensor_analysis *analysis;
    struct tensor_pass *pass;
    json_t *latest; /* maps each name to the number of its last result */
    size_t file_number;
    const char *file;
};

static bool prepare(struct tensor_analysis *analysis, struct error *error)
{
    const struct tensor_request *const request = &analysis->request;
    if (request->paths->count == 0)
        return fail_input(error, "name a tensor file, or - for standard input, as in: actprec tensor x.npy --fmt e4m3");
    analysis->recorded = is_recorded_file(request->paths->items[0]);
    struct storage_request storages = request->storages;
    storages.several_steps = request->paths->count > 1;
    storages.recipes = analysis->recorded && !storages.recipes ? "none" : storages.recipes;
    if (!quantity_parse(&request->quantity, &analysis->quantity, error) ||
        !storage_list_parse(&storages, &analysis->storages, error) ||
        !threads_parse(request->threads, &analysis->threads, error))
        return false;
    const struct function *const function = analysis->quantity.functions.items;
    if (function && !function_review_code(function, NULL, NULL, &analysis->notes, error))
        return false;
    for (size_t i = 0; i < analysis->storages.count; i++)
        analysis->storages.items[i].limits = held_limits_for(&analysis->storages.items[i]);
    return !analysis->recorded || live_check_request(analysis, error);
}

static char *printable(const char *text)
{
    char *const copy = copy_string(text);
    for (char *c = copy; *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = '?';
    return copy;
}

static bool is_gradient(const struct quantity *quantity, const char *name)
{
    const char *const ending = name ? strrchr(name, '.') : NULL;
    return quantity->functions.count ? quantity->order != ORDER_VALUE : ending && strcmp(ending, ".grad") == 0;
}

static struct tensor_result *add_result(struct file_walk *walk, const char *name, uint64_t elements)
{
    struct tensor_analysis *const analysis = walk->analysis;
    const char *const key = name ? name : "";
    const json_t *const earlier = json_object_get(walk->latest, key);
    struct tensor_result *const result = allocate(1, sizeof *result);
    *result = (struct tensor_result){.file = walk->file,
                                     .file_number = walk->file_number,
                                     .number = analysis->result_count,
                                     .name = name ? copy_string(name) : NULL,
                                     .label = printable(name ? name : walk->file),
                                     .elements = elements,
                                     .gradient = is_gradient(&analysis->quantity, name),
                                     .casts = allocate(analysis->storages.count, sizeof *result->casts),
                                     .earlier = earlier ? analysis->results[json_integer_value(earlier)] : NULL};
    for (size_t i = 0; i < analysis->storages.count; i++)
        result->casts[i] = (struct cast_figures){.least_unit = INFINITY, .first_saturated_step = NAN};
    if (result->earlier)
        result->earlier->later = result;
    json_object_set_new_nocheck(walk->latest, key, json_integer((json_int_t)analysis->result_count));
    analysis->results = grow(analysis->results, analysis->result_count, sizeof(struct tensor_result *));
    return analysis->results[analysis->result_count++] = result;
}

static bool add_recorded(void *context, const struct recorded_tensor *tensor, struct error *error)
{
    struct file_walk *const walk = context;
    return live_cast(walk->analysis, tensor, add_result(walk, tensor->name, tensor->elements), error);
}

static bool run_recorded_file(struct file_walk *walk, struct error *error)
{
    const struct tensor_request *const request = &walk->analysis->request;
    const size_t before = walk->analysis->result_count;
    walk->file = request->paths->items[walk->file_number];
    if (!is_recorded_file(walk->file))
        return fail_input(error, "%.200s holds histograms, and %.200s does not", request->paths->items[0], walk->file);
    return recorded_file_read(walk->file, request->choice.glob, &walk->analysis->recording, add_recorded, walk,
                              error) &&
           (walk->analysis->result_count > before || fail_input(error, "%.200s has no histogram%s", walk->file,
                                                                request->choice.glob ? " that --tensor picks" : ""));
}

/* A partner in the same file would repeat its notes. */
static void take_notes(struct tensor_analysis *analysis, const struct step_files *files)
{
    for (enum operand_role role = ROLE_X; role < ROLES; role++) {
        const struct tensor_file *const file = &files->files[role];
        for (size_t i = 0; i < file->notes.count && (role == ROLE_X || files->paths[role].count); i++)
            APPEND(analysis->notes.items, analysis->notes.count,
                   string_printf("%s: %s", file->name, file->notes.items[i]));
    }
}

static bool run_tensors(struct file_walk *walk, const struct step_files *files, struct error *error)
{
    const struct tensor_request *const request = &walk->analysis->request;
    const struct quantity *const quantity = &walk->analysis->quantity;
    const struct tensor_file *const file = &files->files[ROLE_X];
    /* The files to come are taken to be of this one's size until they are opened. */
    const uint64_t files_left = request->paths->count - walk->file_number;
    if (request->progress)
        request->progress->total = request->progress->done;
    for (size_t i = 0; i < file->count; i++)
        progress_expect(request->progress, files_left * step_files_operands(files, quantity, i).result.count);
    walk->file = file->name;
    bool ok = true;
    for (size_t i = 0; ok && i < file->count; i++) {
        const struct operands operands = step_files_operands(files, quantity, i);
        struct tensor_result *const result = add_result(walk, operands.result.name, operands.result.count);
        result->row_length = tensor_row_length(&operands.result);
        ok = tensor_pass_run(walk->pass, &operands, result, error);
    }
    for (enum operand_role role = ROLE_X; ok && role < ROLES; role++)
        ok = tensor_file_check_unchanged(&files->files[role], error);
    return ok;
}

static bool run_file(struct file_walk *walk, struct error *error)
{
    struct tensor_analysis *const analysis = walk->analysis;
    struct step_files files;
    bool ok = step_files_open(analysis, walk->file_number, &files, error);
    if (ok) {
        take_notes(analysis, &files);
        ok = run_tensors(walk, &files, error);
    } else if (files.files[ROLE_X].unmatched) { /* of a model's shards, only some hold the chosen tensors */
        ok = analysis->result_count || walk->file_number + 1 < analysis->request.paths->count;
        APPEND(analysis->notes.items, analysis->notes.count,
               string_printf("%s: skipped, as --tensor picks nothing in it", files.files[ROLE_X].name));
    }
    step_files_close(&files);
    return ok;
}

static void note_long_blocks(struct tensor_analysis *analysis)
{
    const struct tensor_result *shortest = analysis->results[0];
    for (size_t r = 0; r < analysis->result_count; r++)
        shortest = analysis->results[r]->row_length < shortest->row_length ? analysis->results[r] : shortest;
    const struct recipe *longest = &analysis->storages.items[0].recipe;
    for (size_t i = 0; i < analysis->storages.count; i++) {
        const struct recipe *const recipe = &analysis->storages.items[i].recipe;
        if (recipe->width != WHOLE_ROW && (recipe->width > longest->width || longest->width == WHOLE_ROW))
            longest = recipe;
    }
    if (longest->width != WHOLE_ROW && longest->width > shortest->row_length)
        APPEND(analysis->notes.items, analysis->notes.count,
               string_printf("warning: a block of %s is longer than the last axis of %s, which has %s elements; blocks "
                             "end with that axis, so these are shorter and may do better than whole ones",
                             longest->name, shortest->label, digits_grouped(shortest->row_length).text));
}

bool tensor_analysis_run(const struct tensor_request *request, struct tensor_analysis *analysis, struct error *error)
{
    *analysis = (struct tensor_analysis){.request = *request};
    struct file_walk walk = {.analysis = analysis, .latest = json_object()};
    bool ok = prepare(analysis, error) && tensor_pass_new(analysis, &walk.pass, error);
    for (; ok && walk.file_number < request->paths->count; walk.file_number++)
        ok = analysis->recorded ? run_recorded_file(&walk, error) : run_file(&walk, error);
    json_decref(walk.latest);
    tensor_pass_free(walk.pass);
    ok = ok && (!analysis->recorded || live_excuse(analysis, error));
    if (ok) {
        note_long_blocks(analysis);
        tensor_steps_follow(analysis);
    }
    return ok;
}

void tensor_analysis_free(struct tensor_analysis *analysis)
{
    for (size_t i = 0; i < analysis->result_count; i++) {
        free(analysis->results[i]->name);
        free(analysis->results[i]->label);
        free(analysis->results[i]->binades);
        free(analysis->results[i]->traits.trend);
        free(analysis->results[i]->casts);
        free(analysis->results[i]);
    }
    free(analysis->results);
    free(analysis->recording.include);
    free(analysis->storages.items);
    quantity_free(&analysis->quantity);
    words_free(&analysis->notes);
    *analysis = (struct tensor_analysis){0};
}
