#include "cli/data.h"

bool data_open(const struct arguments *arguments, struct request *request, struct data **data, struct error *error)
{
    (void)request;
    *data = NULL;
    return !arguments->value[OPTION_DATA] || fail_input(error, "--data is not in this build");
}

void data_close(struct data *data)
{
    (void)data;
}
