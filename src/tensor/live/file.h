/* Files of histograms, which the Python package records in place of the elements. docs/reference.md gives the form. */
#ifndef ACTPREC_TENSOR_LIVE_FILE_H
#define ACTPREC_TENSOR_LIVE_FILE_H

#include "base/json.h"
#include "tensor/bins.h"
#include "tensor/live/recording.h"

struct recorded_counts {
    struct bins bins;
    uint64_t elements;
    bool estimated;      /* the patterns lack the elements' last bits */
    double scaled_to;    /* the elements were multiplied as for a format with this largest value; 0 if they were not */
    const json_t *peaks; /* each [step, magnitude, moment, inherited magnitude] that went beyond all before it */
};

struct recorded_tensor {
    const char *name;
    struct row_traits traits; /* the visitor takes its trend */
    struct recorded_counts counts;
    uint64_t elements;
    double counted_from;   /* `counts` leaves out smaller magnitudes, all but the largest */
    const json_t *recipes; /* for each recipe's name, a list of counts; may be NULL */
    bool has_steps;
};

/* Only a regular file can be one, since this reads its start. */
bool is_recorded_file(const char *path);

typedef bool recorded_visitor(void *context, const struct recorded_tensor *tensor, struct error *error);

/* Visits the tensors that the glob, which may be NULL, picks. An error names the file and the line. */
bool recorded_file_read(const char *path, const char *glob, struct recording *recording, recorded_visitor *visit,
                        void *context, struct error *error);

/* The caller frees the bins, on failure too. */
bool recorded_counts_read(json_t *object, struct recorded_counts *counts, struct error *error);

#endif
