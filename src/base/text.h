/* Growing strings, and lists split from a string. A zeroed struct is an empty one. */
#ifndef ACTPREC_BASE_TEXT_H
#define ACTPREC_BASE_TEXT_H

#include "base/error.h"

#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>

struct text {
    char *bytes;
    size_t length, capacity;
};

void text_add_bytes(struct text *text, const char *bytes, size_t length);
void text_add(struct text *text, const char *string);
void text_printf(struct text *text, const char *pattern, ...) PRINTF_LIKE(2, 3);
void text_vprintf(struct text *text, const char *pattern, va_list arguments) PRINTF_LIKE(2, 0);
/* Adds one word of a command line, quoted for a POSIX shell if it needs to be. */
void text_add_shell_word(struct text *text, const char *word);
/* Valid until the text next changes. */
const char *text_string(const struct text *text);
/* Hands the string to the caller, who frees it, and leaves the text empty. */
char *text_take(struct text *text);
void text_free(struct text *text);

/* A new string, which the caller frees. */
char *string_printf(const char *pattern, ...) PRINTF_LIKE(1, 2);

/* A few words, returned by value as struct digits is. Longer ones are cut. */
struct phrase {
    char text[200];
};

struct phrase phrase_printf(const char *pattern, ...) PRINTF_LIKE(1, 2);

/* Collects what is written to a stream. It must not move while it is open. */
struct text_stream {
    FILE *file;
    char *bytes;
    size_t length;
};

FILE *text_stream_open(struct text_stream *stream);
/* The caller frees the string. */
char *text_stream_close(struct text_stream *stream);

struct words {
    char **items;
    size_t count;
};

/* Splits at every separator and trims white space; empty words are kept, so there is at least one. */
struct words words_split(const char *string, char separator);
void words_add(struct words *words, const char *word);
bool words_hold(const struct words *words, const char *word);
/* Adds the word unless it is there. Returns its place. */
size_t words_add_once(struct words *words, const char *word);
/* "a, b and c", with that conjunction. */
void text_add_list(struct text *text, const struct words *words, const char *conjunction);
void words_free(struct words *words);

#endif
