#include "sweep/plot/page.h"

#include "base/memory.h"

#include <stdlib.h>

struct sweep_plots sweep_plots_of(const struct sweep *sweep)
{
    const struct sweep_plots plots = {bins_of(sweep), allocate(sweep->functions.count, sizeof *plots.saturations)};
    for (size_t i = 0; i < sweep->functions.count; i++)
        plots.saturations[i] = saturation_of(&(struct subject){sweep, &sweep->functions.items[i], 1});
    return plots;
}

void sweep_plots_free(const struct sweep *sweep, struct sweep_plots *plots)
{
    bins_free(sweep, plots->bins);
    for (size_t i = 0; plots->saturations && i < sweep->functions.count; i++)
        saturation_free(&plots->saturations[i]);
    free(plots->saturations);
}
