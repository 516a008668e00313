#include "kernels/settings.h"

#include "base/memory.h"
#include "kernels/preprocessed.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define OPERATOR_WORDS "defined true false and or not"

enum { DEEPEST_MACRO = 8 };

struct directive {
    char *text;            /* without its #, comments and line breaks */
    struct lexemes tokens; /* the first is its keyword */
};

/* A macro that an open conditional tests. */
struct tested {
    char *name;
    struct words values;
    size_t depth;
    bool by_existence, by_value;
};

struct reading {
    struct settings *settings;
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
    return has_default || words_hold(&reading->settings->defaulted, name) || !is_defined_in(known->definitions, name) ||
           is_defined_in(reading->rest, name);
}

static struct tested *tested_as(struct reading *reading, const char *name)
{
    for (size_t i = 0; i < reading->count; i++)
        if (strcmp(reading->tested[i].name, name) == 0)
            return &reading->tested[i];
    APPEND(reading->tested, reading->count, (struct tested){.name = copy_string(name), .depth = reading->depth});
    words_add(&reading->tested[reading->count - 1].values, "1");
    return &reading->tested[reading->count - 1];
}

/* Where a name stands in a condition, or in the text of a macro that one uses. */
struct use {
    const struct lexeme *name;
    const struct lexeme *first, *end; /* of that condition or text */
    const struct use *outer;          /* of that macro */
    int depth;
};

static bool is_doubled(const struct lexeme *token)
{
    return token->start[1] == token->start[0] || token->start[-1] == token->start[0];
}

/* Whether the name's clause, between && and ||, does more than compare. */
static bool computes(const struct use *use)
{
    for (ptrdiff_t way = -1; way <= 1; way += 2) {
        for (const struct lexeme *at = use->name; at >= use->first && at < use->end; at += way) {
            if (lexeme_among(at, "& |") && is_doubled(at))
                break;
            const bool is_last = at + 1 == use->end;
            const bool is_sign = !is_last && isdigit((unsigned char)*at[1].start) && lexeme_among(at - 1, "= < > (");
            const bool is_call =
                at->is_name && !is_last && lexeme_among(at + 1, "(") && !lexeme_among(at, OPERATOR_WORDS);
            if (lexeme_among(at, "+ * / % & | ^ ~ ? #") || (lexeme_among(at, "< >") && is_doubled(at)) ||
                (lexeme_among(at, "-") && !is_sign) || is_call)
                return true;
        }
    }
    return false;
}

/* A comparison turns at what it compares with, or next to that. An undefined macro counts as 0. */
static void add_values(struct tested *tested, const struct use *use)
{
    for (ptrdiff_t way = -1; way <= 1; way += 2) {
        const struct lexeme *other = use->name + way;
        bool equates = false, orders = false;
        for (; other >= use->first && other < use->end && lexeme_among(other, "= ! < > ( ) -"); other += way) {
            equates |= lexeme_among(other, "=");
            orders |= lexeme_among(other, "< >");
        }
        if (!(equates || orders) || other < use->first || other >= use->end)
            continue;
        const struct phrase value =
            phrase_printf("%s%.*s", lexeme_among(other - 1, "-") ? "-" : "", (int)other->length, other->start);
        words_add_once(&tested->values, value.text);
        words_add_once(&tested->values, phrase_printf("%s+1", value.text).text);
        if (orders && strtol(value.text, NULL, 0) <= 0)
            words_add_once(&tested->values, phrase_printf("%s-1", value.text).text);
    }
}

static bool asks_existence(const struct use *use)
{
    const struct lexeme *const before = use->name - 1 - lexeme_among(use->name - 1, "(");
    return lexeme_among(before, "defined ifdef ifndef elifdef elifndef");
}

static void add_open(struct reading *reading, const char *name, const struct use *use, bool has_default)
{
    struct tested *const tested = tested_as(reading, name);
    if (has_default || is_defined_in(reading->rest, name))
        words_add_once(&reading->settings->defaulted, name);
    *(asks_existence(use) ? &tested->by_existence : &tested->by_value) = true;
    for (const struct use *each = use; !asks_existence(use) && each; each = each->outer) {
        add_values(tested, each);
        if (computes(each))
            words_add_once(&reading->settings->computed, name);
    }
    const bool is_defaulted = words_hold(&reading->settings->defaulted, name);
    if (is_defaulted)
        words_add_once(&tested->values, "2"); /* the default may be 1 */
    if (is_defaulted || (tested->by_existence && tested->by_value))
        words_add_once(&tested->values, "0");
}

static void add_use(struct reading *reading, const struct use *use, bool has_default);

/* Every name in a definition but its own and its parameters'. */
static void add_text(struct reading *reading, const struct lexemes *definition, const struct use *macro)
{
    const struct lexeme *const name = definition->items + 1, *const end = definition->items + definition->count;
    const struct lexeme *body = name + 1;
    if (name->start[name->length] == '(')
        while (body < end && !lexeme_among(body, ")"))
            body++;
    for (const struct lexeme *token = body; token < end; token++) {
        bool is_own = false;
        for (const struct lexeme *own = name; own < body; own++)
            is_own |= lexeme_compare(own, token) == 0;
        if (!is_own)
            add_use(reading, &(struct use){token, body, end, macro, macro->depth + 1}, false);
    }
}

/* A macro that is defined may stand for others that are not. */
static void add_hidden(struct reading *reading, const struct use *macro)
{
    const struct phrase start = phrase_printf("#define %.*s", (int)macro->name->length, macro->name->start);
    const char *line = reading->known->definitions;
    while ((line = strstr(line, start.text)) && !strchr(" (", line[strlen(start.text)]))
        line++;
    if (!line || macro->depth == DEEPEST_MACRO)
        return;
    struct directive definition = next_directive(&line);
    if (defines(&definition, macro->name))
        add_text(reading, &definition.tokens, macro);
    directive_free(&definition);
}

static void add_use(struct reading *reading, const struct use *use, bool has_default)
{
    if (!use->name->is_name || lexeme_among(use->name, OPERATOR_WORDS))
        return;
    char *const name = copy_bytes(use->name->start, use->name->length);
    if (is_open(reading, name, has_default))
        add_open(reading, name, use, has_default);
    if (!belongs_to_platform(name) && !asks_existence(use))
        add_hidden(reading, use);
    free(name);
}

static void add_tested(struct reading *reading, const struct directive *condition, const struct directive *next,
                       bool opens_file)
{
    const struct lexeme *const first = condition->tokens.items + 1, *const end = first - 1 + condition->tokens.count;
    for (const struct lexeme *token = first; token < end; token++) {
        const bool has_default = defines(next, token);
        if (strncmp(token->start, "__has_", strlen("__has_")) == 0) { /* its operand is no macro */
            while (token + 1 < end && !lexeme_among(token, ")"))
                token++;
        } else if (!has_default || !is_guard(next, opens_file)) {
            add_use(reading, &(struct use){token, first, end, NULL, 0}, has_default);
        }
    }
}

/* Counts through the choices like an odometer, in which 0 leaves a macro undefined. */
static void add_combinations(const struct reading *reading)
{
    for (size_t number = 1; reading->settings->to_try.count <= MOST_SETTINGS; number++) {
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
            words_add_once(&reading->settings->to_try, text_string(&setting));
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

void settings_add(struct settings *settings, const char *code, const struct known_macros *known)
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

void settings_free(struct settings *settings)
{
    words_free(&settings->to_try);
    words_free(&settings->defaulted);
    words_free(&settings->computed);
}
