#include "kernels/settings.h"

#include "base/memory.h"
#include "kernels/preprocessed.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define OPERATOR_WORDS "defined true false and or not"

enum { DEEPEST_MACRO = 4 };

struct directive {
    char *text;            /* without its #, comments and line breaks */
    struct lexemes tokens; /* the first is its keyword */
};

/* A macro that an open conditional tests. */
struct tested {
    char *name;
    struct words values;
    size_t depth;
};

struct reading {
    struct words *settings;
    const struct known_macros *known;
    const char *rest; /* of the file, after the next directive */
    struct tested *tested;
    size_t count, depth;
};

static const char *past_comment(const char *c)
{
    const char *const end = strstr(c + 2, "*/");
    return end ? end + 2 : c + strlen(c);
}

/* The first from *at on, which then points past it. It has no text if there is none. */
static struct directive next_directive(const char **at)
{
    const char *c = *at + strspn(*at, " \t\r\n");
    while (*c && *c != '#') {
        c = strncmp(c, "/*", 2) == 0 ? past_comment(c) : (unsigned char)*c >= 0x80 ? c + 1 : c + strcspn(c, "\r\n");
        c += strspn(c, " \t\r\n");
    }
    struct text text = {0};
    const bool found = *c == '#';
    for (c += found; *c && !strchr("\r\n", *c);) {
        if (strncmp(c, "/*", 2) == 0) {
            c = past_comment(c);
            text_add(&text, " ");
        } else if (strncmp(c, "//", 2) == 0) {
            c += strcspn(c, "\r\n");
        } else if (*c == '\\' && c[1] && strchr("\r\n", c[1])) {
            c += strncmp(c + 1, "\r\n", 2) == 0 ? 3 : 2;
        } else {
            text_add_bytes(&text, c++, 1);
        }
    }
    *at = c;
    char *const line = found ? text_take(&text) : NULL;
    return (struct directive){line, found ? lexemes_split(line, "") : (struct lexemes){0}};
}

static void directive_free(struct directive *directive)
{
    free(directive->text);
    free(directive->tokens.items);
}

static bool is_one_of(const struct directive *directive, const char *keywords)
{
    return directive->tokens.count > 0 && lexeme_among(directive->tokens.items, keywords);
}

static bool belongs_to_platform(const char *name)
{
    static const char *const beginnings[] = {"__", "_M_", "_MSC_", "_WIN", "WIN32", "_OPENMP", "_LIBCPP", "_GLIBCXX"};
    bool belongs = false;
    for (size_t i = 0; i < COUNT_OF(beginnings); i++)
        belongs |= strncmp(name, beginnings[i], strlen(beginnings[i])) == 0;
    struct words parts = words_split(name, '_');
    belongs |= words_hold(&parts, "ROCM") || words_hold(&parts, "HIP") || words_hold(&parts, "MUSA");
    words_free(&parts);
    return belongs;
}

bool is_version(const char *name, size_t length)
{
    return memmem(name, length, "VERSION", strlen("VERSION")) != NULL;
}

static bool is_set_by(const struct words *flags, const char *name)
{
    for (size_t i = 0; i < flags->count; i++) {
        const char *const flag = flags->items[i];
        if (!flag || (strncmp(flag, "-D", 2) != 0 && strncmp(flag, "-U", 2) != 0))
            continue;
        const char *const given = flag[2] || i + 1 == flags->count ? flag + 2 : flags->items[i + 1];
        if (strcspn(given, "=(") == strlen(name) && strncmp(given, name, strlen(name)) == 0)
            return true;
    }
    return false;
}

static bool defines(const struct directive *directive, const struct lexeme *name)
{
    return is_one_of(directive, "define") && directive->tokens.count > 1 &&
           lexeme_compare(directive->tokens.items + 1, name) == 0;
}

/* An include guard, or a supply of what a platform may lack, such as MAX(a, b) or __device__. Any other value is the
 * default of a setting. */
