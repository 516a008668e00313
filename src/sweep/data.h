/* --data: a tensor file as a sweep's inputs. */
#ifndef ACTPREC_SWEEP_DATA_H
#define ACTPREC_SWEEP_DATA_H

#include "arrays/file.h"
#include "options/arguments.h"
#include "sweep/sweep.h"

struct data;

/* If --data is given, reads it and sets the request's histogram, data_name and input format. `*data` stays NULL if not.
 */
bool data_open(const struct arguments *arguments, struct request *request, struct data **data, struct words *notes,
               struct error *error);
/* Makes the request sweep every input, weighed by the data, so that the data can be rescaled. */
void data_as_distribution(struct data *data, const struct arguments *arguments, struct request *request);
void data_close(struct data *data);

/* Reads --tensor and --stored. The choice may point to `stored`. */
bool tensor_choice_parse(const struct arguments *arguments, struct format *stored, struct tensor_choice *choice,
                         struct error *error);

#endif
