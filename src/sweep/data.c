#include "sweep/data.h"

#include "arrays/histogram.h"
#include "base/memory.h"
#include "base/number.h"

#include <stdlib.h>

struct data {
    struct format format;
    struct tensor_histogram histogram;
    struct distribution distribution;
};

bool tensor_choice_parse(const struct arguments *arguments, struct format *stored, struct tensor_choice *choice,
                         struct error *error)
{
    const char *const text = arguments->value[OPTION_STORED];
    *choice = (struct tensor_choice){arguments->value[OPTION_TENSOR], text ? stored : NULL};
    return !text || format_parse(text, stored, error) || fail_within(error, "--stored");
}

static void note_changes(const struct data *data, struct words *notes)
{
    const struct histogram *const histogram = &data->histogram.histogram;
    const uint64_t clipped = histogram->clipped[0] + histogram->clipped[1];
    if (histogram->nonfinite)
        APPEND(notes->items, notes->count,
               string_printf("infinite or NaN elements left out: %s", digits_grouped(histogram->nonfinite).text));
    if (clipped)
        APPEND(notes->items, notes->count,
               string_printf("elements that saturate in %s, the format of the inputs: %s", data->format.name,
                             digits_grouped(clipped).text));
}

static bool take_histogram(struct tensor_file *file, struct request *request, struct data *data, struct words *notes,
                           struct error *error)
{
    data->format = tensor_file_format(file);
    if (!request->text[OPTION_IN])
        request->text[OPTION_IN] = data->format.name;
    else if (!format_parse(request->text[OPTION_IN], &data->format, error))
        return fail_within(error, "--in");
    if (!tensor_histogram_take(file, &data->format, request->progress, &data->histogram, error))
        return false;
    request->histogram = &data->histogram.histogram;
    request->data_name = file->name;
    note_changes(data, &file->notes);
    for (size_t i = 0; i < file->notes.count; i++)
        APPEND(notes->items, notes->count, string_printf("%s: %s", file->name, file->notes.items[i]));
    return true;
}

bool data_open(const struct arguments *arguments, struct request *request, struct data **data, struct words *notes,
               struct error *error)
{
    char *const *const value = arguments->value;
    *data = NULL;
    if (!value[OPTION_DATA]) {
        const int idle = value[OPTION_TENSOR] ? OPTION_TENSOR : OPTION_STORED;
        return !value[idle] || value[OPTION_OUTPUTS] ||
               fail_input(error, "--%s '%.200s' describes a file; name one with --data", option_table[idle].name,
                          value[idle]);
    }
    *data = allocate(1, sizeof **data);
    struct format stored;
    struct tensor_choice choice;
    struct tensor_file file = {0};
    const bool ok = tensor_choice_parse(arguments, &stored, &choice, error) &&
                    (tensor_file_open(value[OPTION_DATA], choice, &file, error) || fail_within(error, "--data")) &&
                    take_histogram(&file, request, *data, notes, error) && tensor_file_check_unchanged(&file, error);
    tensor_file_close(&file);
    return ok;
}

void data_as_distribution(struct data *data, const struct arguments *arguments, struct request *request)
{
    const struct histogram *const histogram = request->histogram;
    if (histogram->count == 0 || request->text[OPTION_DIST]) /* sweep_prepare refuses both */
        return;
    data->distribution = distribution_of_data(histogram->values, histogram->before, histogram->count);
    request->distribution = &data->distribution;
    request->histogram = NULL;
    /* Rescaled data leaves its own format's range. This one has fp32's, and places a threshold to 0.1%. */
    if (!arguments->value[OPTION_IN])
        request->text[OPTION_IN] = "tf32";
}

void data_close(struct data *data)
{
    if (data)
        tensor_histogram_free(&data->histogram);
    free(data);
}
