/* The errors, limits and records that all of the lowering shares. */
#include "numerics/expr/lower/lowering.h"

#include "base/memory.h"
#include "numerics/syntax/libraries.h"

#include <stdlib.h>

enum { MAX_WORK = 1000 * 1000, MAX_CALL_DEPTH = 64, MAX_LOWERING_DEPTH = 7 * FORMULA_MAX_DEPTH };

static const char *const kind_names[] = {
    [VALUE_NONE] = "None",     [VALUE_STRING] = "text",      [VALUE_TUPLE] = "several values",
    [VALUE_TYPE] = "a type",   [VALUE_LIBRARY] = "a module", [VALUE_FUNCTION] = "a function",
    [VALUE_CLASS] = "a class", [VALUE_OBJECT] = "an object", [VALUE_AUTOGRAD] = "a function",
};

bool is_overwritten(const struct lowering *lowering, struct value value)
{
    return value.tensor && lowering->overwritten[value.tensor - 1];
}

struct value require_number(struct lowering *lowering, struct value value)
{
    if (value.kind == VALUE_FAILED)
        return value;
    if (value.kind == VALUE_BUILTIN || (value.kind == VALUE_OPAQUE && !value.text))
        return refuse_unknown(lowering, value.token, value.library != 0 && value.kind == VALUE_OPAQUE);
    if (value.kind == VALUE_OPAQUE)
        return refuse(lowering, value.token, "'%.100s' %s", value.token->text, value.text);
    if (value.kind != VALUE_NUMBER)
        return refuse(lowering, value.token, "this gives %s where one number is needed", kind_names[value.kind]);
    if (value.type == TYPE_OUTPUT)
        return refuse(lowering, value.token, "a value in the output's type can only be stored; convert it last");
    if (is_overwritten(lowering, value))
        return refuse(lowering, value.token,
                      "'%.100s' is read after a change in place, or a reshaping, under another name; write 't = t * a' "
                      "for 't *= a', and leave shapes alone",
                      value.token->text);
    return value;
}

bool lowering_in(const struct lowering *lowering, enum dialect dialect)
{
    return lowering->tree->dialect == dialect;
}

bool lowering_spend(struct lowering *lowering, const struct token *token, size_t work)
{
    lowering->work += work;
    return lowering->work <= MAX_WORK ||
           fail_at(lowering->error, lowering->tree->source, token->offset,
                   "with its calls and branches written out, the code has over a million steps; " RUN_IT_INSTEAD);
}

bool lowering_descend(struct lowering *lowering, const struct token *token)
{
    if (lowering->depth == MAX_LOWERING_DEPTH || lowering->frame->depth > MAX_CALL_DEPTH)
        return fail_at(lowering->error, lowering->tree->source, token->offset,
                       "calls are nested too deep, and recursion is not read; " RUN_IT_INSTEAD);
    if (!lowering_spend(lowering, token, 1))
        return false;
    lowering->depth++;
    return true;
}

void place_nodes(struct lowering *lowering, size_t first, const struct token *token)
{
    for (size_t id = first; id < lowering->expr->count; id++)
        lowering->expr->nodes[id].offset = (int32_t)token->offset;
}

size_t tensor_new(struct lowering *lowering)
{
    APPEND(lowering->overwritten, lowering->tensor_count, false);
    return lowering->tensor_count;
}

struct record *record_new(struct lowering *lowering)
{
    struct record *const record = allocate(1, sizeof *record);
    record->next = lowering->records;
    lowering->records = record;
    return record;
}

void record_add(struct record *record, const char *name, struct value value)
{
    APPEND(record->items, record->count, (struct variable){name, value, NULL});
}

void record_extend(struct record *record, const struct record *from)
{
    for (size_t i = 0; from && i < from->count; i++)
        APPEND(record->items, record->count, from->items[i]);
}

struct variable *record_find(const struct record *record, const char *name)
{
    for (size_t i = record->count; i-- > 0;)
        if (record->items[i].name && strcmp(record->items[i].name, name) == 0)
            return &record->items[i];
    return NULL;
}

void record_set(struct record *record, const char *name, struct value value)
{
    struct variable *const variable = record_find(record, name);
    if (variable)
        variable->value = value;
    else
        record_add(record, name, value);
}

/* A function that names no library works on its caller's tensors. */
static unsigned framework_of(const struct syntax *code, const struct frame *caller)
{
    if (module_mention(code->first, code->end, TRITON_MODULES))
        return LIBRARY_TRITON;
    if (module_mention(code->first, code->end, PYTORCH_MODULES))
        return LIBRARY_TORCH;
    return caller && caller->function ? caller->framework : 0;
}

struct frame frame_open(struct lowering *lowering, const struct syntax *function)
{
    const struct syntax *const code = function ? function : lowering->tree->root;
    struct frame frame = {.function = function, .variables = record_new(lowering), .path = NO_NODE};
    frame.depth = lowering->frame ? lowering->frame->depth + 1 : 0;
    const bool in_module = !function && lowering_in(lowering, DIALECT_PYTHON);
    frame.framework = in_module ? 0 : framework_of(code, lowering->frame);
    frame.is_kernel = frame.framework == LIBRARY_TRITON && token_find(code->first, code->end, "load");
    if (!frame.framework && lowering_in(lowering, DIALECT_PYTHON))
        frame.framework = LIBRARY_TORCH;
    return frame;
}

void lowering_free(struct lowering *lowering)
{
    while (lowering->records) {
        struct record *const record = lowering->records;
        lowering->records = record->next;
        free(record->items);
        free(record);
    }
    free(lowering->overwritten);
    free(lowering->words);
    free(lowering->arrays);
}
