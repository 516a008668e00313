/* --data: a tensor file as a sweep's inputs. */
#ifndef ACTPREC_CLI_DATA_H
#define ACTPREC_CLI_DATA_H

#include "cli/options.h"
#include "tensor/file.h"

struct data;

/* If --data is given, reads it and sets the request's histogram, data_name and input format. `*data` stays NULL if not.
 */
bool data_open(const struct arguments *arguments, struct request *request, struct data **data, struct error *error);
void data_close(struct data *data);

/* Reads --tensor and --stored. The choice may point to `stored`. */
bool tensor_choice_parse(const struct arguments *arguments, struct format *stored, struct tensor_choice *choice,
                         struct error *error);
/* Prints the first few on standard error, each after the subject, if there is one. */
void print_notes(const char *subject, const struct words *notes);

#endif
