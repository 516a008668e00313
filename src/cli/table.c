/* actprec table: one CSV line for each input. */
#include "cli/commands.h"
#include "cli/progress_bar.h"
#include "cli/study.h"

#include <math.h>
#include <unistd.h>

struct listing {
    FILE *out;
    const struct format *format;
};

static bool print_block(void *context, const struct block *block)
{
    const struct listing *const listing = context;
    for (size_t i = 0; i < block->n; i++) {
        const struct verdict verdict = judge_lane(listing->format, block, i);
        /* Errors are good to 1e-6 ULP, and digits far below that would be noise. */
        const double ulps = verdict.ulps < 1e6 ? rint(verdict.ulps * 1e7) / 1e7 : verdict.ulps;
        fprintf(listing->out, "%s,%s,%s,%s\n", digits_exact(block->x[i]).text, digits_exact(block->y[i]).text,
                digits_exact(verdict.correct).text, verdict.measured ? digits_exact(ulps).text : "");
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
        fputs("x,computed,correct,ulp\n", invocation->out);
        struct listing listing = {invocation->out, &study.sweep.rows->format};
        ok = sweep_visit(&study.sweep, study.sweep.rows, print_block, &listing, error);
    }
    study_close(&study);
    return ok;
}
