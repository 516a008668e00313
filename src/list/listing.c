#include "list/listing.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>

static char *variant_formula(const struct function *function, const char *variant, enum order order)
{
    struct implementation implementation;
    struct error error;
    const char *const text =
        function_implement(function, order, variant, NULL, &implementation, &error) ? implementation.text : "";
    char *const copy = copy_string(name_after(text, "auto(") ? "auto" : text);
    implementation_free(&implementation);
    return copy;
}

struct listed_function listed_function_for(const struct function *function)
{
    const char *const aliases = catalog_find(function->name)->aliases;
    struct listed_function listed = {
        .function = function, .aliases = aliases ? aliases : "", .variant_count = function_variant_count(function)};
    for (size_t i = 0; i < listed.variant_count; i++) {
        const char *const name = function_variant(function, i).name;
        listed.variants[i] = (struct listed_variant){name, variant_formula(function, name, ORDER_VALUE),
                                                     variant_formula(function, name, ORDER_GRAD)};
    }
    return listed;
}

void listed_function_free(struct listed_function *listed)
{
    for (size_t i = 0; i < listed->variant_count; i++) {
        free(listed->variants[i].value);
        free(listed->variants[i].grad);
    }
}
