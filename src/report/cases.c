#include "report/cases.h"

#include "base/memory.h"

#include <stdlib.h>

void gate_cases_add(struct gate_cases *cases, struct gate_case added)
{
    APPEND(cases->items, cases->count, added);
    cases->failed += added.message != NULL;
}

char *gate_cases_outcome(const struct gate_cases *cases)
{
    for (size_t i = 0; i < cases->count; i++)
        if (cases->items[i].message)
            return string_printf("%s %s%s: %s", cases->headline, cases->failed > 1 ? "The first is " : "",
                                 cases->items[i].title, cases->items[i].message);
    return copy_string(cases->headline);
}

void gate_cases_take(struct gate_cases *cases, const char *check, struct gate_cases *more)
{
    for (size_t i = 0; i < more->count; i++) {
        struct gate_case moved = more->items[i];
        moved.group = copy_string(check);
        moved.title = string_printf("%s: %s", check, moved.title);
        free(more->items[i].group);
        free(more->items[i].title);
        gate_cases_add(cases, moved);
    }
    more->count = 0;
    gate_cases_free(more);
}

void gate_cases_free(struct gate_cases *cases)
{
    for (size_t i = 0; i < cases->count; i++) {
        free(cases->items[i].group);
        free(cases->items[i].title);
        free(cases->items[i].message);
        free(cases->items[i].account);
        words_free(&cases->items[i].notes);
    }
    free(cases->items);
    free(cases->headline);
    words_free(&cases->warnings);
}
