#include "base/text.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *make_room(struct text *text, size_t more)
{
    if (!text->bytes || text->length + more >= text->capacity) {
        text->capacity = 2 * (text->length + more) + 1;
        text->bytes = reallocate(text->bytes, text->capacity, 1);
    }
    return text->bytes + text->length;
}

void text_add_bytes(struct text *text, const char *bytes, size_t length)
{
    memcpy(make_room(text, length), bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void text_add(struct text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_vprintf(struct text *text, const char *pattern, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    const size_t length = (size_t)vsnprintf(NULL, 0, pattern, again);
    va_end(again);
    vsnprintf(make_room(text, length), length + 1, pattern, arguments);
    text->length += length;
}

void text_printf(struct text *text, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    text_vprintf(text, pattern, arguments);
    va_end(arguments);
}

char *string_printf(const char *pattern, ...)
{
    struct text text = {0};
    va_list arguments;
    va_start(arguments, pattern);
    text_vprintf(&text, pattern, arguments);
    va_end(arguments);
    return text_take(&text);
}

struct phrase phrase_printf(const char *pattern, ...)
{
    struct phrase phrase;
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(phrase.text, sizeof phrase.text, pattern, arguments);
    va_end(arguments);
    return phrase;
}

void text_add_shell_word(struct text *text, const char *word)
{
    bool plain = *word != '\0';
    for (const char *c = word; *c; c++)
        plain = plain && (isalnum((unsigned char)*c) || strchr("_-+=:,./@%", *c));
    if (plain) {
        text_add(text, word);
        return;
    }
    text_add(text, "'");
    for (const char *c = word; *c; c++)
        *c == '\'' ? text_add(text, "'\\''") : text_add_bytes(text, c, 1);
    text_add(text, "'");
}

const char *text_string(const struct text *text)
{
    return text->bytes ? text->bytes : "";
}

char *text_take(struct text *text)
{
    char *const string = text->bytes ? text->bytes : copy_string("");
    *text = (struct text){0};
    return string;
}

void text_free(struct text *text)
{
    free(text->bytes);
    *text = (struct text){0};
}

FILE *text_stream_open(struct text_stream *stream)
{
    stream->file = open_memstream(&stream->bytes, &stream->length);
    if (!stream->file)
        abort(); /* only when memory is exhausted */
    return stream->file;
}

char *text_stream_close(struct text_stream *stream)
{
    fclose(stream->file);
    return stream->bytes;
}

struct words words_split(const char *string, char separator)
{
    struct words words = {0};
    for (const char *next = string; next;) {
        const char *start = next, *end = start + strcspn(start, (const char[]){separator, '\0'});
        next = *end ? end + 1 : NULL;
        while (start < end && isspace((unsigned char)*start))
            start++;
        while (start < end && isspace((unsigned char)end[-1]))
            end--;
        APPEND(words.items, words.count, copy_bytes(start, (size_t)(end - start)));
    }
    return words;
}

void words_add(struct words *words, const char *word)
{
    APPEND(words->items, words->count, copy_string(word));
}

static size_t place_of(const struct words *words, const char *word)
{
    size_t place = 0;
    while (place < words->count && strcmp(words->items[place], word) != 0)
        place++;
    return place;
}

bool words_hold(const struct words *words, const char *word)
{
    return place_of(words, word) < words->count;
}

size_t words_add_once(struct words *words, const char *word)
{
    const size_t place = place_of(words, word);
    if (place == words->count)
        words_add(words, word);
    return place;
}

void text_add_list(struct text *text, const struct words *words, const char *conjunction)
{
    for (size_t i = 0; i < words->count; i++) {
        if (i > 0 && i + 1 == words->count)
            text_printf(text, " %s ", conjunction);
        else if (i > 0)
            text_add(text, ", ");
        text_add(text, words->items[i]);
    }
}

void words_free(struct words *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    free(words->items);
    *words = (struct words){0};
}
