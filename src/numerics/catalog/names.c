/* The names that frameworks give the catalogue's functions. */
#include "numerics/catalog/catalog.h"

#include "base/memory.h"
#include "base/names.h"

#include <ctype.h>
#include <string.h>

/* Names that mean more than their row. */
static const struct special_name {
    const char *names, *preset, *remark;
} special_names[] = {
    {"prelu", "0.25", NULL},
    {"rrelu", "11/48", "rrelu is measured as in evaluation, with the mean of its default slopes."},
    {"gelu_new new_gelu", NULL,
     "These figures are for gelu_tanh as a fused kernel writes it; transformers' own code for gelu_new is --impl "
     "transformers."},
    {"gelu_python_tanh gelu_accurate accurate_gelu", NULL,
     "These figures are for gelu_tanh as a fused kernel writes it; transformers' own code for this name is --impl "
     "transformers."},
    {"gelu_fast fast_gelu", NULL,
     "These figures are for gelu_tanh as a fused kernel writes it; transformers' own code for gelu_fast is --impl "
     "transformers_fast."},
    {"gelu_python", NULL,
     "These figures are for gelu as a fused kernel writes it; transformers' own code for gelu_python is --impl "
     "textbook."},
};

/* Only PyTorch's modules: jax.nn.gelu is another function. */
static const char *without_modules(const char *name)
{
    static const char *const modules[] = {"torch.", "nn.", "functional.", "f."};
    for (size_t i = 0; i < COUNT_OF(modules); i++)
        if (name_after(name, modules[i]))
            name = name_after(name, modules[i]);
    return name;
}

static const char *past_separators(const char *name)
{
    return name + strspn(name, "_-");
}

/* Whether `typed` spells the first word of `known`. Class names drop the underscores, and may end in "Activation". */
static bool spells(const char *typed, const char *known)
{
    while (*known && *known != ' ' && tolower((unsigned char)*typed) == *known) {
        known = past_separators(known + 1);
        typed = *known && *known != ' ' ? past_separators(typed + 1) : typed + 1;
    }
    return (!*known || *known == ' ') && (!*typed || name_in_list(typed, "activation ()"));
}

static bool spells_any(const char *name, const char *list)
{
    for (const char *word = list; word; word = strchr(word, ' ')) {
        word += *word == ' ';
        if (spells(without_modules(name), word))
            return true;
    }
    return false;
}

const struct activation *catalog_find(const char *name)
{
    for (size_t i = 0; i < catalog_size; i++)
        if (spells_any(name, catalog[i].name) || spells_any(name, catalog[i].aliases))
            return &catalog[i];
    return NULL;
}

static struct special_name special_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(special_names); i++)
        if (spells_any(name, special_names[i].names))
            return special_names[i];
    return (struct special_name){0};
}

const char *catalog_preset(const char *name)
{
    return special_name(name).preset;
}

const char *catalog_remark(const char *name)
{
    return special_name(name).remark;
}
