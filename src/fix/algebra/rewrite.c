/* Matching only proposes values for a rule's variables. Since equal terms have one number, the left side can then be
 * built from them and looked for, so a wrong proposal costs time and nothing else. */
#include "fix/algebra/rewrite.h"

#include "base/memory.h"
#include "fix/algebra/convert.h"
#include "fix/algebra/rules.h"
#include "numerics/expr/parse.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum rule_kind { RULE_TIDIES, RULE_IS_IDENTITY, RULE_HOLDS_IN_PART };
enum { MOST_PROPOSALS = 48 };

struct parsed_rule {
    enum rule_kind kind;
    struct formula left, right;
    term_id pattern;
};

struct rulebook {
    struct terms *terms;
    struct parsed_rule *rules;
    term_id *tidied; /* by term; TERM_INVALID until it is known */
    size_t tidied_count;
};

/* TERM_INVALID where a variable has no value yet. */
struct proposal {
    term_id variable[INPUT_COUNT];
};

struct proposals {
    struct proposal items[MOST_PROPOSALS];
    int count;
};

static struct formula parse_side(const char *text, size_t length)
{
    struct expr *const expr = expr_new(SHARE_REPEATS);
    struct binding names[] = {{"a", NO_NODE}, {"b", NO_NODE}, {"c", NO_NODE}};
    for (enum input k = 0; k < INPUT_COUNT; k++)
        names[k].node = expr_input(expr, k);
    char *const side = copy_bytes(text, length);
    struct error error;
    const node_id root = expr_parse(expr, side, names, COUNT_OF(names), &error);
    assert(root != NO_NODE);
    free(side);
    return (struct formula){expr, root};
}

struct rulebook *rulebook_new(struct terms *terms)
{
    static const char *const signs[] = {
        [RULE_TIDIES] = " := ", [RULE_IS_IDENTITY] = " = ", [RULE_HOLDS_IN_PART] = " ~ "};
    static const term_id variables[INPUT_COUNT] = {TERM_VARIABLES, TERM_VARIABLES + 1, TERM_VARIABLES + 2};
    struct rulebook *const rulebook = allocate(1, sizeof *rulebook);
    *rulebook = (struct rulebook){.terms = terms, .rules = allocate(rewrite_rule_count, sizeof *rulebook->rules)};
    for (size_t i = 0; i < rewrite_rule_count; i++) {
        struct parsed_rule *const rule = &rulebook->rules[i];
        const char *const text = rewrite_rules[i].text, *const space = strchr(text, ' ');
        while (rule->kind < RULE_HOLDS_IN_PART && !strstr(text, signs[rule->kind]))
            rule->kind++;
        const char *const right = space + strlen(signs[rule->kind]);
        rule->left = parse_side(text, (size_t)(space - text));
        rule->right = parse_side(right, strlen(right));
        rule->pattern = term_split(terms, term_of_formula(terms, &rule->left, variables)).term;
    }
    return rulebook;
}

void rulebook_free(struct rulebook *rulebook)
{
    for (size_t i = 0; i < rewrite_rule_count; i++) {
        expr_free(rulebook->rules[i].left.expr);
        expr_free(rulebook->rules[i].right.expr);
    }
    free(rulebook->rules);
    free(rulebook->tidied);
    free(rulebook);
}

static bool is_variable(term_id pattern)
{
    return pattern >= TERM_VARIABLES && pattern < TERM_VARIABLES + INPUT_COUNT;
}

static void propose(struct proposals *out, struct proposal proposal)
{
    for (int i = 0; i < out->count; i++)
        if (memcmp(&out->items[i], &proposal, sizeof proposal) == 0)
            return;
    if (out->count < MOST_PROPOSALS)
        out->items[out->count++] = proposal;
}

static void match(struct terms *terms, term_id pattern, term_id target, struct proposal so_far, struct proposals *out);

/* A sum or a product that is being matched, item by item. */
struct list_match {
    struct terms *terms;
    enum op op;
    struct item wanted[MAX_ITEMS]; /* the pattern's items, with its bare variables last */
    int count;
    bool may_leave_items; /* true at the top of a rule */
    struct proposals *out;
};

