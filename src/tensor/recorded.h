/* Files of histograms, which the Python package records in place of the elements. docs/tensors.md gives the form. */
#ifndef ACTPREC_TENSOR_RECORDED_H
#define ACTPREC_TENSOR_RECORDED_H

#include "base/json.h"
#include "tensor/analysis.h"

struct recorded_tensor {
    json_t *line;
    const char *name;
    uint64_t elements;
    bool estimated;
    struct bins bins;
};

/* Only a regular file can be one, since this reads its start. */
bool is_recorded_file(const char *path);

typedef void recorded_visitor(void *context, const struct recorded_tensor *tensor);
/* Visits the tensors that the glob, which may be NULL, picks. An error names the file and the line. */
bool recorded_file_read(const char *path, const char *glob, recorded_visitor *visit, void *context,
                        struct error *error);

/* Fills in the figures of a result that has none yet. Every storage has a fixed scale. */
void recorded_tensor_cast(const struct tensor_analysis *analysis, const struct recorded_tensor *tensor,
                          struct tensor_result *result);

#endif
