#include "sweep/words/told.h"

#include "base/memory.h"

#include <stdlib.h>

/* Whether the finding may stand in one sentence with others, given the same clause. */
static bool is_alike(const struct sweep *sweep, const struct row_finding *a, const struct row_finding *b)
{
    const struct row_spec *const first = a->row->spec, *const second = b->row->spec;
    const bool is_note = a->severity == SEVERITY_NOTE && finding_traits[a->kind].about == CLASS_COUNT;
    return a->kind == b->kind && a->severity == b->severity && first->order == second->order &&
           (!sweep->all_variants || first->variant == second->variant) &&
           (is_note || finding_traits[a->kind].blame != BLAME_FORMULA ||
            strcmp(first->format.name, second->format.name) == 0);
}

struct indices {
    size_t *items;
    size_t count;
};

static void tell(struct telling *telling, const struct row_finding *finding, struct indices *of_function)
{
    char *const clause = finding_clause(telling->sweep, finding);
    for (size_t i = 0; i < of_function->count; i++) {
        struct told_finding *const told = &telling->items[of_function->items[i]];
        if (is_alike(telling->sweep, told->worst, finding) && strcmp(told->clause, clause) == 0) {
            told->rows = grow(told->rows, told->row_count, sizeof(struct row *));
            told->rows[told->row_count++] = finding->row;
            free(clause);
            return;
        }
    }
    struct told_finding told = {finding, clause, grow(NULL, 0, sizeof(struct row *)), 1, false};
    told.rows[0] = finding->row;
    APPEND(of_function->items, of_function->count, telling->count);
    telling->items[telling->count++] = told;
}

struct telling telling_of(const struct sweep *sweep, const struct row_findings *findings)
{
    const struct function_list *const functions = &sweep->functions;
    struct telling telling = {.sweep = sweep, .ranked = findings};
    telling.items = allocate(findings->count + 1, sizeof *telling.items);
    struct indices *const of_function = allocate(functions->count, sizeof *of_function);
    for (size_t i = 0; i < findings->count; i++)
        tell(&telling, &findings->items[i], &of_function[findings->items[i].row->spec->function - functions->items]);
    for (size_t i = 0; i < functions->count; i++)
        free(of_function[i].items);
    free(of_function);
    return telling;
}

void telling_free(struct telling *telling)
{
    for (size_t i = 0; i < telling->count; i++) {
        free(telling->items[i].clause);
        free(telling->items[i].rows);
    }
    free(telling->items);
}

/* Whether the finding holds in every arithmetic of each format that it names. */
static bool covers_groups(const struct sweep *sweep, const struct told_finding *told, const struct words *formats)
{
    size_t rows = 0;
    for (struct group group = {0}; next_group(sweep, told_function(told), &group);)
        if (group.lead->spec->order == told->worst->row->spec->order &&
            words_hold(formats, group.lead->spec->format.name))
            rows += group.count;
    return rows == told->row_count;
}

char *told_scope(const struct sweep *sweep, const struct told_finding *told)
{
    const struct row_spec *const spec = told->worst->row->spec;
    struct words formats = {0}, arithmetics = {0};
    for (size_t i = 0; i < told->row_count; i++) {
        char *const arithmetic = arithmetic_words(told->rows[i]->spec);
        words_add_once(&formats, told->rows[i]->spec->format.name);
        words_add_once(&arithmetics, arithmetic);
        free(arithmetic);
    }
    struct text scope = {0};
    text_add(&scope, spec->order == ORDER_VALUE ? "" : "the ");
    text_add_list(&scope, &formats, "and");
    if (spec->order != ORDER_VALUE)
        text_printf(&scope, " %s", order_words(spec->order));
    const bool blames_formula = finding_traits[told->worst->kind].blame == BLAME_FORMULA;
    if (blames_formula && spec->implementation.text && arithmetics.count == 1 && !covers_groups(sweep, told, &formats))
        text_printf(&scope, " with %s", arithmetics.items[0]);
    if (blames_formula && spec->variant)
        text_printf(&scope, " and --impl %s", spec->variant);
    words_free(&formats);
    words_free(&arithmetics);
    return text_take(&scope);
}

char *told_sentence(const struct sweep *sweep, const struct told_finding *told)
{
    char *const scope = told_scope(sweep, told);
    char *const sentence = string_printf(
        "%s %s, %s.", told->worst->severity == SEVERITY_REMOTE && told->worst->weighed ? "A remote fault: in" : "In",
        scope, told->clause);
    free(scope);
    return sentence;
}
