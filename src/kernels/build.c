#include "kernels/build.h"

#include "arrays/store.h"
#include "base/memory.h"
#include "kernels/cut.h"
#include "kernels/headers.h"
#include "kernels/tool.h"
#include "kernels/wrapper_text.h"

#include <stdlib.h>

#define MACROS "macros"

const struct language source_languages[LANGUAGE_COUNT] = {
    [LANGUAGE_C] = {".c .h", "CC", "cc", "-Werror=implicit-function-declaration", "wrapper.c", "whole.i", NULL},
    [LANGUAGE_CXX] = {".cc .cpp .cxx .c++ .hh .hpp .hxx", "CXX", "c++", "-std=gnu++17", "wrapper.cpp", "whole.ii",
                      "actprec_cxx.hpp"},
    /* Without these macros, code would take the branches that are meant for the host. */
    [LANGUAGE_CUDA] = {".cu .cuh", "CXX", "c++", "-std=gnu++17 -D__CUDACC__ -D__CUDA_ARCH__=800 -fno-strict-aliasing",
                       "wrapper.cpp", "whole.ii", "actprec_cuda.hpp"},
};

static char *path_in(const struct temporary_folder *folder, const char *name)
{
    return string_printf("%s/%s", temporary_folder_path(folder), name);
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
                 path_in(build->folder, build->has_halves ? "cuda_bf16.h" : build->language->prelude));
    add_path(command, "-include", string_printf("%s%s", *file == '@' ? "./" : "", file));
    add_path(command, NULL, path_in(build->folder, build->language->wrapper));
}

/* Only what the function reaches is kept, so the file's other functions may call what is not there. */
static bool add_linking(const struct build *build, struct words *command, struct error *error)
{
#ifdef __APPLE__
    const char *const flags = "-Wl,-dead_strip,-exported_symbol,_actprec_wrapper";
#else
    const char *const flags = "-Wl,--gc-sections,-z,defs,--strip-all";
    add_path(command, "-Xlinker", string_printf("--version-script=%s/exports", temporary_folder_path(build->folder)));
#endif
    add_path(command, "-o", path_in(build->folder, BUILT_LIBRARY));
    return command_words_add(command, flags, error) && command_words_add(command, "-shared -lm", error);
}

enum step { STEP_WHOLE, STEP_PREPROCESS, STEP_LIST_MACROS, STEP_FINISH };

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
    if (step == STEP_WHOLE || step == STEP_FINISH)
        return add_linking(build, command, error);
    words_add(command, "-E");
    if (step == STEP_LIST_MACROS)
        words_add(command, "-dM");
    add_path(command, "-o", path_in(build->folder, step == STEP_LIST_MACROS ? MACROS : language->preprocessed));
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

bool build_read(const struct build *build, const char *name, struct text *output, struct error *error)
{
    char *const path = path_in(build->folder, name);
    struct store store;
    const bool ok = store_open(&store, path, error) || fail_within(error, "the compiler's output");
    text_add_bytes(output, ok && store.bytes.size ? (const char *)store.bytes.start : "", ok ? store.bytes.size : 0);
    store_free(&store);
    free(path);
    return ok;
}

bool build_preprocess(const struct build *build, struct error *error)
{
    struct text output = {0};
    bool ok =
        run_step(build, STEP_PREPROCESS, error) && build_read(build, build->language->preprocessed, &output, error);
    char *const code = text_take(&output);
    if (ok && build->is_cut)
        blank_unreached(code, temporary_folder_path(build->folder));
    if (ok && build->language == &source_languages[LANGUAGE_CUDA])
        blank_launches(code);
    ok = ok && temporary_folder_write(build->folder, build->language->preprocessed, code, error);
    free(code);
    return ok;
}

bool build_list_macros(const struct build *build, struct text *definitions, struct error *error)
{
    return run_step(build, STEP_LIST_MACROS, error) && build_read(build, MACROS, definitions, error);
}

bool build_finish(const struct build *build, struct error *error)
{
    return run_step(build, STEP_FINISH, error);
}

bool build_run(const struct build *build, struct error *error)
{
    char *const wrapper = wrapper_text(build->request->name, build->language->prelude != NULL, build->choice);
    const bool written = temporary_folder_write(build->folder, build->language->wrapper, wrapper, error);
    free(wrapper);
    if (!build->is_cut && build->language != &source_languages[LANGUAGE_CUDA])
        return written && run_step(build, STEP_WHOLE, error);
    return written && build_preprocess(build, error) && build_finish(build, error);
}
