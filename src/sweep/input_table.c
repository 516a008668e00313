#include "sweep/input_table.h"

#include <math.h>

bool input_table_add(void *context, const struct input_result *result)
{
    struct input_table *const table = context;
    if (!table->has_heading)
        fputs("x,computed,correct,ulp\n", table->out);
    table->has_heading = true;
    const struct classification *const classified = &result->classified;
    /* Errors are good to 1e-6 ULP, and digits far below that would be noise. */
    const double ulps = classified->ulps < 1e6 ? rint(classified->ulps * 1e7) / 1e7 : classified->ulps;
    fprintf(table->out, "%s,%s,%s,%s\n", digits_exact(result->x).text, digits_exact(result->y).text,
            digits_exact(classified->correct).text, classified->measured ? digits_exact(ulps).text : "");
    return !ferror(table->out);
}