static bool is_guard(const struct directive *definition, bool opens_file)
{
    const struct lexeme *const name = definition->tokens.items + 1, *const value = name + 1;
    return definition->tokens.count == 2 || name->start[name->length] == '(' || *value->start == '_' ||
           lexeme_among(value, "inline static extern") || (opens_file && lexeme_among(value, "1"));
}

static bool is_defined_in(const char *code, const char *name)
{
    const size_t length = strlen(name);
    for (const char *c = code; (c = strstr(c, "define"));) {
        c += strlen("define") + strspn(c + strlen("define"), " \t");
        if (strncmp(c, name, length) == 0 && !isalnum((unsigned char)c[length]) && c[length] != '_')
            return true;
    }
    return false;
}

/* A macro that exists in the end existed when it was tested, unless it is defined further down. */
static bool is_open(const struct reading *reading, const char *name, bool has_default)
{
    const struct known_macros *const known = reading->known;
    if (belongs_to_platform(name) || is_set_by(known->flags, name) ||
        (known->all_but_versions && !is_version(name, strlen(name))))
        return false;
    return has_default || !is_defined_in(known->definitions, name) || is_defined_in(reading->rest, name);
}

static struct tested *tested_as(struct reading *reading, const char *name)
{
    for (size_t i = 0; i < reading->count; i++)
        if (strcmp(reading->tested[i].name, name) == 0)
            return &reading->tested[i];
    APPEND(reading->tested, reading->count, (struct tested){copy_string(name), {0}, reading->depth});
    words_add(&reading->tested[reading->count - 1].values, "1");
    return &reading->tested[reading->count - 1];
}

/* A comparison turns at what it compares with, or just past that. A mask or a quotient needs many bits set. */
static void add_values(struct tested *tested, const struct lexeme *name, const struct lexemes *tokens)
{
    for (size_t i = 1; i < tokens->count; i++) {
        const char *const c = tokens->items[i].start;
        if (strchr("*/%", *c) || (*c == '&' && c[1] != '&' && c[-1] != '&') || (*c == '>' && c[1] == '>'))
            words_add_once(&tested->values, "0x7fffffff");
    }
    for (ptrdiff_t way = -1; way <= 1; way += 2) {
        const ptrdiff_t start = name - tokens->items;
        ptrdiff_t at = start + way;
        bool compares = false;
        for (; at > 0 && at < (ptrdiff_t)tokens->count && lexeme_among(tokens->items + at, "= ! < > ( ) -"); at += way)
            compares |= lexeme_among(tokens->items + at, "= < >");
        if (!compares || at <= 0 || at >= (ptrdiff_t)tokens->count)
            continue;
        const struct lexeme *const other = tokens->items + at;
        const char *const sign = lexeme_among(other - 1, "-") ? "-" : "";
        if (other->is_name || isdigit((unsigned char)*other->start)) {
            words_add_once(&tested->values, phrase_printf("%s%.*s", sign, (int)other->length, other->start).text);
            words_add_once(&tested->values, phrase_printf("%s%.*s+1", sign, (int)other->length, other->start).text);
        }
    }
}

