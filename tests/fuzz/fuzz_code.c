/* Any text is either read or refused with a message, as pasted code, as a definition and as a Python file. This stops
 * short of a sweep, and so tries far more texts than fuzz_formula does. */
#include "base/memory.h"
#include "numerics/catalog/function.h"
#include "numerics/syntax/excerpt.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void read_code(struct function_choice choice, const char *impl, enum order order)
{
    struct function_list list;
    struct implementation implementation = {0};
    struct words notes = {0};
    struct error error = {0};
    if (function_list_select(&choice, &list, &error) &&
        function_implement(list.items, order, impl, NULL, &implementation, &error)) {
        expr_free(function_exact(list.items, order).expr);
        function_review_code(list.items, impl, NULL, &notes, &error);
    } else if (!error.message[0]) {
        abort();
    }
    words_free(&notes);
    implementation_free(&implementation);
    function_list_free(&list);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *const code = copy_bytes((const char *)bytes, size);
    const char *const param = size % 2 ? "alpha=0.5,flag=True,mode=tanh,limit=None" : NULL;
    read_code((struct function_choice){.fn = size % 3 ? "elu" : "reglu", .param = param}, code, ORDER_GRAD);
    read_code((struct function_choice){.def = code, .param = param}, NULL, ORDER_VALUE);
    struct error error;
    char *const excerpt = python_excerpt_of(code, "f", &error);
    if (excerpt)
        read_code((struct function_choice){.fn = "relu"}, excerpt, ORDER_VALUE);
    free(excerpt);
    free(code);
    return 0;
}
