#include "sweep/setup.h"

#include "base/names.h"
#include "sweep/data.h"
#include "sweep/kernel.h"

bool setup_open(const struct arguments *arguments, enum row_limit limit, struct progress *progress,
                struct sweep_setup *setup, struct words *notes, struct error *error)
{
    if (!source_open(arguments, &setup->source, error))
        return false;
    if (setup->source && setup->source->note)
        words_add(notes, setup->source->note);
    struct request request = {.one_row = limit == ONE_ROW, .source = setup->source, .progress = progress};
    arguments_lend(arguments, request.text);
    if (!data_open(arguments, &request, &setup->data, notes, error))
        return false;
    if (setup->data && limit == RESCALED_ROWS)
        data_as_distribution(setup->data, arguments, &request);
    if (sweep_prepare(&request, &setup->sweep, error))
        return true;
    return arguments->python_code && name_after(error->message, "--impl") &&
           fail_within(error, "--source %.200s", arguments->value[OPTION_SOURCE]);
}

void setup_close(struct sweep_setup *setup)
{
    sweep_free(&setup->sweep);
    data_close(setup->data);
    if (setup->source)
        setup->source->destroy(setup->source);
}
