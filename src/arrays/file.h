/* The tensors of a .npy, .npz, .safetensors, shard index, raw or text file. The kind is told from the content. */
#ifndef ACTPREC_ARRAYS_FILE_H
#define ACTPREC_ARRAYS_FILE_H

#include "arrays/store.h"
#include "arrays/tensor.h"

struct tensor_choice {
    const char *glob;            /* picks tensors by name; NULL for all */
    const struct format *stored; /* of raw, void and unsigned elements; NULL if it is not known */
};

struct tensor_file {
    const char *name; /* the path, or "standard input" */
    struct tensor *tensors;
    size_t count;
    struct words notes;   /* what was skipped or assumed, to tell the user */
    struct words skipped; /* the names of the chosen tensors that hold no floats, or are scales */
    bool unmatched;       /* opening failed only because the glob picks nothing */
    struct store **stores;
    size_t store_count;
};

/* Finds at least one tensor, and none that is empty. "-" is standard input. An error names the file. Close the file on
 * failure too; `path` must outlive it. */
bool tensor_file_open(const char *path, struct tensor_choice choice, struct tensor_file *file, struct error *error);
/* The same for bytes in memory, which must outlive the file. With no folder to look in, it refuses a shard index. */
bool tensor_file_parse(struct bytes bytes, struct tensor_choice choice, struct tensor_file *file, struct error *error);
/* Drops the mapped pages from resident memory. They come back if they are read again. */
void tensor_file_release_pages(const struct tensor_file *file);
/* Call it after reading the elements: it fails if the file has been written to since it was opened. */
bool tensor_file_check_unchanged(const struct tensor_file *file, struct error *error);
void tensor_file_close(struct tensor_file *file);

#endif
