#include "kernels/cut.h"

#include "base/memory.h"
#include "base/text.h"
#include "kernels/preprocessed.h"

#include <stdlib.h>
#include <string.h>

void blank_launches(char *code)
{
    struct lexemes lexemes = lexemes_split(code, "");
    if (lexemes.count == 0)
        return;
    for (struct lexeme *at = lexemes.items, *end = at + lexemes.count; at < end; at++) {
        if (strncmp(at->start, "<<<", 3) != 0 || (at > lexemes.items && lexeme_among(at - 1, "operator")))
            continue;
        struct lexeme *closing = at;
        while (closing < end && (strncmp(closing->start, ">>>", 3) != 0 || closing->start[3] == '>'))
            closing++;
        for (; closing + 2 < end && at < closing + 3; at++)
            lexeme_blank(at);
    }
    free(lexemes.items);
}

struct declaration {
    const struct lexeme *first, *body, *end; /* its head ends at `body`: a brace, an equals sign or the end */
    bool reached;
};

/* A name that a declaration gives a meaning. */
struct declared {
    const struct lexeme *name;
    size_t declaration;
};

struct cutter {
    const struct lexeme *end;
    struct declaration *declarations;
    size_t declaration_count;
    struct declared *names; /* sorted once all are known */
    size_t name_count;
    struct words namespaces;
    size_t *pending, pending_count; /* reached, but not yet read */
};

/* The lexeme after the brackets that open here, or after this lexeme. */
static const struct lexeme *past_group(const struct lexeme *at, const struct lexeme *end)
{
    ptrdiff_t depth = 0;
    do
        depth += lexeme_among(at, "( [ {") - lexeme_among(at, ") ] }");
    while (++at < end && depth > 0);
    return at;
}

static const struct lexeme *past_angles(const struct lexeme *at, const struct lexeme *end)
{
    ptrdiff_t depth = 0;
    do {
        depth += lexeme_among(at, "<") - lexeme_among(at, ">");
        at = past_group(at, end);
    } while (at < end && depth > 0 && !lexeme_among(at, "; {"));
    return at;
}

/* The next lexeme of a declaration's outermost level, past template arguments and attributes. */
static const struct lexeme *next_outer(const struct lexeme *at, const struct lexeme *end)
{
    if (lexeme_among(at, "operator"))
        while (++at < end && !lexeme_among(at, "( ;"))
            continue;
    else if (lexeme_among(at, "__attribute__ alignas _Alignas decltype __declspec") && at + 1 < end)
        at = past_group(at + 1, end);
    else
        at = past_group(at, end);
    return at < end && lexeme_among(at, "<") ? past_angles(at, end) : at;
}

