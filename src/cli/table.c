/* actprec table: one CSV line for each input. */
#include "cli/commands.h"
#include "cli/progress_bar.h"
#include "cli/study.h"

#include <math.h>
#include <unistd.h>

struct listing {
    FILE *out;
    const struct format *format;
    const char *heading; /* held back until there is a result, so that an error leaves no output */
};

static bool print_block(void *context, const struct block *block)
{
    struct listing *const listing = context;
    fputs(listing->heading, listing->out);
    listing->heading = "";
    for (size_t i = 0; i < block->n; i++) {
        const struct classification classified = classify_lane(listing->format, block, i);
        /* Errors are good to 1e-6 ULP, and digits far below that would be noise. */
        const double ulps = classified.ulps < 1e6 ? rint(classified.ulps * 1e7) / 1e7 : classified.ulps;
        fprintf(listing->out, "%s,%s,%s,%s\n", digits_exact(block->x[i]).text, digits_exact(block->y[i]).text,
                digits_exact(classified.correct).text, classified.measured ? digits_exact(ulps).text : "");
    }
    return !ferror(listing->out);
}

bool command_table_of_inputs(struct invocation *invocation, struct error *error)
{
    struct study study;
    bool ok = study_open(invocation->arguments, ONE_ROW, invocation->progress, &study, error);
    if (isatty(fileno(invocation->out)))
        progress_bar_stop();
    if (ok) {
        struct listing listing = {invocation->out, &study.sweep.rows->format, "x,computed,correct,ulp\n"};
        ok = sweep_visit(&study.sweep, study.sweep.rows, print_block, &listing, error);
    }
    study_close(&study);
    return ok;
}
