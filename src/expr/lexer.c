#include "expr/lexer.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_name_byte(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static bool is_hex_number(const char *start)
{
    return start[0] == '0' && (start[1] == 'x' || start[1] == 'X') &&
           isxdigit((unsigned char)start[start[2] == '.' ? 3 : 2]);
}

static const char *skip_blank(const char *next, bool *new_line)
{
    for (;;) {
        if (isspace((unsigned char)*next))
            *new_line |= *next++ == '\n';
        else if (next[0] == '\\' && next[1] == '\n')
            next += 2;
        else if (*next == '#' || (next[0] == '/' && next[1] == '/' && isspace((unsigned char)next[2]) &&
                                  isalpha((unsigned char)next[3])))
            next += strcspn(next, "\n"); /* Python's `a // 2` must stay an error, not turn into a comment. */
        else if (next[0] == '/' && next[1] == '*' && strstr(next + 2, "*/"))
            next = strstr(next + 2, "*/") + 2;
        else
            return next;
    }
}

static size_t symbol_length(const char *start)
{
    static const char *const pairs[] = {"**", "<=", ">=", "==", "!=", "::"};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (strncmp(start, pairs[i], 2) == 0)
            return 2;
    size_t length = 1;
    while (((unsigned char)start[length] & 0xC0) == 0x80) /* the rest of a UTF-8 character */
        length++;
    return length;
}

struct token token_at(const char *source, size_t offset)
{
    struct token token = {.kind = TOKEN_END};
    const char *const start = skip_blank(source + offset, &token.starts_line);
    token.offset = (size_t)(start - source);
    size_t suffix = 0;
    if (isdigit((unsigned char)start[*start == '.'])) {
        char *end;
        (void)strtod(start, &end);
        token.kind = TOKEN_NUMBER;
        token.length = (size_t)(end - start);
        suffix = (*end == 'f' || *end == 'F') && !is_name_byte(end[1]);
    } else if (is_name_byte(*start)) {
        token.kind = TOKEN_NAME;
        while (is_name_byte(start[token.length]))
            token.length++;
    } else if (*start) {
        token.kind = TOKEN_SYMBOL;
        token.length = symbol_length(start);
    }
    memcpy(token.text, start, size_min(token.length, sizeof token.text - 1));
    token.length += suffix;
    return token;
}

bool token_value(const char *source, const struct token *token, mpq_ptr value)
{
    const char *next = source + token->offset, *const end = next + token->length;
    const bool hex = is_hex_number(next);
    char *const digits = allocate(token->length + 1, 1);
    long count = 0, after_point = 0;
    bool point = false;
    for (next += hex ? 2 : 0; next < end && (*next == '.' || (hex ? isxdigit : isdigit)((unsigned char)*next));
         next++) {
        if (*next == '.') {
            point = true;
        } else {
            digits[count++] = *next;
            after_point += point;
        }
    }
    mpq_set_ui(value, 0, 1);
    mpz_set_str(mpq_numref(value), digits, hex ? 16 : 10);
    free(digits);
    if (mpq_sgn(value) == 0)
        return true;
    const long typed = next < end && strchr("eEpP", *next) ? strtol(next + 1, NULL, 10) : 0;
    const long reach = 4L * CONSTANT_EXPONENT_LIMIT;
    if (typed > reach || typed < -reach)
        return false;
    const long exponent = typed - (hex ? 4 : 1) * after_point;
    mpz_ui_pow_ui(mpq_denref(value), hex ? 2 : 10, (unsigned long)labs(exponent));
    if (exponent > 0) {
        mpz_mul(mpq_numref(value), mpq_numref(value), mpq_denref(value));
        mpz_set_ui(mpq_denref(value), 1);
    }
    mpq_canonicalize(value);
    return true;
}

bool fail_at(struct error *error, const char *source, size_t offset, const char *pattern, ...)
{
    enum { BEFORE = 60, AFTER = 30 };
    char cause[1024];
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(cause, sizeof cause, pattern, arguments);
    va_end(arguments);

    size_t start = offset;
    while (start > 0 && offset - start < BEFORE && source[start - 1] != '\n')
        start--;
    const size_t rest = strcspn(source + offset, "\r\n");
    const char *const before = start > 0 && source[start - 1] != '\n' ? "..." : "";
    char line[BEFORE + AFTER + 1] = {0};
    for (size_t i = 0; i < offset - start + size_min(rest, AFTER); i++)
        line[i] = iscntrl((unsigned char)source[start + i]) ? (char)' ' : source[start + i];
    return fail_input(error, "%s\n    %s%s%s\n    %*s^", cause, before, line, rest > AFTER ? "..." : "",
                      (int)(strlen(before) + offset - start), "");
}

bool fail_absurd_constant(struct error *error, const char *source, size_t offset)
{
    return fail_at(error, source, offset, "this constant is out of range: it must be 0, or from 2^-%d to 2^%d in size",
                   CONSTANT_EXPONENT_LIMIT, CONSTANT_EXPONENT_LIMIT);
}