/* The macro of a missing header, used as a statement of its own with no semicolon. */
static bool is_lone_macro(const struct lexeme *first, const struct lexeme *next)
{
    return first->is_name && strspn(first->start, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == first->length &&
           next == past_group(first + 1, next) && next->is_name && lexeme_among(first + 1, "(");
}

/* A function ends with its body. A type, or a variable with a value, goes on to its semicolon. */
static struct declaration declaration_at(const struct lexeme *first, const struct lexeme *end)
{
    struct declaration found = {.first = first};
    bool is_function = false;
    const struct lexeme *at = first;
    for (; at < end && !lexeme_among(at, "; }") && !(at > first + 1 && is_lone_macro(first, at));
         at = next_outer(at, end)) {
        is_function |= !found.body && lexeme_among(at, "(");
        if (found.body || !lexeme_among(at, "{ ="))
            continue;
        found.body = at;
        if (is_function && lexeme_among(at, "{"))
            return (struct declaration){first, at, past_group(at, end), false};
    }
    found.end = at < end && (at == first || lexeme_among(at, ";")) ? at + 1 : at;
    found.body = found.body ? found.body : at;
    return found;
}

static void declare(struct cutter *cutter, const struct lexeme *name)
{
    if (name->is_name)
        APPEND(cutter->names, cutter->name_count, (struct declared){name, cutter->declaration_count});
}

/* A name counts as declared if it stands last before a bracket, a value or a separator. So does the class of a member
 * that is defined outside it, and every name in an enum or in a typedef's brackets. */
static void declare_names(struct cutter *cutter, const struct declaration *declaration)
{
    const struct lexeme *const end = declaration->end, *before = NULL;
    bool lists_names = false, in_value = false;
    for (const struct lexeme *at = declaration->first, *next; at < end; before = at, at = next) {
        next = next_outer(at, end);
        lists_names |= lexeme_among(at, "enum");
        in_value = (in_value || lexeme_among(at, "=")) && !lexeme_among(at, ",");
        const bool is_list =
            lexeme_among(at, "{") ? lists_names : lexeme_among(declaration->first, "typedef") && lexeme_among(at, "(");
        for (const struct lexeme *inner = at; is_list && inner < next; inner++)
            if (inner > at && lexeme_among(inner - 1, "{ , *"))
                declare(cutter, inner);
        const bool is_last = next < end && lexeme_among(next, "( [ { = , ; : final __attribute__");
        if (in_value || !is_last || lexeme_among(at, "const noexcept __attribute__ struct enum union final") ||
            (before && lexeme_among(before, "->")))
            continue;
        declare(cutter, at);
        if (at - declaration->first >= 2 && lexeme_among(at - 1, "::") && !lexeme_in(at - 2, &cutter->namespaces))
            for (const struct lexeme *owner = declaration->first; owner < at; owner = next_outer(owner, at))
                if (next_outer(owner, at) == at - 1)
                    declare(cutter, owner);
        if (lexeme_among(next, "(") && !lexeme_among(declaration->first, "typedef"))
            return;
    }
}

/* Passes `namespace a::b {` and `extern "C" {`, whose declarations are at the top level too. */
static const struct lexeme *past_opening(struct cutter *cutter, const struct lexeme *first)
{
    const struct lexeme *at = first + (lexeme_among(first, "inline") && first + 1 < cutter->end);
    if (lexeme_among(at, "extern") && at + 2 < cutter->end && *at[1].start == '"' && lexeme_among(at + 2, "{"))
        return at + 3;
    if (!lexeme_among(at, "namespace"))
        return lexeme_among(first, "}") ? first + 1 : first;
    while (++at < cutter->end && !lexeme_among(at, "{ = ;"))
        if (at->is_name)
            lexeme_add_to(at, &cutter->namespaces);
    return at < cutter->end && lexeme_among(at, "{") ? at + 1 : first;
}

static void find_declarations(struct cutter *cutter, const struct lexeme *at)
{
    while (at < cutter->end) {
        const struct lexeme *const inside = past_opening(cutter, at);
        if (at->is_library || inside != at) {
            at = inside == at ? at + 1 : inside;
            continue;
        }
        const struct declaration declaration = declaration_at(at, cutter->end);
        declare_names(cutter, &declaration);
        APPEND(cutter->declarations, cutter->declaration_count, declaration);
        at = declaration.end;
    }
}

static int compare_names(const void *a, const void *b)
{
    return lexeme_compare(((const struct declared *)a)->name, ((const struct declared *)b)->name);
}

/* The first entry with this name, or the end. */
static const struct declared *look_up(const struct cutter *cutter, const struct lexeme *name)
{
    const struct declared key = {name, 0};
    const struct declared *found =
        cutter->name_count ? bsearch(&key, cutter->names, cutter->name_count, sizeof key, compare_names) : NULL;
    while (found && found > cutter->names && compare_names(found - 1, &key) == 0)
        found--;
    return found;
}

/* Such a head, as that of a launcher of torch::Tensor, can neither compile nor be the overload that is meant. */
static bool uses_missing_namespace(const struct cutter *cutter, const struct declaration *declaration)
{
    const bool is_template = lexeme_among(declaration->first, "template");
    for (const struct lexeme *at = declaration->first; at + 1 < declaration->body; at++) {
        const bool is_scope =
            lexeme_among(at + 1, "::") || (at > declaration->first && lexeme_among(at - 1, "namespace"));
        const bool is_outermost = at == declaration->first || !lexeme_among(at - 1, ":: typename");
        if (!at->is_name || !is_scope || !is_outermost || lexeme_in(at, &cutter->namespaces) || look_up(cutter, at))
            continue;
        bool is_parameter = false;
        for (const struct lexeme *earlier = declaration->first + 1; is_template && earlier < at; earlier++)
            is_parameter |= lexeme_compare(earlier, at) == 0 && lexeme_among(earlier - 1, "typename class");
        if (!is_parameter && !lexeme_among(at, "using const inline static constexpr"))
            return true;
    }
    return false;
}

static void reach(struct cutter *cutter, size_t index)
{
    struct declaration *const declaration = &cutter->declarations[index];
    if (declaration->reached || uses_missing_namespace(cutter, declaration))
        return;
    declaration->reached = true;
    APPEND(cutter->pending, cutter->pending_count, index);
}

/* Every declaration of a name is kept, since to drop an overload or a specialisation could change what is called. */
static void reach_from(struct cutter *cutter, const struct lexeme *first, const struct lexeme *end)
{
    for (const struct lexeme *at = first; at < end; at++) {
        if (!at->is_name || (at > first && lexeme_among(at - 1, ". ->")))
            continue;
        for (const struct declared *entry = look_up(cutter, at);
             entry && entry < cutter->names + cutter->name_count && lexeme_compare(entry->name, at) == 0; entry++)
            reach(cutter, entry->declaration);
    }
}

/* These take effect without being named. */
static bool is_always_kept(const struct cutter *cutter, const struct declaration *declaration)
{
    const struct lexeme *const first = declaration->first;
    if (lexeme_among(first, "using") && first + 2 < declaration->end && lexeme_among(first + 1, "namespace"))
        return lexeme_in(first + 2, &cutter->namespaces);
    for (const struct lexeme *at = first; at < declaration->body; at++)
        if (lexeme_among(at, "operator constructor"))
            return true;
    return false;
}

void blank_unreached(char *code, const char *own_folder)
{
    struct lexemes lexemes = lexemes_split(code, own_folder);
    if (lexemes.count == 0)
        return;
    struct cutter cutter = {.end = lexemes.items + lexemes.count};
    find_declarations(&cutter, lexemes.items);
    if (cutter.name_count)
        qsort(cutter.names, cutter.name_count, sizeof *cutter.names, compare_names);
    for (const struct lexeme *at = lexemes.items; at < cutter.end; at++)
        if (at->is_wrapper)
            reach_from(&cutter, at, at + 1);
    for (size_t i = 0; i < cutter.declaration_count; i++)
        if (is_always_kept(&cutter, &cutter.declarations[i]))
            reach(&cutter, i);
    for (size_t i = 0; i < cutter.pending_count; i++)
        reach_from(&cutter, cutter.declarations[cutter.pending[i]].first, cutter.declarations[cutter.pending[i]].end);
    for (size_t i = 0; i < cutter.declaration_count; i++) {
        const struct declaration *const each = &cutter.declarations[i];
        for (const struct lexeme *at = each->first; !each->reached && at < each->end; at++)
            if (!at->is_library)
                lexeme_blank(at);
    }
    words_free(&cutter.namespaces);
    free(cutter.declarations);
    free(cutter.names);
    free(cutter.pending);
    free(lexemes.items);
}
