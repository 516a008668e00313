#include "kernels/compiler.h"

#include "base/memory.h"
#include "base/names.h"
#include "kernels/tool.h"
#include "kernels/wrapper_files.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_SOURCE_MEBIBYTES = 16 };

#define LIBRARY "kernel.so"
#define PREPROCESSED "preprocessed.ii"
#define WRAPPER_LINE "--source" /* what the compiler's messages call the line that names the function */

enum language_id { LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_CUDA };

static const struct language {
    const char *endings, *variable, *compiler, *flags, *wrapper;
    const char *prelude; /* a header that comes before the user's file */
} languages[] = {
    [LANGUAGE_C] = {".c .h", "CC", "cc", "-Werror=implicit-function-declaration", "wrapper.c", NULL},
    [LANGUAGE_CXX] = {".cc .cpp .cxx .c++ .hh .hpp .hxx", "CXX", "c++", "-std=gnu++17", "wrapper.cpp",
                      "actprec_cxx.hpp"},
    /* Without these macros, code would take the branches that are meant for the host. */
    [LANGUAGE_CUDA] = {".cu .cuh", "CXX", "c++", "-std=gnu++17 -D__CUDACC__ -D__CUDA_ARCH__=800 -fno-strict-aliasing",
                       "wrapper.cpp", "actprec_cuda.hpp"},
};

/* The toolkit's headers for which actprec_cuda.hpp stands in. Files often include the last few without using them. */
static const char *const cuda_headers[] = {"cuda.h",
                                           "cuda_runtime.h",
                                           "cuda_runtime_api.h",
                                           "math_constants.h",
                                           "device_launch_parameters.h",
                                           "vector_types.h",
                                           "device_functions.h",
                                           "cuda_fp16.hpp",
                                           "cuda_bf16.hpp",
                                           "cuda_fp8.h",
                                           "cublas_v2.h",
                                           "curand.h"};

struct build {
    const struct kernel_request *request;
    const struct language *language;
    bool is_excerpt; /* CUDA that includes nothing, and so gets the 16-bit types unasked */
    const struct temporary_folder *folder;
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
                                          "do. For a built library, use --kernel",
                                          path));
}

static bool is_name_part(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static bool uses_variable(const char *code, char name)
{
    for (const char *c = code; (c = strchr(c, name)); c++)
        if ((c == code || !is_name_part(c[-1])) && !is_name_part(c[1]))
            return true;
    return false;
}

/* NAME is a call if it has parentheses and x. That becomes a function of floats, whose result is a number. */
static const char *add_function(struct text *text, const char *name)
{
    if (!strchr(name, '(') || !uses_variable(name, 'x'))
        return name;
    text_printf(text, "static double actprec_call(float x%s) {\nACTPREC_RETURN_NUMBER(%s);\n}\n",
                uses_variable(name, 'u') ? ", float u" : "", name);
    return "actprec_call";
}

static bool write_wrapper(const struct build *build, struct error *error)
{
    struct text text = {0};
    text_add(&text, "#include <actprec_abi.h>\n#line 1 \"" WRAPPER_LINE "\"\n");
    const char *const name = add_function(&text, build->request->name);
    if (build->language->prelude)
        text_printf(&text, "const struct actprec_wrapper actprec_wrapper = actprec::wrap<%s>();\n", name);
    else /* The declaration gives an inline function a definition that can be called. */
        text_printf(&text, "extern __typeof__(%s) %s;\n#define ACTPREC_FUNCTION %s\n#include <actprec_c.h>\n", name,
                    name, name);
    const bool ok = temporary_folder_write(build->folder, build->language->wrapper, text_string(&text), error);
    text_free(&text);
    return ok;
}

static bool write_files(const struct build *build, struct error *error)
{
    bool ok = write_wrapper(build, error) &&
              temporary_folder_write(build->folder, "exports", "{ global: actprec_wrapper; local: *; };\n", error);
    for (const struct wrapper_file *file = wrapper_files; ok && file->name; file++)
        ok = temporary_folder_write(build->folder, file->name, file->text, error);
    for (size_t i = 0; ok && build->language->prelude && i < COUNT_OF(cuda_headers); i++)
        ok = temporary_folder_write(build->folder, cuda_headers[i], "#include <actprec_cuda.hpp>\n", error);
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
    add_path(command, "-isystem", copy_string(temporary_folder_path(build->folder)));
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
    if (step == STEP_FINISH)
        add_path(command, NULL, path_in(build->folder, PREPROCESSED));
    else
        add_sources(build, command);
    if (cflags && !command_words_add(command, cflags, error))
        return fail_within(error, "--cflags");
    if (step != STEP_PREPROCESS)
        return add_linking(build, command, error);
    words_add(command, "-E");
    add_path(command, "-o", path_in(build->folder, PREPROCESSED));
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

/* Past the character or string literal that starts here, or past one character. A line end closes a literal too. */
static char *after_token(char *c)
{
    if (*c != '"' && *c != '\'')
        return c + 1;
    const char quote = *c++;
    while (*c && *c != quote && *c != '\n')
        c += *c == '\\' && c[1] ? 2 : 1;
    return *c ? c + 1 : c;
}

/* kernel<<<grid, block>>>(...) is not C++. Without the launch's sizes, it is a call by one thread. */
static void blank_launches(char *code)
{
    static const char keyword[] = "operator";
    for (char *c = code; *c; c = strncmp(c, keyword, strlen(keyword)) == 0 ? c + strlen(keyword) + 1 : after_token(c)) {
        const char *const closing = strncmp(c, "<<<", 3) == 0 ? strstr(c, ">>>") : NULL;
        for (char *blank = c; closing && (blank < closing + 3 || *blank == '>'); blank++)
            *blank = *blank == '\n' ? '\n' : ' ';
    }
}

static bool remove_launches(const struct build *build, struct error *error)
{
    char *const path = path_in(build->folder, PREPROCESSED);
    struct store store;
    bool ok = store_open(&store, path, error) || fail_within(error, "the compiler's output");
    char *const code = ok ? copy_bytes((const char *)store.bytes.start, store.bytes.size) : NULL;
    store_free(&store);
    if (ok) {
        blank_launches(code);
        ok = temporary_folder_write(build->folder, PREPROCESSED, code, error);
    }
    free(code);
    free(path);
    return ok;
}

static bool fail_with_hint(const struct build *build, struct error *error)
{
    const char *hint = NULL;
    if (strstr(error->message, "\n" WRAPPER_LINE ":") && build->language->prelude)
        hint = "For a template or an overloaded name, give the instance or the call: 'FILE:f<float>' or 'FILE:f(x)'.";
    else if (strstr(error->message, "No such file") || strstr(error->message, "file not found"))
        hint = "Give its folder with --cflags -IFOLDER, or copy the function into a file of its own.";
    else if (strstr(error->message, "undefined "))
        hint = "Give the file or the library that defines it in --cflags.";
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
    if (build.language != &languages[LANGUAGE_CUDA])
        return run_step(&build, STEP_WHOLE, error) || fail_with_hint(&build, error);
    compiled->note = "the CUDA code ran on this CPU, with correctly rounded intrinsics, the C library's functions and "
                     "no fused multiply-adds; a GPU's results can differ";
    return (run_step(&build, STEP_PREPROCESS, error) && remove_launches(&build, error) &&
            run_step(&build, STEP_FINISH, error)) ||
           fail_with_hint(&build, error);
}
