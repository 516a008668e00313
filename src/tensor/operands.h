/* One step's files, and their tensors paired up: each x with its u and its incoming gradient. */
#ifndef ACTPREC_TENSOR_OPERANDS_H
#define ACTPREC_TENSOR_OPERANDS_H

#include "tensor/analysis.h"

enum operand_role { ROLE_X, ROLE_UP, ROLE_INCOMING, ROLES };

struct operands {
    const struct tensor *of[ROLES]; /* NULL where there is none; under --up halves, u's is x's */
    struct tensor result;           /* x's name and format, with the shape of what is stored */
};

struct step_files {
    struct tensor_file files[ROLES];
    struct words paths[ROLES];
    const struct tensor **partners[ROLES]; /* for each of x's tensors; NULL for a role that no file fills */
};

/* Checks that the tensors pair. Close the files on failure too. */
bool step_files_open(const struct tensor_analysis *analysis, size_t step, struct step_files *files,
                     struct error *error);
void step_files_close(struct step_files *files);

struct operands step_files_operands(const struct step_files *files, const struct quantity *quantity, size_t index);

#endif