/* The items of a term, seen as a sum or a product. A product's coefficient is one of them. */
static int items_as(struct terms *terms, enum op op, term_id a, struct item items[MAX_ITEMS + 1])
{
    const struct item core = op == OP_MUL ? term_split(terms, a) : (struct item){a, 1};
    const struct term *const term = terms->at[core.term];
    int count = term->op == op ? term->count : 1;
    for (int i = 0; i < count; i++)
        items[i] = term->op == op ? term->items[i] : (struct item){core.term, 1};
    if (core.weight != 1)
        items[count++] = (struct item){term_number(terms, core.weight), 1};
    return count;
}

/* What is left of a sum once an item is taken out. */
static term_id sum_without(struct terms *terms, term_id sum, int taken)
{
    struct item items[MAX_ITEMS + 1];
    const int count = items_as(terms, OP_ADD, sum, items);
    term_id kept[MAX_ITEMS];
    for (int i = 0; i < count; i++)
        kept[i] = i == taken ? TERM_ZERO : items[i].term;
    return count == 1 ? TERM_ZERO : term_rebuilt(terms, sum, kept);
}

/* `scale` is the multiple of the pattern that a sum holds, or 0 while no item has settled it. */
static void match_items(const struct list_match *list, int next, term_id rest, double scale, struct proposal so_far)
{
    struct terms *const terms = list->terms;
    if (next == list->count) {
        propose(list->out, so_far);
        return;
    }
    const struct item wanted = list->wanted[next];
    const double scale_or_one = scale != 0 ? scale : 1;
    const bool takes_rest = is_variable(wanted.term) && next == list->count - 1 && fabs(wanted.weight) == 1;
    if (takes_rest && list->op == OP_MUL)
        match(terms, wanted.term, term_product(terms, TERM_ONE, rest, (int)wanted.weight), so_far, list->out);
    else if (takes_rest && rest != TERM_ZERO)
        match(terms, wanted.term, term_scaled(terms, wanted.weight / scale_or_one, rest), so_far, list->out);
    struct item items[MAX_ITEMS + 1];
    const int count = takes_rest && !list->may_leave_items ? 0 : items_as(terms, list->op, rest, items);
    const bool is_rigid =
        !is_variable(wanted.term) && (wanted.term == TERM_ONE || terms->at[wanted.term]->op != OP_MUL);
    for (int i = 0; i < count; i++) {
        const double ratio = items[i].weight / wanted.weight, settled = is_rigid && scale == 0 ? ratio : scale_or_one;
        term_id target = items[i].term;
        const bool inverts = list->op == OP_MUL && ratio < 0 && is_variable(wanted.term);
        if ((list->op == OP_MUL && fabs(ratio) < 1) || (inverts && wanted.weight < 0))
            continue;
        if (list->op == OP_ADD && !is_rigid)
            target = term_scaled(terms, ratio / settled, target);
        else if (inverts)
            target = term_product(terms, TERM_ONE, target, -1);
        struct proposals found = {.count = 0};
        match(terms, wanted.term, target, so_far, &found);
        const int power = -(int)copysign(wanted.weight, items[i].weight);
        for (int k = 0; k < found.count; k++)
            match_items(list, next + 1,
                        list->op == OP_ADD ? sum_without(terms, rest, i)
                                           : term_product(terms, rest, items[i].term, power),
                        settled, found.items[k]);
    }
}

static void match_list(struct terms *terms, const struct term *pattern, term_id target, bool may_leave_items,
                       struct proposal so_far, struct proposals *out)
{
    struct list_match list = {.terms = terms, .op = pattern->op, .may_leave_items = may_leave_items, .out = out};
    for (int last = 0; last < 2; last++)
        for (int i = 0; i < pattern->count; i++)
            if (is_variable(pattern->items[i].term) == last)
                list.wanted[list.count++] = pattern->items[i];
    match_items(&list, 0, target, 0, so_far);
}

static void match_operands(struct terms *terms, const struct term *pattern, const struct term *target, int next,
                           struct proposal so_far, struct proposals *out)
{
    if (next == pattern->count) {
        propose(out, so_far);
        return;
    }
    struct proposals found = {.count = 0};
    match(terms, pattern->items[next].term, target->items[next].term, so_far, &found);
    for (int k = 0; k < found.count; k++)
        match_operands(terms, pattern, target, next + 1, found.items[k], out);
}

