#include "kernels/preprocessed.h"

#include "base/memory.h"
#include "kernels/wrapper_text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Which file the text is in, as its line markers tell: # LINE "FILE" FLAGS. */
struct origin {
    const char *own_folder;
    size_t depth, library_depth; /* of the includes that are open, and of the outermost library among them, or 0 */
    bool is_wrapper;
};

/* Flag 1 enters a file, 2 returns from one, and 3 marks a system header. */
static void read_marker(struct origin *origin, const char *line, size_t length)
{
    const char *const name = memchr(line, '"', length), *const closing = memrchr(line, '"', length);
    if (!name || closing == name || !isdigit((unsigned char)line[strspn(line, "# ")]))
        return;
    const size_t rest = (size_t)(line + length - closing);
    const bool is_own = strncmp(name + 1, origin->own_folder, strlen(origin->own_folder)) == 0;
    if (memchr(closing, '1', rest)) {
        origin->depth++;
        if (!origin->library_depth && (is_own || memchr(closing, '3', rest)))
            origin->library_depth = origin->depth;
    } else if (memchr(closing, '2', rest) && origin->depth > 0 && origin->depth-- == origin->library_depth) {
        origin->library_depth = 0;
    }
    origin->is_wrapper = strncmp(name, "\"" WRAPPER_LINE "\"", strlen(WRAPPER_LINE) + 2) == 0;
}

static bool is_name_part(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

/* R"MARK(...)MARK", from its first quote. */
static char *past_raw_string(char *quote)
{
    char *const closing = string_printf(")%.*s\"", (int)size_min(strcspn(quote + 1, "("), 16), quote + 1);
    char *const found = strstr(quote, closing), *const end = found ? found + strlen(closing) : quote + strlen(quote);
    free(closing);
    return end;
}

/* A line end closes a literal too. */
static char *past_literal(char *c)
{
    const char quote = *c++;
    while (*c && *c != quote && *c != '\n')
        c += *c == '\\' && c[1] ? 2 : 1;
    return *c == quote ? c + 1 : c;
}

static char *past_lexeme(char *c)
{
    if (*c == '"' || *c == '\'')
        return past_literal(c);
    if (!is_name_part(*c))
        return c + (strncmp(c, "::", 2) == 0 || strncmp(c, "->", 2) == 0 ? 2 : 1);
    const bool is_number = isdigit((unsigned char)*c);
    while (is_name_part(*c) || (is_number && (*c == '.' || *c == '\'')))
        c++;
    return *c == '"' && c[-1] == 'R' ? past_raw_string(c) : c;
}

struct lexemes lexemes_split(char *code, const char *own_folder)
{
    struct lexemes lexemes = {0};
    struct origin origin = {.own_folder = own_folder};
    for (char *c = code; *c;) {
        char *const start = c;
        if (*c == '#' && (c == code || c[-1] == '\n')) {
            c += strcspn(c, "\n");
            read_marker(&origin, start, (size_t)(c - start));
        } else if (isspace((unsigned char)*c)) {
            c++;
        } else {
            c = past_lexeme(c);
            APPEND(lexemes.items, lexemes.count,
                   (struct lexeme){start, (size_t)(c - start), is_name_part(*start) && !isdigit((unsigned char)*start),
                                   origin.library_depth || !origin.depth, origin.is_wrapper});
        }
    }
    return lexemes;
}

struct words users_files(const char *code, const char *own_folder)
{
    struct words files = {0};
    struct origin origin = {.own_folder = own_folder};
    for (const char *line = code; (line = strstr(line, "\n# "));) {
        const size_t length = strcspn(++line, "\n"), depth = origin.depth;
        read_marker(&origin, line, length);
        if (origin.depth <= depth || origin.library_depth)
            continue;
        struct text path = {0};
        const char *const closing = memrchr(line, '"', length);
        for (const char *c = strchr(line, '"') + 1; c < closing; c++) {
            char letter = *c;
            if (letter == '\\' && strspn(c + 1, "01234567") >= 3) { /* clang writes the bytes of UTF-8 so */
                letter = (char)((c[1] - '0') << 6 | (c[2] - '0') << 3 | (c[3] - '0'));
                c += 3;
            } else if (letter == '\\') {
                letter = *++c;
            }
            text_add_bytes(&path, &letter, 1);
        }
        if (*text_string(&path) != '<') /* clang's <built-in> */
            words_add_once(&files, text_string(&path));
        text_free(&path);
    }
    return files;
}

bool lexemes_differ(char *code, char *other)
{
    const struct lexemes first = lexemes_split(code, ""), second = lexemes_split(other, "");
    bool differ = first.count != second.count;
    for (size_t i = 0; !differ && i < first.count; i++)
        differ = lexeme_compare(first.items + i, second.items + i) != 0;
    free(first.items);
    free(second.items);
    return differ;
}

bool lexeme_among(const struct lexeme *lexeme, const char *words)
{
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (length == lexeme->length && memcmp(words, lexeme->start, length) == 0)
            return true;
    }
    return false;
}

bool lexeme_in(const struct lexeme *lexeme, const struct words *words)
{
    for (size_t i = 0; i < words->count; i++)
        if (lexeme_among(lexeme, words->items[i]))
            return true;
    return false;
}

void lexeme_add_to(const struct lexeme *lexeme, struct words *words)
{
    if (!lexeme_in(lexeme, words))
        APPEND(words->items, words->count, copy_bytes(lexeme->start, lexeme->length));
}

int lexeme_compare(const struct lexeme *a, const struct lexeme *b)
{
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return memcmp(a->start, b->start, a->length);
}

void lexeme_blank(const struct lexeme *lexeme)
{
    for (char *c = lexeme->start; c < lexeme->start + lexeme->length; c++)
        if (*c != '\n')
            *c = ' ';
}
