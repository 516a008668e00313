#include "model/fix/fix.h"

#include "arrays/store.h"
#include "base/memory.h"
#include "kernels/temporary_folder.h"
#include "model/fix/shards.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Copies of these would be the old weights, which a loader might prefer to the new. */
static const char *const weight_files[] = {"*.safetensors", "*.index.json", "*.bin",      "*.pt", "*.pth",
                                           "*.ckpt",        "*.h5",         "*.msgpack",  "*.ot", "*.onnx*",
                                           "*.gguf",        "*.tflite",     "*.mlpackage"};

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* In the order of their names. */
static struct words entries_of(const char *folder, int (*wanted)(const struct dirent *))
{
    struct dirent **entries = NULL;
    struct words names = {0};
    const int count = scandir(folder, &entries, wanted, alphasort);
    for (int i = 0; i < count; i++) {
        words_add(&names, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return names;
}

bool fix_check_folder(const char *folder, struct error *error)
{
    struct stat status;
    if (!*folder)
        return fail_input(error, "--fix needs the name of a new folder");
    if (lstat(folder, &status) != 0)
        return true;
    struct words names = entries_of(folder, NULL);
    const bool is_empty = names.count == 2; /* . and .. */
    words_free(&names);
    return is_empty || fail_input(error, "--fix: '%.500s' exists, and is not an empty folder; name a new one", folder);
}

static bool holds_weights(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(weight_files); i++)
        if (fnmatch(weight_files[i], name, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

static bool copy_file(const char *path, const char *folder, const char *name, struct error *error)
{
    struct store old = {0};
    FILE *const out = store_open(&old, path, error) ? open_in(folder, name, error) : NULL;
    if (out && old.bytes.size)
        fwrite(old.bytes.start, 1, old.bytes.size, out);
    store_free(&old);
    return out && close_written(out, name, error);
}

/* The tokenizer, and whatever else is no weight. A folder is copied if it lies at the top and holds no weights. */
static bool copy_other_files(const char *from, const char *to, bool at_top, struct words *left_out, struct error *error)
{
    struct words names = entries_of(from, is_visible);
    bool ok = true;
    for (size_t i = 0; ok && i < names.count; i++) {
        char *const path = string_printf("%s/%s", from, names.items[i]), *const copy =
                                                                             string_printf("%s/%s", to, names.items[i]);
        struct stat status = {0};
        struct words inside = at_top ? entries_of(path, is_visible) : (struct words){0};
        bool has_weights = holds_weights(names.items[i]);
        for (size_t j = 0; j < inside.count; j++)
            has_weights |= holds_weights(inside.items[j]);
        const bool written_already = stat(copy, &status) == 0;
        if (!written_already && has_weights)
            words_add(left_out, names.items[i]);
        else if (!written_already && inside.count)
            ok = (mkdir(copy, 0777) == 0 ||
                  fail_environment(error, "cannot write %.200s: %s", names.items[i], strerror(errno))) &&
                 copy_other_files(path, copy, false, left_out, error);
        else if (!written_already && stat(path, &status) == 0 && S_ISREG(status.st_mode))
            ok = copy_file(path, to, names.items[i], error);
        words_free(&inside);
        free(copy);
        free(path);
    }
    words_free(&names);
    return ok;
}

static void set_float32(json_t *settings, bool even_if_absent)
{
    static const char *const keys[] = {"dtype", "torch_dtype"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (even_if_absent || json_object_get(settings, keys[i]))
            json_object_set_new(settings, keys[i], json_string("float32"));
}

/* A config that does not change is left to be copied as it is. */
static bool write_config(const struct checkpoint *checkpoint, const struct fix_plan *plan, bool widened,
                         const char *folder, struct error *error)
{
    const struct model_config *const config = &checkpoint->config;
    json_t *const json = json_deep_copy(config->json), *const settings = config->type->has_vision
                                                                             ? json_object_get(json, "text_config")
                                                                             : json;
    if (plan->stream_power)
        json_object_set_new(settings, config->type->norm.epsilon_key,
                            json_real(ldexp(config->epsilon, 2 * plan->stream_power)));
    if (plan->untied) {
        json_object_set_new(json, "tie_word_embeddings", json_false());
        json_object_set_new(settings, "tie_word_embeddings", json_false());
    }
    if (plan->untied && config->type->may_scale_head)
        json_object_set_new(json, "scale_decoder_outputs", json_false());
    if (widened) {
        set_float32(json, !json_object_get(json, "dtype") && !json_object_get(json, "torch_dtype"));
        set_float32(settings, false);
        set_float32(json_object_get(json, "vision_config"), false);
    }
    const bool ok = json_equal(json, config->json) || write_json_in(folder, "config.json", json, error);
    json_decref(json);
    return ok;
}

static bool write_copy(const struct checkpoint *checkpoint, const struct model_request *request, const char *folder,
                       struct fix_result *result, struct words *notes, struct error *error)
{
    struct model_request bounds_only = *request;
    bounds_only.effort = request->effort == EFFORT_QUICK ? EFFORT_QUICK : EFFORT_BOUNDS;
    struct model_result before;
    struct words left_out = {0};
    bool ok = model_analyse(checkpoint, &bounds_only, &before, error);
    if (ok) {
        struct fix_plan plan = fix_plan_for(checkpoint, &before);
        result->residual_scale = ldexp(1, plan.stream_power);
        result->untied = plan.untied != NULL;
        ok = write_scaled_weights(checkpoint, &plan, request->formats.items, folder, result, error) &&
             write_config(checkpoint, &plan, result->widened, folder, error) &&
             copy_other_files(checkpoint->location.folder, folder, true, &left_out, error);
        fix_plan_free(&plan);
    }
    if (ok && left_out.count) {
        struct text note = {0};
        text_add(&note, "the copy leaves out other weights, which were not scaled: ");
        text_add_list(&note, &left_out, "and");
        APPEND(notes->items, notes->count, text_take(&note));
    }
    words_free(&left_out);
    model_result_free(&before);
    return ok;
}

static bool prove_copy(const struct model_request *request, const char *draft, const char *folder,
                       struct model_result *model, struct error *error)
{
    struct model_request of_copy = *request;
    struct checkpoint copy;
    of_copy.name = folder;
    const bool ok = checkpoint_open(draft, &copy, error) && model_analyse(&copy, &of_copy, model, error);
    checkpoint_close(&copy);
    return ok;
}

/* The copy is made inside a hidden neighbour, which is removed however the program ends. */
bool model_fix(const struct checkpoint *checkpoint, const struct model_request *request, const char *folder,
               struct model_result *model, struct words *notes, struct error *error)
{
    char *const resolved = realpath(folder, NULL), *const target = resolved ? resolved : copy_string(folder),
                *const parent = copy_string(target);
    struct temporary_folder *const neighbour = temporary_folder_in(dirname(parent), error);
    char *const draft = neighbour ? string_printf("%s/copy", temporary_folder_path(neighbour)) : NULL;
    struct fix_result result = {.folder = copy_string(folder)};
    const bool ok = draft && (mkdir(draft, 0777) == 0 || fail_environment(error, "%s", strerror(errno))) &&
                    write_copy(checkpoint, request, draft, &result, notes, error) &&
                    prove_copy(request, draft, folder, model, error) &&
                    (rename(draft, target) == 0 || fail_environment(error, "%s", strerror(errno)));
    model->fix = result;
    temporary_folder_remove(neighbour);
    free(draft);
    free(parent);
    free(target);
    return ok || (error->status == STATUS_ENVIRONMENT && fail_within(error, "--fix %.500s", folder));
}
