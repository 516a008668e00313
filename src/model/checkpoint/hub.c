#include "model/checkpoint/hub.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 200 };

/* The first of these variables that is set says where the cache is. */
static const struct {
    const char *variable, *below;
} cache_places[] = {
    {"HF_HUB_CACHE", ""},
    {"HUGGINGFACE_HUB_CACHE", ""},
    {"HF_HOME", "/hub"},
    {"XDG_CACHE_HOME", "/huggingface/hub"},
    {"HOME", "/.cache/huggingface/hub"},
};

bool is_hub_name(const char *text)
{
    const char *const slash = strchr(text, '/');
    for (const char *c = text; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("._-", *c) && c != slash)
            return false;
    return isalnum((unsigned char)text[0]) && (!slash || isalnum((unsigned char)slash[1])) &&
           strlen(text) <= LONGEST_NAME;
}

static char *cache_folder(void)
{
    const char *const home = getenv("HOME");
    for (size_t i = 0; i < COUNT_OF(cache_places); i++) {
        const char *const value = getenv(cache_places[i].variable);
        if (!value || !*value)
            continue;
        const bool in_home = home && value[0] == '~' && (value[1] == '/' || !value[1]);
        return string_printf("%s%s%s", in_home ? home : "", value + in_home, cache_places[i].below);
    }
    return copy_string(".cache/huggingface/hub");
}

/* Versions of the hub's tool disagree on how --include takes several patterns, so each gets a call of its own. */
char *hub_download_command(const char *name)
{
    return string_printf("for files in '*.json' 'model*.safetensors' '*.model' '*.txt' '*.jinja'; do hf download %s "
                         "--include \"$files\"; done",
                         name);
}

static char *main_snapshot(const char *repository)
{
    char *const path = string_printf("%s/refs/main", repository);
    FILE *const file = fopen(path, "r");
    free(path);
    if (!file)
        return NULL;
    char commit[65];
    const bool named = fscanf(file, "%64[0-9a-zA-Z]", commit) == 1;
    fclose(file);
    return named ? string_printf("%s/snapshots/%s", repository, commit) : NULL;
}

char *hub_snapshot(const char *name, struct error *error)
{
    char *const cache = cache_folder();
    const char *const slash = strchr(name, '/');
    char *const repository = slash ? string_printf("%s/models--%.*s--%s", cache, (int)(slash - name), name, slash + 1)
                                   : string_printf("%s/models--%s", cache, name);
    char *const snapshot = main_snapshot(repository);
    if (!snapshot) {
        char *const command = hub_download_command(name);
        error_set(error, STATUS_BAD_INPUT,
                  "'%s' is no file or folder, and no model in Hugging Face's cache (%.500s). If it is on the hub, "
                  "download it first:\n  %s",
                  name, cache, command);
        free(command);
    }
    free(repository);
    free(cache);
    return snapshot;
}