static void match(struct terms *terms, term_id pattern, term_id target, struct proposal so_far, struct proposals *out)
{
    const struct term *const wanted = terms->at[pattern];
    double number;
    if (is_variable(pattern)) {
        term_id *const value = &so_far.variable[pattern - TERM_VARIABLES];
        if (*value != TERM_INVALID && *value != target)
            return;
        *value = target;
        propose(out, so_far);
    } else if (term_is_number(terms, pattern, &number)) {
        if (pattern == target)
            propose(out, so_far);
    } else if (wanted->op == OP_ADD && wanted->count == 1) {
        match(terms, wanted->items[0].term, term_scaled(terms, 1 / wanted->items[0].weight, target), so_far, out);
    } else if (wanted->op == OP_ADD || wanted->op == OP_MUL) {
        match_list(terms, wanted, target, false, so_far, out);
    } else if (wanted->op == terms->at[target]->op) {
        match_operands(terms, wanted, terms->at[target], 0, so_far, out);
    }
}

/* What the rule makes of `root`, for each way in which it matches at `site`. Returns how many there are. */
static int apply_rule(struct terms *terms, const struct parsed_rule *rule, term_id root, term_id site,
                      term_id results[MOST_PROPOSALS])
{
    const struct term *const pattern = terms->at[rule->pattern], *const target = terms->at[site];
    /* A multiple of a sum is a product too. */
    const bool is_multiple = target->op == OP_ADD && target->count == 1;
    if (pattern->op != (is_multiple ? OP_MUL : target->op) ||
        (is_multiple && terms->at[target->items[0].term]->op != OP_ADD))
        return 0;
    struct proposals found = {.count = 0};
    if (pattern->op == OP_ADD || pattern->op == OP_MUL)
        match_list(terms, pattern, site, true, (struct proposal){{0}}, &found);
    else
        match(terms, rule->pattern, site, (struct proposal){{0}}, &found);
    int count = 0;
    for (int i = 0; i < found.count; i++) {
        const term_id left = term_of_formula(terms, &rule->left, found.items[i].variable),
                      right = term_of_formula(terms, &rule->right, found.items[i].variable);
        const term_id result = left == site && site == root ? right : term_replace(terms, root, left, right);
        if (result != root && result != TERM_INVALID)
            results[count++] = result;
    }
    return count;
}

term_id rewrite_tidily(struct rulebook *rulebook, term_id root)
{
    struct terms *const terms = rulebook->terms;
    while (rulebook->tidied_count <= (size_t)root)
        APPEND(rulebook->tidied, rulebook->tidied_count, TERM_INVALID);
    if (rulebook->tidied[root] != TERM_INVALID)
        return rulebook->tidied[root];
    rulebook->tidied[root] = root; /* so that a term which leads back to itself comes to an end */
    term_id items[MAX_ITEMS], results[MOST_PROPOSALS];
    for (int i = 0; i < terms->at[root]->count; i++)
        items[i] = rewrite_tidily(rulebook, terms->at[root]->items[i].term);
    term_id result = term_rebuilt(terms, root, items);
    for (size_t i = 0; result == root && rulebook->rules[i].kind == RULE_TIDIES; i++)
        if (apply_rule(terms, &rulebook->rules[i], root, root, results))
            result = results[0];
    result = result == root ? root : rewrite_tidily(rulebook, result);
    return rulebook->tidied[root] = result;
}

struct sites {
    term_id *items;
    size_t count;
};

static void add_sites(struct terms *terms, term_id id, struct sites *sites)
{
    const struct term *const term = terms->at[id];
    for (size_t i = 0; i < sites->count; i++)
        if (sites->items[i] == id)
            return;
    APPEND(sites->items, sites->count, id);
    for (int i = 0; i < term->count; i++)
        add_sites(terms, term->items[i].term, sites);
}

struct rewritten *rewrite_once(struct rulebook *rulebook, term_id root, size_t *count)
{
    struct sites sites = {0};
    struct rewritten *list = NULL;
    *count = 0;
    add_sites(rulebook->terms, root, &sites);
    for (size_t i = 0; i < rewrite_rule_count; i++) {
        const struct parsed_rule *const rule = &rulebook->rules[i];
        for (size_t k = 0; rule->kind != RULE_TIDIES && k < sites.count; k++) {
            term_id results[MOST_PROPOSALS];
            const int found = apply_rule(rulebook->terms, rule, root, sites.items[k], results);
            for (int j = 0; j < found; j++)
                APPEND(list, *count,
                       (struct rewritten){rewrite_tidily(rulebook, results[j]), rule->kind == RULE_IS_IDENTITY,
                                          rewrite_rules[i].why});
        }
    }
    free(sites.items);
    return list;
}
