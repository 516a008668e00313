#include "kernels/compiler.h"

#include "base/memory.h"
#include "base/names.h"
#include "kernels/build.h"
#include "kernels/headers.h"
#include "kernels/preprocessed.h"
#include "kernels/settings.h"
#include "kernels/sources.h"
#include "kernels/tool.h"
#include "kernels/wrapper_files.h"
#include "kernels/wrapper_text.h"
#include "numerics/syntax/libraries.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_SOURCE_MEBIBYTES = 16 };

/* The toolkit's headers for which actprec_cuda.hpp stands in, and those that bring the 16-bit types with them. */
static const struct {
    const char *names, *text;
} cuda_headers[] = {
    {"cuda.h cuda_runtime.h cuda_runtime_api.h math_constants.h device_launch_parameters.h vector_types.h "
     "device_functions.h cuda_fp16.hpp cuda_bf16.hpp curand.h",
     "#include <actprec_cuda.hpp>\n"},
    {"cuda_fp8.h cublas_v2.h cublasLt.h", "#include <cuda_bf16.h>\n"},
};

static bool contains(struct bytes text, const char *word)
{
    return memmem(text.start, text.size, word, strlen(word)) != NULL;
}

/* NULL if the ending is not known. A header may be in any of the languages. */
static const struct language *language_of(const char *path, struct bytes text)
{
    const char *const ending = strrchr(path, '.');
    const struct language *found = NULL;
    for (size_t i = 0; ending && i < COUNT_OF(source_languages); i++)
        if (name_in_list(ending, source_languages[i].endings))
            found = &source_languages[i];
    if (!found || tolower((unsigned char)ending[1]) != 'h')
        return found;
    if (contains(text, "__device__") || contains(text, "__global__"))
        return &source_languages[LANGUAGE_CUDA];
    const bool cxx = contains(text, "\nnamespace") || contains(text, "template <") || contains(text, "template<");
    return cxx ? &source_languages[LANGUAGE_CXX] : found;
}

static bool inspect_file(struct build *build, struct error *error)
{
    const char *const path = build->request->file;
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_input(error, "cannot open %.300s: %s", path, strerror(errno));
    if (strpbrk(path, "\"\r\n"))
        return fail_input(error, "a compiler cannot include a file with a double quote or a line end in its path");
    if (!S_ISREG(status.st_mode))
        return fail_input(error, "%.300s is not a file", path);
    if (status.st_size > MAX_SOURCE_MEBIBYTES << 20)
        return fail_input(error, "%.300s is over the limit of %d MiB for a source file", path, MAX_SOURCE_MEBIBYTES);
    struct store store;
    const bool opened = store_open(&store, path, error) || fail_within(error, "%.300s", path);
    build->language = opened ? language_of(path, store.bytes) : NULL;
    build->has_halves = build->language == &source_languages[LANGUAGE_CUDA] && !contains(store.bytes, "#include");
    store_free(&store);
    return opened &&
           (build->language || fail_input(error,
                                          "%.300s does not end in .py, .c, .cc, .cpp or .cu, or as their headers "
                                          "do. For a built library, use --kernel. " RUN_AS_COMMAND,
                                          path));
}

static bool write_files(const struct build *build, struct error *error)
{
    bool ok = temporary_folder_write(build->folder, "exports", "{ global: actprec_wrapper; local: *; };\n", error);
    for (const struct wrapper_file *file = wrapper_files; ok && file->name; file++)
        ok = temporary_folder_write(build->folder, file->name, file->text, error);
    for (size_t i = 0; ok && build->language->prelude && i < COUNT_OF(cuda_headers); i++) {
        struct words names = words_split(cuda_headers[i].names, ' ');
        for (size_t k = 0; ok && k < names.count; k++)
            ok = temporary_folder_write(build->folder, names.items[k], cuda_headers[i].text, error);
        words_free(&names);
    }
    return ok;
}

char *compiled_library(const struct compiled *compiled)
{
    return string_printf("%s/" BUILT_LIBRARY, temporary_folder_path(compiled->folder));
}

static bool blames_wrapper(const struct error *error)
{
    return error->status == STATUS_BAD_INPUT && strstr(error->message, "\n" WRAPPER_LINE ":");
}

/* If no wrapper suits, the message is the first one's. */
static bool compile_any_choice(struct build *build, struct error *error)
{
    build->choice = 0;
    if (build_run(build, error))
        return true;
    for (struct error later = *error;
         blames_wrapper(&later) && ++build->choice < wrapper_count(build->request->name);) {
        if (build_run(build, &later))
            return true;
        if (!blames_wrapper(&later))
            *error = later;
    }
    return false;
}

static bool fail_with_hint(const struct build *build, struct error *error)
{
    const char *hint = NULL;
    if (blames_wrapper(error) && build->language->prelude)
        hint = "For a template or an overloaded name, give the instance or the call: 'FILE:f<float>' or 'FILE:f(x)'.";
    else if (strstr(error->message, "undefined "))
        hint = "Give the file or the library that defines it in --cflags.";
    else if (strstr(error->message, "declared") || strstr(error->message, "type") || strstr(error->message, "implicit"))
        hint = "If that comes from a header that was not found, give its folder with --cflags -IFOLDER, or define a "
               "macro with -DNAME=VALUE.";
    const size_t length = strlen(error->message);
    if (hint && error->status == STATUS_BAD_INPUT)
        snprintf(error->message + length, sizeof error->message - length, "\n%s", hint);
    return false;
}

struct product {
    struct text code, library;
};

