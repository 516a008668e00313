#include "list/listing.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/text.h"
#include "numerics/expr/derive.h"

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

struct format caller_format(void)
{
    struct format format = format_named("ieee_e6m9");
    snprintf(format.name, sizeof format.name, "dtype");
    return format;
}

bool routines_compile(const struct function *function, const char *impl, const char *grad_impl, const struct format *in,
                      struct piece_caches *caches, struct routines *routines, struct error *error)
{
    /* No order names the gradient in v, so that comes from the value. */
    static const enum order orders[INPUT_COUNT] = {ORDER_GRAD, ORDER_GRAD_UP, ORDER_VALUE};
    const struct arithmetic fp32 = {.kind = ARITHMETIC_FORMAT, .format = format_named("fp32")};
    *routines = (struct routines){.function = function, .input_count = function_input_count(function)};
    bool ok = true;
    for (int k = -1; ok && k < routines->input_count; k++) {
        struct implementation implementation;
        struct formula *const formula = &implementation.formula;
        ok = function_implement(function, k < 0 ? ORDER_VALUE : orders[k], impl, grad_impl, &implementation, error);
        if (ok && k == INPUT_V)
            formula->root = expr_autograd(formula->expr, formula->root, INPUT_V);
        if (ok)
            *(k < 0 ? &routines->value : &routines->gradient[k]) =
                program_compile(formula, &fp32, in, &fp32.format, caches);
        implementation_free(&implementation);
    }
    return ok;
}

void routines_free(struct routines *routines)
{
    program_free(&routines->value);
    for (int k = 0; k < INPUT_COUNT; k++)
        program_free(&routines->gradient[k]);
}
