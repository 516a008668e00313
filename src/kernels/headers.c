#include "kernels/headers.h"

#include "arrays/store.h"
#include "base/memory.h"
#include "kernels/settings.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_HEADERS = 2000, MOST_LEVELS_UP = 8 };

/* Each stand-in includes one of these. */
#define USERS_MACROS "actprec_users_macros.h"
#define LIBRARY_MACROS "actprec_library_macros.h"

/* How their names begin. */
static const char *const hidden_headers[] = {"cuda",
                                             "cub/",
                                             "thrust/",
                                             "cooperative_groups",
                                             "mma.h",
                                             "crt/",
                                             "nv/",
                                             "nvtx",
                                             "nvToolsExt",
                                             "nvrtc",
                                             "nvml",
                                             "nccl",
                                             "cublas",
                                             "curand",
                                             "cudnn",
                                             "cufft",
                                             "cusparse",
                                             "cusolver",
                                             "cuComplex",
                                             "builtin_types",
                                             "driver_",
                                             "device_",
                                             "vector_functions",
                                             "sm_",
                                             "hip/",
                                             "torch/",
                                             "pybind11/",
                                             "Python.h"};

struct search {
    const struct temporary_folder *folder;
    const struct words *flags;
    struct words files; /* to be read, by their real paths */
};

static bool is_hidden(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(hidden_headers); i++)
        if (strncmp(name, hidden_headers[i], strlen(hidden_headers[i])) == 0)
            return !strstr(name, "..");
    return false;
}

/* "cuda_utils.h", in quotes, is likely to be the user's. */
static bool is_a_library(const char *name, bool quoted)
{
    const bool is_pytorch = strncmp(name, "ATen/", strlen("ATen/")) == 0 || strncmp(name, "c10/", strlen("c10/")) == 0;
    return is_pytorch || (is_hidden(name) && (!quoted || strchr(name, '/')));
}

static bool stays_in_folder(const char *name)
{
    size_t levels = 0;
    for (const char *dots = name; (dots = strstr(dots, "..")); dots++)
        levels++;
    return *name && *name != '/' && levels <= MOST_LEVELS_UP;
}

/* Whether the folder holds that file. It is then read in its turn. */
static bool look_in(struct search *search, const char *folder, size_t length, const char *name)
{
    char *const path = string_printf("%.*s/%s", (int)length, folder, name), *const real = realpath(path, NULL);
    struct stat status;
    const bool found = real && stat(real, &status) == 0 && S_ISREG(status.st_mode);
    if (found && search->files.count < MOST_HEADERS)
        words_add_once(&search->files, real);
    free(path);
    free(real);
    return found;
}

static bool is_toolkit_folder(const char *folder)
{
    static const char *const marks[] = {"cuda_runtime.h", "cuda/std/version"};
    bool found = false;
    for (size_t i = 0; !found && i < COUNT_OF(marks); i++) {
        char *const path = string_printf("%s/%s", folder, marks[i]);
        struct stat status;
        found = stat(path, &status) == 0;
        free(path);
    }
    return found;
}

/* The folder of the flag at `index`, if that is an -I. A toolkit's own is passed over. */
static const char *included_folder(const struct words *flags, size_t index)
{
    const char *const flag = flags->items[index];
    if (!flag || strncmp(flag, "-I", 2) != 0)
        return NULL;
    const char *const folder = flag[2] || index + 1 == flags->count ? flag + 2 : flags->items[index + 1];
    return is_toolkit_folder(folder) ? NULL : folder;
}

static bool follow(struct search *search, const char *includer, const char *name, bool quoted, struct error *error)
{
    const char *const slash = strrchr(includer, '/');
    if (quoted && slash && look_in(search, includer, (size_t)(slash - includer), name))
        return true;
    for (size_t i = 0; i < search->flags->count; i++) {
        const char *const folder = included_folder(search->flags, i);
        if (folder && look_in(search, folder, strlen(folder), name))
            return true;
    }
    char *const path = string_printf("%s/%s", is_hidden(name) ? HIDING_FOLDER : FALLBACK_FOLDER, name);
    const char *const text =
        is_a_library(name, quoted) ? "#include <" LIBRARY_MACROS ">\n" : "#include <" USERS_MACROS ">\n";
    const bool ok = !stays_in_folder(name) || temporary_folder_write(search->folder, path, text, error);
    free(path);
    return ok;
}

/* An include in a comment, or in a branch that is not taken, gets a stand-in that is never used. */
static bool read_includes(struct search *search, const char *path, struct error *error)
{
    struct store store;
    bool ok = store_open(&store, path, error) || fail_within(error, "%.300s", path);
    char *const code = ok ? copy_bytes((const char *)store.bytes.start, store.bytes.size) : NULL;
    store_free(&store);
    for (const char *c = code; ok && (c = strchr(c, '#'));) {
        c += 1 + strspn(c + 1, " \t");
        if (strncmp(c, "include", strlen("include")) != 0)
            continue;
        c += strlen("include") + strspn(c + strlen("include"), " \t");
        if (*c != '"' && *c != '<')
            continue;
        char *const name = copy_bytes(c + 1, strcspn(c + 1, "\">\r\n"));
        ok = follow(search, path, name, *c == '"', error);
        free(name);
    }
    free(code);
    return ok;
}

bool stand_ins_set(const struct temporary_folder *folder, const char *setting, struct error *error)
{
    struct words assignments = words_split(setting, ' ');
    struct text all = {0}, versions = {0};
    for (size_t i = 0; *setting && i < assignments.count; i++) {
        const char *const name = assignments.items[i];
        const int length = (int)strcspn(name, "=");
        text_printf(is_version(name, (size_t)length) ? &versions : &all, "#ifndef %.*s\n#define %.*s %s\n#endif\n",
                    length, name, length, name, name + length + 1);
    }
    text_add(&all, text_string(&versions));
    const bool ok = temporary_folder_write(folder, USERS_MACROS, text_string(&all), error) &&
                    temporary_folder_write(folder, LIBRARY_MACROS, text_string(&versions), error);
    text_free(&all);
    text_free(&versions);
    words_free(&assignments);
    return ok;
}

/* The line markers read: # 1 "FOLDER/NAME" 1, and then the same for the file that it includes. */
static char *includer_of(const char *code, const char *file)
{
    const char *end = strstr(code, file);
    for (int quotes = 0; end && end > code && quotes < 2;)
        quotes += *--end == '"';
    const char *const slash = end ? memrchr(code, '/', (size_t)(end - code)) : NULL;
    return slash ? copy_bytes(slash + 1, (size_t)(end - slash - 1)) : NULL;
}

char *missing_header(const char *code, enum header_owner owner)
{
    return includer_of(code, owner == HEADER_OF_USER ? "/" USERS_MACROS "\"" : "/" LIBRARY_MACROS "\"");
}

bool write_stand_ins(const struct temporary_folder *folder, const char *file, const struct words *flags,
                     struct error *error)
{
    struct search search = {.folder = folder, .flags = flags};
    look_in(&search, ".", *file != '/', file);
    bool ok = stand_ins_set(folder, "", error);
    for (size_t i = 0; ok && i < search.files.count; i++)
        ok = read_includes(&search, search.files.items[i], error);
    words_free(&search.files);
    return ok;
}
