#include "model/checkpoint/location.h"

#include "base/memory.h"
#include "base/text.h"
#include "model/checkpoint/hub.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

/* In the order in which transformers tries them. */
static const char *const weight_files[] = {"model.safetensors", "model.safetensors.index.json"};

/* The path of a file in the folder, or NULL if there is no such file. */
static char *file_in(const char *folder, const char *name)
{
    char *const path = string_printf("%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
    struct stat status;
    if (stat(path, &status) == 0)
        return path;
    free(path);
    return NULL;
}

static bool folder_holds(const char *folder, const char *name)
{
    char *const path = file_in(folder, name);
    const bool found = path != NULL;
    free(path);
    return found;
}

static bool ends_with(const char *text, const char *ending)
{
    return strlen(text) >= strlen(ending) && strcasecmp(text + strlen(text) - strlen(ending), ending) == 0;
}

/* The weights that a file stands for: itself, or for a shard its index. NULL leaves the choice to the folder. */
static char *weights_named_by(const char *folder, const char *name)
{
    static const char shard_pattern[] = "-00000-of-00000.safetensors";
    const size_t length = strlen(name), tail = strlen(shard_pattern);
    if (!ends_with(name, ".safetensors"))
        return ends_with(name, ".safetensors.index.json") ? file_in(folder, name) : NULL;
    if (length <= tail || name[length - tail] != '-' || strncmp(name + length - tail + 6, "-of-", 4) != 0)
        return file_in(folder, name);
    return string_printf("%s/%.*s.safetensors.index.json", folder, (int)(length - tail), name);
}

static const char *other_kind_of(const char *name)
{
    static const struct {
        const char *ending, *kind;
    } kinds[] = {{".gguf", "a GGUF file"},    {".onnx", "an ONNX file"}, {".h5", "an HDF5 file"},
                 {".msgpack", "a Flax file"}, {".bin", "a pickle"},      {".pt", "a pickle"},
                 {".pth", "a pickle"},        {".ckpt", "a pickle"}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (ends_with(name, kinds[i].ending))
            return kinds[i].kind;
    return NULL;
}

static bool locate_from_file(const char *path, struct model_location *location, struct error *error)
{
    const char *const slash = strrchr(path, '/'), *const name = slash ? slash + 1 : path;
    location->folder = slash ? copy_bytes(path, (size_t)(slash - path) + (slash == path)) : copy_string(".");
    location->weights = weights_named_by(location->folder, name);
    /* Other weights than the ones named must not be judged in their place. */
    const char *const kind = other_kind_of(name);
    return !kind ||
           fail_input(error, "%.500s is %s, and only weights in safetensors are read; save_pretrained writes those",
                      path, kind);
}

/* The kind of the first weights in the folder that are no safetensors; NULL if there are none. */
static const char *other_kind_in(const char *folder)
{
    DIR *const listing = opendir(folder);
    const char *kind = NULL;
    for (const struct dirent *entry; listing && !kind && (entry = readdir(listing));)
        kind = ends_with(entry->d_name, ".bin") ? NULL : other_kind_of(entry->d_name);
    if (listing)
        closedir(listing);
    return kind;
}

static bool find_files(struct model_location *location, struct error *error)
{
    const char *const folder = location->folder;
    if (folder_holds(folder, "adapter_config.json"))
        return fail_input(error,
                          "%.500s holds an adapter (adapter_config.json), which changes the weights; merge it with "
                          "merge_and_unload(), and save the result in a folder of its own",
                          folder);
    const char *const other =
        location->weights || folder_holds(folder, weight_files[0]) || folder_holds(folder, weight_files[1])
            ? NULL
            : other_kind_in(folder);
    if (other)
        return fail_input(
            error,
            "%.500s has its weights in %s, and only safetensors are read; name the model that they were made from",
            folder, other);
    location->config = file_in(folder, "config.json");
    if (!location->config)
        return fail_input(error, "%.500s has no config.json; save_pretrained writes one beside the weights", folder);
    for (size_t i = 0; i < COUNT_OF(weight_files) && !location->weights; i++)
        location->weights = file_in(folder, weight_files[i]);
    if (location->weights)
        return true;
    if (folder_holds(folder, "pytorch_model.bin") || folder_holds(folder, "pytorch_model.bin.index.json"))
        return fail_input(error,
                          "%.500s has its weights in pytorch_model.bin, a pickle, which is never opened; load the "
                          "model, and call save_pretrained to write model.safetensors",
                          folder);
    return fail_input(error, "%.500s has no model.safetensors or model.safetensors.index.json", folder);
}

static bool locate_in_cache(const char *name, struct model_location *location, struct error *error)
{
    location->folder = hub_snapshot(name, error);
    if (!location->folder)
        return false;
    if (find_files(location, error))
        return true;
    const struct error cause = *error;
    char *const command = hub_download_command(name);
    error_set(error, cause.status, "%.1200s. If the download is incomplete, finish it:\n  %s", cause.message, command);
    free(command);
    return false;
}

bool model_locate(const char *path, struct model_location *location, struct error *error)
{
    *location = (struct model_location){0};
    struct stat status;
    if (stat(path, &status) != 0) {
        const int cause = errno;
        const bool is_name = is_hub_name(path) && !ends_with(path, ".json") && !ends_with(path, ".safetensors");
        return is_name ? locate_in_cache(path, location, error)
                       : fail_input(error, "cannot read '%.500s': %s", path, strerror(cause));
    }
    if (S_ISDIR(status.st_mode))
        location->folder = copy_string(path);
    return (location->folder || locate_from_file(path, location, error)) && find_files(location, error);
}

void model_location_free(struct model_location *location)
{
    free(location->folder);
    free(location->config);
    free(location->weights);
    *location = (struct model_location){0};
}
