/* --data: a tensor file as a sweep's inputs. */
#ifndef ACTPREC_CLI_DATA_H
#define ACTPREC_CLI_DATA_H

#include "cli/options.h"

struct data;

/* If --data is given, reads it and sets the request's census, data_name and input format. `*data` stays NULL if not. */
bool data_open(const struct arguments *arguments, struct request *request, struct data **data, struct error *error);
void data_close(struct data *data);

#endif
