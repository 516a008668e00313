/* NumPy's .npy: a magic string, a version, the header's length, the header, and the elements. The header is a Python
 * dict such as {'descr': '<f4', 'fortran_order': False, 'shape': (4, 6), }. */
#include "arrays/reader.h"

#include "base/memory.h"
#include "base/number.h"

#include <ctype.h>
#include <stdlib.h>

enum { VERSION_AT = 6, LENGTH_AT = 8, LONGEST_DESCR = 16 };

static const char *skip_space(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

/* What follows the key and its colon; "" if there is no such key. */
static const char *value_of(const char *header, const char *key)
{
    const char *const found = strstr(header, key);
    if (!found || !found[strlen(key)])
        return "";
    const char *const colon = skip_space(found + strlen(key) + 1);
    return *colon == ':' ? skip_space(colon + 1) : "";
}

static bool read_shape(const char *text, struct tensor *tensor)
{
    if (*text != '(')
        return false;
    for (text = skip_space(text + 1); *text != ')';) {
        if (!isdigit((unsigned char)*text) || tensor->rank == MAX_RANK)
            return false;
        char *end;
        tensor->shape[tensor->rank++] = strtoull(text, &end, 10);
        text = skip_space(end + (*end == 'L')); /* Python 2's long integers */
        if (*text != ',' && *text != ')')
            return false;
        text = skip_space(text + (*text == ','));
    }
    return true;
}

static bool read_dict(const char *header, struct tensor *tensor, char descr[LONGEST_DESCR])
{
    const char *const type = value_of(header, "descr"), *const order = value_of(header, "fortran_order");
    const bool quoted = *type == '\'' || *type == '"';
    if (quoted)
        snprintf(descr, LONGEST_DESCR, "%.*s", (int)size_min(strcspn(type + 1, "'\""), LONGEST_DESCR - 1), type + 1);
    else
        snprintf(descr, LONGEST_DESCR, "records");
    tensor->column_major = strncmp(order, "True", 4) == 0;
    return (quoted || *type == '[') && (tensor->column_major || strncmp(order, "False", 5) == 0) &&
           read_shape(value_of(header, "shape"), tensor);
}

/* Leaves `bytes` as the data. */
static bool read_header(struct bytes *bytes, struct tensor *tensor, char descr[LONGEST_DESCR], struct error *error)
{
    if (bytes->size < LENGTH_AT + 4)
        return fail_input(error, "the .npy header is truncated; save the file again");
    const int version = bytes->start[VERSION_AT];
    if (version < 1 || version > 3)
        return fail_input(error, "is of .npy version %d; versions 1 to 3 can be read", version);
    const size_t length_size = version == 1 ? 2 : 4, start = LENGTH_AT + length_size;
    const uint64_t length = little_endian(bytes->start + LENGTH_AT, length_size);
    if (length > MAX_HEADER_BYTES)
        return fail_input(error, "claims a header of %s bytes, over the limit of 100 MB", digits_grouped(length).text);
    if (length > bytes->size - start)
        return fail_input(error, "the .npy header is truncated; save the file again");
    char *const header = copy_bytes((const char *)bytes->start + start, length);
    const bool ok = read_dict(header, tensor, descr);
    free(header);
    *bytes = bytes_after(*bytes, start + length);
    return ok || fail_input(error,
                            "the .npy header is damaged: it needs descr, fortran_order and a shape of at most "
                            "%d axes",
                            MAX_RANK);
}

static bool fail_type(const char *descr, char kind, struct error *error)
{
    if (kind == 'O')
        return fail_pickle(error);
    if (kind == 'c')
        return fail_input(error, "holds complex numbers (%s); save x.real or abs(x)", descr);
    return fail_input(error, "holds '%s' elements, not floats of up to 64 bits; save x.astype('float32')%s", descr,
                      kind == 'i' ? ", or an unsigned view if they are bit patterns" : "");
}

bool read_npy(struct reader *reader, const char *name, struct bytes bytes, struct error *error)
{
    struct tensor tensor = {0};
    char descr[LONGEST_DESCR] = "";
    if (!read_header(&bytes, &tensor, descr, error))
        return false;
    const char *const type = descr + strspn(descr, "<>|=");
    const char kind = *type;
    uint64_t width = 0;
    const bool sized = kind && count_parse(type + 1, &width) && (width == 1 || width == 2 || width == 4 || width == 8);
    const bool readable =
        sized && (kind == 'f' || kind == 'V' || (kind == 'u' && (!name || reader_has_format_for(reader, width))));
    if (!readable && !name)
        return fail_type(descr, kind, error);
    if (!readable) {
        reader_skip(reader, name, "holds %s, not floats", kind == 'c' ? "complex numbers" : descr);
        return true;
    }
    tensor.width = width;
    tensor.big_endian = descr[0] == '>';
    tensor.data = bytes.start;
    tensor.doubles = kind == 'f' && width == 8;
    tensor.format = format_named(width == 2 ? "fp16" : "fp32");
    /* ml_dtypes saves its one-byte e5m2 as 'f1', which is no standard type. */
    const bool typed = kind == 'f' && width > 1;
    if (!tensor_check_size(&tensor, bytes.size, error) || !(typed || reader_type_patterns(reader, &tensor, error)))
        return false;
    reader_add(reader, name, &tensor);
    return true;
}
