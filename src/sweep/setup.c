#include "sweep/setup.h"

#include "sweep/data.h"
#include "sweep/kernel.h"

bool setup_open(const struct arguments *arguments, enum row_limit limit, struct progress *progress,
                struct sweep_setup *setup, struct words *notes, struct error *error)
{
    if (!sources_open(arguments, &setup->source, &setup->gradient_source, error))
        return false;
    if (setup->source && setup->source->note)
        words_add(notes, setup->source->note);
    if (setup->gradient_source && setup->gradient_source->note)
        words_add_once(notes, setup->gradient_source->note);
    struct request request = {.one_row = limit == ONE_ROW,
                              .source = setup->source,
                              .gradient_source = setup->gradient_source,
                              .progress = progress};
    arguments_lend(arguments, request.text);
    if (!data_open(arguments, &request, &setup->data, notes, error))
        return false;
    if (setup->data && limit == RESCALED_ROWS)
        data_as_distribution(setup->data, arguments, &request);
    return sweep_prepare(&request, &setup->sweep, error) || arguments_blame_source(arguments, error);
}

void setup_close(struct sweep_setup *setup)
{
    sweep_free(&setup->sweep);
    data_close(setup->data);
    if (setup->source)
        setup->source->destroy(setup->source);
    if (setup->gradient_source)
        setup->gradient_source->destroy(setup->gradient_source);
}
