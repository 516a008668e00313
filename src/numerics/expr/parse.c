#include "numerics/expr/parse.h"

#include "numerics/expr/lower/lowering.h"

static bool parse_tree(const char *source, const struct reading *reading, struct tree *tree, struct error *error)
{
    struct text known = {0};
    text_add(&known, "pi e");
    for (size_t i = 0; i < reading->name_count; i++)
        text_printf(&known, " %s", reading->names[i].name);
    for (size_t i = 0; i < reading->parameters.names.count; i++)
        text_printf(&known, " %s", reading->parameters.names.items[i]);
    const bool ok = tree_parse(source, text_string(&known), tree, error);
    text_free(&known);
    return ok;
}

node_id expr_read(struct expr *expr, const char *source, const struct reading *reading, struct reading_choices *choices,
                  struct error *error)
{
    *choices = (struct reading_choices){0};
    struct tree tree;
    node_id root = NO_NODE;
    if (parse_tree(source, reading, &tree, error)) {
        struct lowering lowering = {
            .expr = expr, .tree = &tree, .reading = reading, .choices = choices, .error = error};
        root = lower_program(&lowering);
        lowering_free(&lowering);
    }
    tree_free(&tree);
    return root;
}

node_id expr_parse(struct expr *expr, const char *source, const struct binding *names, size_t name_count,
                   struct error *error)
{
    struct reading_choices choices;
    return expr_read(
        expr, source,
        &(struct reading){.names = names, .name_count = name_count, .incoming = NO_NODE, .stored = NO_NODE}, &choices,
        error);
}
