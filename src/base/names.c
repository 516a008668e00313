#include "base/names.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

enum { LONGEST_COMPARED = 48, SHORTEST_ABBREVIATION = 3, MOST_SLIPS = 3 };

static int folded(char c)
{
    return c == '-' ? '_' : c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

const char *name_after(const char *name, const char *prefix)
{
    for (; *prefix; name++, prefix++)
        if (folded(*name) != folded(*prefix))
            return NULL;
    return name;
}

bool names_equal(const char *a, const char *b)
{
    for (; *a && folded(*a) == folded(*b); a++)
        b++;
    return !*a && !*b;
}

bool name_in_list(const char *name, const char *list)
{
    if (!*name || strchr(name, ' '))
        return false;
    for (const char *word = list; word; word = strchr(word, ' ')) {
        word += *word == ' ';
        const char *const rest = name_after(word, name);
        if (rest && (*rest == ' ' || !*rest))
            return true;
    }
    return false;
}

/* Insertions, deletions, substitutions and swaps of neighbours each count one. */
static size_t edit_distance(const char *a, const char *b)
{
    const size_t rows = strnlen(a, LONGEST_COMPARED), columns = strnlen(b, LONGEST_COMPARED);
    size_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = size_min(size_min(cost[i - 1][j], cost[i][j - 1]) + 1,
                                  cost[i - 1][j - 1] + (folded(a[i - 1]) != folded(b[j - 1])));
            if (i > 1 && j > 1 && folded(a[i - 1]) == folded(b[j - 2]) && folded(a[i - 2]) == folded(b[j - 1]))
                cost[i][j] = size_min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

void suggestion_consider(struct suggestion *suggestion, const char *known)
{
    const size_t length = strlen(suggestion->typed);
    const bool abbreviates = length >= SHORTEST_ABBREVIATION && name_after(known, suggestion->typed);
    const size_t distance = edit_distance(suggestion->typed, known);
    /* One slip in three letters; in a shorter name, any change makes another word. */
    const bool near = abbreviates || distance <= size_min(length / 3, MOST_SLIPS);
    if (near && (!suggestion->nearest || distance < suggestion->distance)) {
        suggestion->nearest = known;
        suggestion->distance = distance;
    }
}

bool fail_unknown(struct error *error, const char *kind, const struct suggestion *suggestion, const char *remedy)
{
    if (!suggestion->nearest || !*suggestion->typed)
        return fail_input(error, "unknown %s '%.200s'. %s", kind, suggestion->typed, remedy);
    return fail_input(error, "unknown %s '%.200s'; did you mean '%s'? %s", kind, suggestion->typed, suggestion->nearest,
                      remedy);
}

bool name_choose(const char *typed, const char *kind, const char *const names[], size_t count, size_t *index,
                 struct error *error)
{
    for (*index = 0; *index < count; ++*index)
        if (names_equal(typed, names[*index]))
            return true;
    struct suggestion suggestion = {.typed = typed};
    struct text choices = {0};
    for (size_t i = 0; i < count; i++) {
        suggestion_consider(&suggestion, names[i]);
        text_printf(&choices, "%s%s", i ? ", " : "Choose from: ", names[i]);
    }
    fail_unknown(error, kind, &suggestion, text_string(&choices));
    text_free(&choices);
    return false;
}
