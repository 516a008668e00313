/* What the readers of each kind of file share. Their errors leave out the file's name. */
#ifndef ACTPREC_ARRAYS_READER_H
#define ACTPREC_ARRAYS_READER_H

#include "arrays/file.h"

enum { MAX_HEADER_BYTES = 100000000 };

struct reader {
    struct tensor_file *file;
    struct tensor_choice choice;
    const char *path; /* NULL for bytes that have no folder */
    struct words unchosen_names;
};

/* An empty store that lasts as long as the file. */
struct store *reader_store(struct reader *reader);
/* Whether the choice takes a tensor of this name. */
bool reader_chooses(const struct reader *reader, const char *name);
/* Whether to read it: it is chosen, or may be the scale of one that is. */
bool reader_wants(struct reader *reader, const char *name);
void reader_note(struct reader *reader, const char *pattern, ...) PRINTF_LIKE(2, 3);
/* Notes "skipped 'NAME', which REASON". */
void reader_skip(struct reader *reader, const char *name, const char *pattern, ...) PRINTF_LIKE(3, 4);
/* Adds a copy of the tensor under a name, which may be NULL; an empty tensor is only noted. */
void reader_add(struct reader *reader, const char *name, const struct tensor *tensor);
/* Gives a tensor of bit patterns the choice's format, if its elements can be of that format. */
bool reader_type_patterns(const struct reader *reader, struct tensor *tensor, struct error *error);
/* Whether the choice's format is one that fills elements of this width. */
bool reader_has_format_for(const struct reader *reader, size_t width);
/* Sets the count from the shape, and checks that the elements fill `size` bytes. */
bool tensor_check_size(struct tensor *tensor, uint64_t size, struct error *error);
bool fail_pickle(struct error *error);

#define UTF8_BOM "\xef\xbb\xbf"
#define NPY_MAGIC "\x93NUMPY"

/* `name` is that of an archive's member, which is skipped if it holds no floats; NULL for a file of its own. */
bool read_npy(struct reader *reader, const char *name, struct bytes bytes, struct error *error);
bool read_npz(struct reader *reader, struct bytes bytes, struct error *error);
bool read_safetensors(struct reader *reader, struct bytes bytes, struct error *error);
bool read_shard_index(struct reader *reader, struct bytes bytes, struct error *error);
bool read_text(struct reader *reader, struct bytes bytes, struct error *error);
/* Once all are read, joins each FP8 tensor to its scale, and drops the scales. */
bool apply_scales(struct reader *reader, struct error *error);
/* Whether this could be the name of the scale of a tensor that the reader chooses. */
bool may_scale(const struct reader *reader, const char *name);
/* Whether the bytes start as text does, in UTF-8, UTF-16 or a one-byte encoding. */
bool looks_like_text(struct bytes bytes);

#endif
