#include "cli/present.h"

#include "analysis/sweep/advice.h"
#include "analysis/sweep/breakdown.h"
#include "cli/progress_bar.h"
#include "output/sweep/json.h"
#include "output/sweep/text.h"

static bool by_range(const struct invocation *invocation)
{
    return invocation->arguments->value[OPTION_BY_RANGE] != NULL;
}

void present_prepare(const struct invocation *invocation, struct sweep *sweep)
{
    for (size_t i = 0; by_range(invocation) && i < sweep->row_count; i++) {
        sweep->rows[i].wants_bands = true;
        if (invocation->arguments->command == COMMAND_SWEEP)
            breakdown_prepare(sweep, &sweep->rows[i]);
    }
}

void present_sweep(const struct invocation *invocation, struct sweep *sweep)
{
    if (!wants_data(invocation))
        sweep_advise(sweep);
    progress_bar_stop();
    if (wants_data(invocation))
        write_data(invocation, sweep_json(sweep, by_range(invocation)), by_range(invocation) ? "by_range" : NULL);
    else
        sweep_write_text(invocation->out, sweep, by_range(invocation));
}
