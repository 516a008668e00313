/* The words and symbols of a preprocessor's output, each with the kind of file that it came from. */
#ifndef ACTPREC_KERNELS_PREPROCESSED_H
#define ACTPREC_KERNELS_PREPROCESSED_H

#include "base/text.h"

struct lexeme {
    char *start;
    size_t length;
    bool is_name;
    bool is_library; /* from a system header, or from one of actprec's own files */
    bool is_wrapper; /* from the line that names the function */
};

struct lexemes {
    struct lexeme *items; /* the caller frees them */
    size_t count;
};

/* A symbol is one character, except "::" and "->". Directives are left out. */
struct lexemes lexemes_split(char *code, const char *own_folder);

/* The paths of the files that it was made from, but for system headers and those in `own_folder`. */
struct words users_files(const char *code, const char *own_folder);

/* Whether two texts differ in more than white space and directives. */
bool lexemes_differ(char *code, char *other);

/* Whether it is one of the space-separated words. */
bool lexeme_among(const struct lexeme *lexeme, const char *words);
bool lexeme_in(const struct lexeme *lexeme, const struct words *words);
void lexeme_add_to(const struct lexeme *lexeme, struct words *words);
int lexeme_compare(const struct lexeme *a, const struct lexeme *b);
/* Overwrites it with spaces, and keeps its line ends. */
void lexeme_blank(const struct lexeme *lexeme);

#endif