/* A macro that is defined may stand for others that are not. They are compared as it is, or as its text says. */
static void add_hidden(struct reading *reading, const struct lexeme *macro, const struct lexeme *tested_name,
                       const struct lexemes *condition, int depth)
{
    const struct phrase start = phrase_printf("#define %.*s", (int)macro->length, macro->start);
    const char *line = reading->known->definitions;
    while ((line = strstr(line, start.text)) && !strchr(" (", line[strlen(start.text)]))
        line++;
    if (!line || depth == DEEPEST_MACRO)
        return;
    struct directive definition = next_directive(&line);
    const struct lexemes *const tokens = &definition.tokens;
    size_t body = 2;
    if (tokens->count > body && tokens->items[1].start[macro->length] == '(')
        while (body < tokens->count && !lexeme_among(tokens->items + body, ")"))
            body++;
    for (size_t i = body; i < tokens->count; i++) {
        const struct lexeme *const token = tokens->items + i;
        bool is_own = !token->is_name || lexeme_among(token, OPERATOR_WORDS);
        for (size_t k = 1; k < body; k++)
            is_own |= lexeme_compare(tokens->items + k, token) == 0;
        char *const name = copy_bytes(token->start, token->length);
        if (!is_own && is_open(reading, name, false)) {
            add_values(tested_as(reading, name), token, tokens);
            add_values(tested_as(reading, name), tested_name, condition);
        } else if (!is_own && !belongs_to_platform(name)) {
            add_hidden(reading, token, tested_name, condition, depth + 1);
        }
        free(name);
    }
    directive_free(&definition);
}

static void add_tested(struct reading *reading, const struct directive *condition, const struct directive *next,
                       bool opens_file)
{
    for (size_t i = 1; i < condition->tokens.count; i++) {
        const struct lexeme *const token = condition->tokens.items + i;
        if (strncmp(token->start, "__has_", strlen("__has_")) == 0) /* its operand is no macro */
            while (i + 1 < condition->tokens.count && !lexeme_among(condition->tokens.items + i, ")"))
                i++;
        const bool has_default = defines(next, token);
        if (!token->is_name || lexeme_among(token, OPERATOR_WORDS) || (has_default && is_guard(next, opens_file)))
            continue;
        char *const name = copy_bytes(token->start, token->length);
        if (is_open(reading, name, has_default)) {
            struct tested *const tested = tested_as(reading, name);
            add_values(tested, token, &condition->tokens);
            if (has_default || is_defined_in(reading->rest, name))
                words_add_once(&tested->values, "2"); /* the default may be 1 */
        } else if (!belongs_to_platform(name) && is_one_of(condition, "if elif")) {
            add_hidden(reading, token, token, &condition->tokens, 0);
        }
        free(name);
    }
}

/* Counts through the choices like an odometer, in which 0 leaves a macro undefined. */
static void add_combinations(const struct reading *reading)
{
    for (size_t number = 1; reading->settings->count <= MOST_SETTINGS; number++) {
        struct text setting = {0};
        size_t rest = number;
        for (size_t i = 0; i < reading->count; i++) {
            const struct tested *const tested = &reading->tested[i];
            const size_t choice = rest % (tested->values.count + 1);
            rest /= tested->values.count + 1;
            if (choice)
                text_printf(&setting, "%s%s=%s", setting.length ? " " : "", tested->name,
                            tested->values.items[choice - 1]);
        }
        if (!rest)
            words_add_once(reading->settings, text_string(&setting));
        text_free(&setting);
        if (rest)
            return;
    }
}

static void close_conditional(struct reading *reading)
{
    for (; reading->count && reading->tested[reading->count - 1].depth >= reading->depth; reading->count--) {
        free(reading->tested[reading->count - 1].name);
        words_free(&reading->tested[reading->count - 1].values);
    }
    reading->depth -= reading->depth > 0;
}

void settings_add(struct words *settings, const char *code, const struct known_macros *known)
{
    struct reading reading = {.settings = settings, .known = known};
    struct directive directive = next_directive(&code);
    for (bool opens_file = true; directive.text; opens_file = false) {
        const struct directive next = next_directive(&code);
        reading.rest = code;
        reading.depth += is_one_of(&directive, "if ifdef ifndef");
        if (is_one_of(&directive, "if ifdef ifndef elif elifdef elifndef")) {
            add_tested(&reading, &directive, &next, opens_file);
            add_combinations(&reading);
        } else if (is_one_of(&directive, "endif")) {
            close_conditional(&reading);
        }
        directive_free(&directive);
        directive = next;
    }
    reading.depth = 0;
    close_conditional(&reading);
    free(reading.tested);
}
