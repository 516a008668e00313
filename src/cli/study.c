#include "cli/study.h"

#include "cli/data.h"

bool study_open(const struct arguments *arguments, enum row_limit limit, struct progress *progress, struct study *study,
                struct error *error)
{
    *study = (struct study){0};
    struct request request = {.one_row = limit == ONE_ROW, .progress = progress};
    for (int i = 0; i < SETTING_COUNT; i++)
        request.text[i] = arguments->value[i];
    return data_open(arguments, &request, &study->data, error) && sweep_prepare(&request, &study->sweep, error);
}

void study_close(struct study *study)
{
    sweep_free(&study->sweep);
    data_close(study->data);
}
