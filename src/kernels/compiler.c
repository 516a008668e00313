#include "kernels/compiler.h"

#include "base/memory.h"
#include "base/names.h"
#include "kernels/cut.h"
#include "kernels/headers.h"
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

#define LIBRARY "kernel.so"

enum language_id { LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_CUDA };

static const struct language {
    const char *endings, *variable, *compiler, *flags, *wrapper, *preprocessed;
    const char *prelude; /* a header that comes before the user's file */
} languages[] = {
    [LANGUAGE_C] = {".c .h", "CC", "cc", "-Werror=implicit-function-declaration", "wrapper.c", "whole.i", NULL},
    [LANGUAGE_CXX] = {".cc .cpp .cxx .c++ .hh .hpp .hxx", "CXX", "c++", "-std=gnu++17", "wrapper.cpp", "whole.ii",
                      "actprec_cxx.hpp"},
    /* Without these macros, code would take the branches that are meant for the host. */
    [LANGUAGE_CUDA] = {".cu .cuh", "CXX", "c++", "-std=gnu++17 -D__CUDACC__ -D__CUDA_ARCH__=800 -fno-strict-aliasing",
                       "wrapper.cpp", "whole.ii", "actprec_cuda.hpp"},
};

/* The toolkit's headers for which actprec_cuda.hpp stands in, and those that bring the 16-bit types with them. */
static const struct {
    const char *names, *text;
} cuda_headers[] = {
    {"cuda.h cuda_runtime.h cuda_runtime_api.h math_constants.h device_launch_parameters.h vector_types.h "
     "device_functions.h cuda_fp16.hpp cuda_bf16.hpp curand.h",
     "#include <actprec_cuda.hpp>\n"},
    {"cuda_fp8.h cublas_v2.h cublasLt.h", "#include <cuda_bf16.h>\n"},
};

