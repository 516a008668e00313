#include "cli/study.h"

#include "cli/data.h"
#include "cli/source.h"

bool study_open(const struct arguments *arguments, enum row_limit limit, struct progress *progress, struct study *study,
                struct error *error)
{
    *study = (struct study){0};
    if (!source_open(arguments, &study->source, error))
        return false;
    struct request request = {.one_row = limit == ONE_ROW, .source = study->source, .progress = progress};
    for (int i = 0; i < SETTING_COUNT; i++)
        request.text[i] = arguments->value[i];
    return data_open(arguments, &request, &study->data, error) && sweep_prepare(&request, &study->sweep, error);
}

void study_close(struct study *study)
{
    sweep_free(&study->sweep);
    data_close(study->data);
    if (study->source)
        study->source->destroy(study->source);
}
