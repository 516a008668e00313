#include "numerics/syntax/caret.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool fail_at(struct error *error, const char *source, size_t offset, const char *pattern, ...)
{
    enum { BEFORE = 60, AFTER = 30 };
    char cause[1024];
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(cause, sizeof cause, pattern, arguments);
    va_end(arguments);

    size_t start = offset;
    while (start > 0 && offset - start < BEFORE && source[start - 1] != '\n')
        start--;
    const size_t rest = strcspn(source + offset, "\r\n");
    const char *const before = start > 0 && source[start - 1] != '\n' ? "..." : "";
    char line[BEFORE + AFTER + 1] = {0};
    for (size_t i = 0; i < offset - start + size_min(rest, AFTER); i++)
        line[i] = iscntrl((unsigned char)source[start + i]) ? (char)' ' : source[start + i];
    return fail_input(error, "%s\n    %s%s%s\n    %*s^", cause, before, line, rest > AFTER ? "..." : "",
                      (int)(strlen(before) + offset - start), "");
}

bool fail_absurd_constant(struct error *error, const char *source, size_t offset)
{
    return fail_at(error, source, offset, "this constant is out of range: it must be 0, or from 2^-%d to 2^%d in size",
                   CONSTANT_EXPONENT_LIMIT, CONSTANT_EXPONENT_LIMIT);
}
