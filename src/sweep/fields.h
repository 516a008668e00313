/* A sweep's rows as JSON. */
#ifndef ACTPREC_SWEEP_FIELDS_H
#define ACTPREC_SWEEP_FIELDS_H

#include "base/json.h"
#include "report/report.h"
#include "sweep/sweep.h"

json_t *parameters_json(const struct function *function);
/* The fields that say which row it is. */
json_t *row_identity_json(const struct row_spec *spec);
json_t *row_json(const struct sweep *sweep, const struct row *row);
struct row_source sweep_rows(const struct sweep *sweep);

/* The variant's name, or "exact" or "external". */
const char *row_impl_name(const struct row_spec *spec);

#endif