/* Builds again, with stand-ins that make the setting. Code that then does not compile is other code too. */
static bool rebuild_differs(const struct build *build, const char *setting, const struct product *first,
                            struct error *error)
{
    struct product again = {0};
    bool same = stand_ins_set(build->folder, setting, error) && build_preprocess(build, error) &&
                build_read(build, build->language->preprocessed, &again.code, error);
    if (same && lexemes_differ(first->code.bytes, again.code.bytes))
        same = build_finish(build, error) && build_read(build, BUILT_LIBRARY, &again.library, error) &&
               again.library.length == first->library.length &&
               memcmp(again.library.bytes, first->library.bytes, first->library.length) == 0;
    text_free(&again.code);
    text_free(&again.library);
    return !same;
}

static bool fail_on_setting(const char *header, const char *reason, const char *setting, struct error *error)
{
    const int length = (int)size_min(strcspn(setting, "="), 100);
    return fail_input(error,
                      "%.200s was not found, and %s %.300s. Give the header's "
                      "folder with --cflags -IFOLDER, or say what it does with -D%.*s=VALUE or -U%.*s",
                      header, reason, setting, length, setting, length, setting);
}

static bool find_settings(const struct build *build, const char *code, const struct words *flags, bool only_versions,
                          struct settings *settings, struct error *error)
{
    struct words files = users_files(code, temporary_folder_path(build->folder));
    struct text definitions = {0};
    bool ok = build_list_macros(build, &definitions, error);
    const struct known_macros known = {flags, text_string(&definitions), only_versions};
    for (size_t i = 0; ok && i < 2 * files.count; i++) {
        const char *const file = files.items[i % files.count];
        struct store store;
        ok = store_open(&store, file, error) || fail_within(error, "%.300s", file);
        char *const source = ok ? copy_bytes((const char *)store.bytes.start, store.bytes.size) : NULL;
        if (ok)
            settings_add(settings, source, &known);
        free(source);
        store_free(&store);
    }
    text_free(&definitions);
    words_free(&files);
    return ok;
}

/* With a header missing, the wrong branch of an #if could be measured, and pass. */
static bool check_settings(const struct build *build, const struct words *flags, struct error *error)
{
    struct product first = {0};
    struct settings settings = {0};
    bool ok = build_read(build, build->language->preprocessed, &first.code, error) &&
              build_read(build, BUILT_LIBRARY, &first.library, error);
    char *const own = missing_header(first.code.bytes, HEADER_OF_USER);
    char *const header = own ? own : missing_header(first.code.bytes, HEADER_OF_LIBRARY);
    ok = ok && (!header || find_settings(build, first.code.bytes, flags, !own, &settings, error));
    if (ok && settings.to_try.count > MOST_SETTINGS)
        ok = fail_input(error,
                        "%.200s was not found, and the code tests over %d settings of macros that it might make. Give "
                        "the header's folder with --cflags -IFOLDER",
                        header, MOST_SETTINGS);
    for (size_t i = 0; ok && i < settings.to_try.count; i++) {
        error->status = STATUS_BAD_INPUT;
        if (rebuild_differs(build, settings.to_try.items[i], &first, error))
            ok = error->status == STATUS_BAD_INPUT &&
                 fail_on_setting(header, "the function would be another if it set", settings.to_try.items[i], error);
    }
    if (ok && settings.computed.count)
        ok = fail_on_setting(header, "an #if computes with a macro that it might set:", settings.computed.items[0],
                             error);
    free(header);
    settings_free(&settings);
    text_free(&first.code);
    text_free(&first.library);
    return ok;
}

/* A missing header may be the one that would have included CUDA's 16-bit types. */
static bool compile_with_any_types(struct build *build, struct error *error)
{
    if (compile_any_choice(build, error))
        return true;
    if (error->status != STATUS_BAD_INPUT || build->language != &source_languages[LANGUAGE_CUDA] || build->has_halves)
        return false;
    build->has_halves = true;
    return compile_any_choice(build, error);
}

static bool compile_cut(struct build *build, struct error *error)
{
    struct words flags = {0};
    build->is_cut = true;
    const bool ok = command_words_add(&flags, build->request->cflags ? build->request->cflags : "", error) &&
                    write_stand_ins(build->folder, build->request->file, &flags, error) &&
                    (compile_with_any_types(build, error) || fail_with_hint(build, error)) &&
                    check_settings(build, &flags, error);
    words_free(&flags);
    return ok;
}

static char *note_on(const struct build *build)
{
    struct words parts = {0};
    if (build->language == &source_languages[LANGUAGE_CUDA])
        words_add(&parts,
                  "the CUDA code ran on this CPU, with correctly rounded intrinsics, the C library's functions and "
                  "no fused multiply-adds, so a GPU's results can differ");
    if (build->is_cut)
        words_add(&parts, "only the part of the file that the function reaches was compiled");
    char *const types = wrapper_remark(build->request->name, build->choice);
    if (types)
        APPEND(parts.items, parts.count, types);
    struct text note = {0};
    for (size_t i = 0; i < parts.count; i++)
        text_printf(&note, "%s%s", i ? "; " : "", parts.items[i]);
    words_free(&parts);
    return note.length ? text_take(&note) : NULL;
}

bool compile_kernel(const struct kernel_request *request, struct compiled *compiled, struct error *error)
{
    struct build build = {.request = request};
    *compiled = (struct compiled){0};
    if (!inspect_file(&build, error))
        return false;
    build.folder = compiled->folder = temporary_folder_new(error);
    if (!build.folder || !write_files(&build, error))
        return false;
    if (!compile_any_choice(&build, error) && (error->status != STATUS_BAD_INPUT || !compile_cut(&build, error)))
        return false;
    compiled->note = note_on(&build);
    return true;
}
