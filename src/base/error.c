#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_set(struct error *error, enum status status, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    error->status = status;
    vsnprintf(error->message, sizeof error->message, pattern, arguments);
    va_end(arguments);
}

void error_prefix(struct error *error, const char *pattern, ...)
{
    char context[512];
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(context, sizeof context, pattern, arguments);
    va_end(arguments);
    const struct error cause = *error;
    error_set(error, cause.status, "%s: %s", context, cause.message);
}
