#include "numerics/syntax/token.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdlib.h>

enum { TAB_WIDTH = 8 };

static const char directives[] = "define undef if ifdef ifndef elif else endif include pragma error";

struct lexer {
    const char *source, *next;
    enum lexis lexis;
    bool spaced_directives; /* `# if` is one too, and no Python comment */
    struct tokens tokens;
    char *next_text;
    size_t indent, brackets;
    bool new_line;
};

static bool is_name_byte(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static size_t name_length(const char *start)
{
    size_t length = 0;
    while (is_name_byte(start[length]))
        length++;
    return length;
}

static bool bytes_among(const char *start, size_t length, const char *words)
{
    for (const char *word = length ? strchr(words, *start) : NULL; word; word = strchr(word + 1, *start))
        if ((word == words || word[-1] == ' ') && strncmp(word, start, length) == 0 &&
            (word[length] == ' ' || !word[length]))
            return true;
    return false;
}

bool word_among(const char *word, const char *words)
{
    return bytes_among(word, strlen(word), words);
}

bool token_among(const struct token *token, const char *words)
{
    return word_among(token->text, words);
}

const struct token *token_find(const struct token *first, const struct token *end, const char *words)
{
    for (const struct token *token = first; token < end; token++)
        if (token_among(token, words))
            return token;
    return NULL;
}

const struct token *token_closing(const struct token *opening)
{
    const struct token *token = opening;
    for (size_t open = 0; token->kind != TOKEN_END; token++) {
        open += token_among(token, "( [ {");
        if (token_among(token, ") ] }") && --open == 0)
            break;
    }
    return token;
}

static bool has_spaced_endif(const char *source)
{
    for (const char *hash = strchr(source, '#'); hash; hash = strchr(hash + 1, '#'))
        if (strncmp(hash + 1 + strspn(hash + 1, " \t"), "endif", strlen("endif")) == 0)
            return true;
    return false;
}

static bool at_directive(const struct lexer *lexer)
{
    if (*lexer->next != '#' || lexer->lexis == LEXIS_PYTHON || !lexer->new_line)
        return false;
    const char *const word = lexer->next + 1 + (lexer->spaced_directives ? strspn(lexer->next + 1, " \t") : 0);
    return bytes_among(word, name_length(word), directives);
}

static void measure_indent(struct lexer *lexer)
{
    lexer->indent = 0;
    for (; *lexer->next == ' ' || *lexer->next == '\t'; lexer->next++)
        lexer->indent += *lexer->next == ' ' ? 1 : TAB_WIDTH - lexer->indent % TAB_WIDTH;
}

static size_t continuation_length(const char *start)
{
    if (start[0] != '\\')
        return 0;
    const size_t length = start[1] == '\r' ? 3 : 2;
    return start[length - 1] == '\n' ? length : 0;
}

/* In C, a backslash carries the comment on to the next line. */
static void skip_slashes(struct lexer *lexer)
{
    if (!lexer->new_line && lexer->tokens.count > 0)
        lexer->tokens.items[lexer->tokens.count - 1].slashes = (size_t)(lexer->next - lexer->source);
    while (*lexer->next && *lexer->next != '\n')
        lexer->next += size_max(continuation_length(lexer->next), 1);
}

static void skip_blank(struct lexer *lexer)
{
    const bool mixed = lexer->lexis == LEXIS_MIXED;
    for (;;) {
        const char *const next = lexer->next;
        if (*next == '\n') {
            lexer->next++;
            lexer->new_line = true;
            measure_indent(lexer);
        } else if (isspace((unsigned char)*next) || continuation_length(next)) {
            lexer->next += size_max(continuation_length(next), 1);
        } else if (*next == '#' && !at_directive(lexer)) {
            lexer->next += strcspn(next, "\n");
        } else if (mixed && next[0] == '/' && next[1] == '/') {
            skip_slashes(lexer);
        } else if (mixed && next[0] == '/' && next[1] == '*' && strstr(next + 2, "*/")) {
            lexer->next = strstr(next + 2, "*/") + 2;
        } else {
            return;
        }
    }
}

/* With Python's prefixes, such as r"...". Zero if no string starts here, or if it never ends. */
static size_t string_length(const char *start)
{
    const char *const opening = start + size_min(strspn(start, "rRbBuUfF"), 2);
    if (*opening != '"' && *opening != '\'')
        return 0;
    const size_t quotes = opening[1] == opening[0] && opening[2] == opening[0] ? 3 : 1;
    for (const char *next = opening + quotes; *next && (quotes == 3 || *next != '\n'); next++) {
        if (strncmp(next, opening, quotes) == 0)
            return (size_t)(next - start) + quotes;
        next += *next == '\\' && next[1];
    }
    return 0;
}

static size_t symbol_length(const char *start)
{
    if (strnlen(start, 3) == 3 && bytes_among(start, 3, "**= //= <<= >>= ..."))
        return 3;
    if (bytes_among(start, 2, "** // <= >= == != :: && || << >> += -= *= /= %= &= |= ^= -> :="))
        return 2;
    size_t length = 1;
    while (((unsigned char)start[length] & 0xC0) == 0x80) /* the rest of a UTF-8 character */
        length++;
    return length;
}

static void add_token(struct lexer *lexer, enum token_kind kind, size_t length, size_t suffix)
{
    const struct token token = {.kind = kind,
                                .text = memcpy(lexer->next_text, lexer->next, length),
                                .offset = (size_t)(lexer->next - lexer->source),
                                .length = length + suffix,
                                .indent = lexer->indent,
                                .starts_line = lexer->new_line};
    APPEND(lexer->tokens.items, lexer->tokens.count, token);
    lexer->next_text += length + 1;
    lexer->next += token.length;
    lexer->new_line = false;
}

static void add_next_token(struct lexer *lexer)
{
    const char *const start = lexer->next;
    const size_t string = string_length(start);
    if (isdigit((unsigned char)start[*start == '.'])) {
        char *end;
        (void)strtod(start, &end);
        const bool suffix = lexer->lexis == LEXIS_MIXED && (*end == 'f' || *end == 'F') && !is_name_byte(end[1]);
        add_token(lexer, TOKEN_NUMBER, (size_t)(end - start), suffix);
    } else if (string) {
        add_token(lexer, TOKEN_STRING, string, 0);
    } else if (is_name_byte(*start)) {
        add_token(lexer, TOKEN_NAME, name_length(start), 0);
    } else {
        lexer->brackets += strchr("([{", *start) != NULL;
        lexer->brackets -= lexer->brackets > 0 && strchr(")]}", *start);
        add_token(lexer, *start == '#' ? TOKEN_DIRECTIVE : TOKEN_SYMBOL, symbol_length(start), 0);
    }
}

static void end_logical_line(struct lexer *lexer)
{
    const struct token last = lexer->tokens.items[lexer->tokens.count - 1];
    APPEND(lexer->tokens.items, lexer->tokens.count,
           (struct token){.kind = TOKEN_NEWLINE, .text = "", .offset = last.offset + last.length});
}

struct tokens tokens_split(const char *source, enum lexis lexis)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    struct lexer lexer = {.source = source,
                          .next = source,
                          .lexis = lexis,
                          .spaced_directives = has_spaced_endif(source),
                          .tokens.texts = allocate(strlen(source) + 1, 2),
                          .new_line = true};
    lexer.next_text = lexer.tokens.texts;
    if (strncmp(source, byte_order_mark, strlen(byte_order_mark)) == 0)
        lexer.next += strlen(byte_order_mark);
    measure_indent(&lexer);
    for (;;) {
        skip_blank(&lexer);
        const bool line_ended = !*lexer.next || (lexer.new_line && lexer.brackets == 0);
        if (lexis == LEXIS_PYTHON && line_ended && lexer.tokens.count > 0)
            end_logical_line(&lexer);
        if (!*lexer.next)
            break;
        add_next_token(&lexer);
    }
    add_token(&lexer, TOKEN_END, 0, 0);
    return lexer.tokens;
}

void tokens_free(struct tokens *tokens)
{
    free(tokens->items);
    free(tokens->texts);
    *tokens = (struct tokens){0};
}
