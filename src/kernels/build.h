/* One run of a compiler on a user's file and its wrapper, in a temporary folder. */
#ifndef ACTPREC_KERNELS_BUILD_H
#define ACTPREC_KERNELS_BUILD_H

#include "base/text.h"
#include "kernels/compiler.h"

#define BUILT_LIBRARY "kernel.so"

enum language_id { LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_CUDA, LANGUAGE_COUNT };

struct language {
    const char *endings, *variable, *compiler, *flags, *wrapper, *preprocessed;
    const char *prelude; /* a header that comes before the user's file */
};

extern const struct language source_languages[LANGUAGE_COUNT];

struct build {
    const struct kernel_request *request;
    const struct language *language;
    bool has_halves; /* CUDA that gets the 16-bit types unasked, as an excerpt that includes nothing does */
    const struct temporary_folder *folder;
    bool is_cut;   /* only what the function reaches is compiled */
    size_t choice; /* among the wrappers */
};

/* Makes the library, with the chosen wrapper. */
bool build_run(const struct build *build, struct error *error);
/* Its two halves, for a file that is cut. */
bool build_preprocess(const struct build *build, struct error *error);
bool build_finish(const struct build *build, struct error *error);
/* Adds a #define for each macro that exists once all is read. */
bool build_list_macros(const struct build *build, struct text *definitions, struct error *error);
/* Adds the bytes of a file that the build made. */
bool build_read(const struct build *build, const char *name, struct text *output, struct error *error);

#endif