struct build {
    const struct kernel_request *request;
    const struct language *language;
    bool is_excerpt; /* CUDA that includes nothing, and so gets the 16-bit types unasked */
    const struct temporary_folder *folder;
    bool is_cut;   /* only what the function reaches is compiled */
    size_t choice; /* among the wrappers */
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
    for (size_t i = 0; ending && i < COUNT_OF(languages); i++)
        if (name_in_list(ending, languages[i].endings))
            found = &languages[i];
    if (!found || tolower((unsigned char)ending[1]) != 'h')
        return found;
    if (contains(text, "__device__") || contains(text, "__global__"))
        return &languages[LANGUAGE_CUDA];
    const bool cxx = contains(text, "\nnamespace") || contains(text, "template <") || contains(text, "template<");
    return cxx ? &languages[LANGUAGE_CXX] : found;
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
    build->is_excerpt = build->language == &languages[LANGUAGE_CUDA] && !contains(store.bytes, "#include");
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

static char *path_in(const struct temporary_folder *folder, const char *name)
{
    return string_printf("%s/%s", temporary_folder_path(folder), name);
}

char *compiled_library(const struct compiled *compiled)
{
    return path_in(compiled->folder, LIBRARY);
}

static void add_path(struct words *command, const char *option, char *path)
{
    if (option)
        words_add(command, option);
    APPEND(command->items, command->count, path);
}

/* The user's file goes by -include, so that its name needs no quoting; but @NAME would be read for options. */
static void add_sources(const struct build *build, struct words *command)
{
    const char *const file = build->request->file;
    add_path(command, "-I", copy_string(temporary_folder_path(build->folder))); /* before a real toolkit's */
    if (build->is_cut) {
        add_path(command, "-I", path_in(build->folder, HIDING_FOLDER));
        add_path(command, "-idirafter", path_in(build->folder, FALLBACK_FOLDER));
    }
    if (build->language->prelude)
        add_path(command, "-include",
                 path_in(build->folder, build->is_excerpt ? "cuda_bf16.h" : build->language->prelude));
    add_path(command, "-include", string_printf("%s%s", *file == '@' ? "./" : "", file));
    add_path(command, NULL, path_in(build->folder, build->language->wrapper));
}

/* Only what the function reaches is kept, so the file's other functions may call what is not there. */
static bool add_linking(const struct build *build, struct words *command, struct error *error)
{
#ifdef __APPLE__
    const char *const flags = "-Wl,-dead_strip,-exported_symbol,_actprec_wrapper";
#else
    const char *const flags = "-Wl,--gc-sections,-z,defs";
    add_path(command, "-Xlinker", string_printf("--version-script=%s/exports", temporary_folder_path(build->folder)));
#endif
    add_path(command, "-o", path_in(build->folder, LIBRARY));
    return command_words_add(command, flags, error) && command_words_add(command, "-shared -lm", error);
}

enum step { STEP_WHOLE, STEP_PREPROCESS, STEP_FINISH };

static bool make_command(const struct build *build, enum step step, struct words *command, struct error *error)
{
    const struct language *const language = build->language;
    const char *const chosen = getenv(language->variable), *const cflags = build->request->cflags;
    if (!command_words_add(command, chosen ? chosen : "", error))
        return fail_within(error, "$%s", language->variable);
    if (!command->count)
        words_add(command, language->compiler);
    command_words_add(command, "-O2 -ffp-contract=off -fPIC -ffunction-sections -fdata-sections", error);
    command_words_add(command, language->flags, error);
    if (!language->prelude && wrapper_count(build->request->name) > 1)
        command_words_add(command, "-Werror=incompatible-pointer-types -Werror=pointer-sign -Werror=int-conversion",
                          error);
    if (step == STEP_FINISH)
        add_path(command, NULL, path_in(build->folder, language->preprocessed));
    else
        add_sources(build, command);
    if (cflags && !command_words_add(command, cflags, error))
        return fail_within(error, "--cflags");
    if (step != STEP_PREPROCESS)
        return add_linking(build, command, error);
    words_add(command, "-E");
    add_path(command, "-o", path_in(build->folder, language->preprocessed));
    return true;
}

static bool run_step(const struct build *build, enum step step, struct error *error)
{
    struct words command = {0};
    const struct tool_run run = {&command, build->language->variable, temporary_folder_path(build->folder),
                                 build->request->timeout};
    const bool ok = make_command(build, step, &command, error) && tool_run(&run, error);
    words_free(&command);
    return ok;
}

static bool edit_preprocessed(const struct build *build, struct error *error)
{
    char *const path = path_in(build->folder, build->language->preprocessed);
    struct store store;
    bool ok = store_open(&store, path, error) || fail_within(error, "the compiler's output");
    char *const code = ok ? copy_bytes((const char *)store.bytes.start, store.bytes.size) : NULL;
    store_free(&store);
    if (ok && build->is_cut)
        blank_unreached(code, temporary_folder_path(build->folder));
    if (ok && build->language == &languages[LANGUAGE_CUDA])
        blank_launches(code);
    ok = ok && temporary_folder_write(build->folder, build->language->preprocessed, code, error);
    free(code);
    free(path);
    return ok;
}

static bool compile_choice(const struct build *build, struct error *error)
{
    char *const wrapper = wrapper_text(build->request->name, build->language->prelude != NULL, build->choice);
    const bool written = temporary_folder_write(build->folder, build->language->wrapper, wrapper, error);
    free(wrapper);
    if (!build->is_cut && build->language != &languages[LANGUAGE_CUDA])
        return written && run_step(build, STEP_WHOLE, error);
    return written && run_step(build, STEP_PREPROCESS, error) && edit_preprocessed(build, error) &&
           run_step(build, STEP_FINISH, error);
}

static bool blames_wrapper(const struct error *error)
{
    return error->status == STATUS_BAD_INPUT && strstr(error->message, "\n" WRAPPER_LINE ":");
}

/* If no wrapper suits, the message is the first one's. */
static bool compile_any_choice(struct build *build, struct error *error)
{
    build->choice = 0;
    if (compile_choice(build, error))
        return true;
    for (struct error later = *error;
         blames_wrapper(&later) && ++build->choice < wrapper_count(build->request->name);) {
        if (compile_choice(build, &later))
            return true;
        if (!blames_wrapper(&later))
            *error = later;
    }
    return false;
}

static bool compile_cut(struct build *build, struct error *error)
{
    struct words flags = {0};
    build->is_cut = true;
    const bool ok = command_words_add(&flags, build->request->cflags ? build->request->cflags : "", error) &&
                    write_empty_headers(build->folder, build->request->file, &flags, error) &&
                    compile_any_choice(build, error);
    words_free(&flags);
    return ok;
}

static char *note_on(const struct build *build)
{
    struct words parts = {0};
    if (build->language == &languages[LANGUAGE_CUDA])
        words_add(&parts,
                  "the CUDA code ran on this CPU, with correctly rounded intrinsics, the C library's functions and "
                  "no fused multiply-adds, so a GPU's results can differ");
    if (build->is_cut)
        words_add(&parts, "only the part of the file that the function reaches was compiled, without the macros of any "
                          "header that is missing");
    char *const types = wrapper_remark(build->request->name, build->choice);
    if (types)
        APPEND(parts.items, parts.count, types);
    struct text note = {0};
    for (size_t i = 0; i < parts.count; i++)
        text_printf(&note, "%s%s", i ? "; " : "", parts.items[i]);
    words_free(&parts);
    return note.length ? text_take(&note) : NULL;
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
        return fail_with_hint(&build, error);
    compiled->note = note_on(&build);
    return true;
}
