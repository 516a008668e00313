/* NumPy's .npz: a zip of .npy files. The chosen members are unpacked, end to end, into one store. */
#include "arrays/reader.h"

#include "base/memory.h"
#include "base/number.h"

#include <stdlib.h>
#include <zip.h>

enum { UNPACK_SIZE = 1 << 16, MOST_DEFLATION = 1032 /* the limit of the deflate format */ };

struct zip_member {
    char *name;
    size_t offset, size;
};

struct unpacking {
    zip_t *archive;
    size_t archive_size;
    struct store *store;
    struct zip_member *members;
    size_t count;
    uint64_t packed; /* by the members so far */
};

static bool ends_with(const char *text, const char *ending)
{
    return strlen(text) >= strlen(ending) && strcasecmp(text + strlen(text) - strlen(ending), ending) == 0;
}

static bool unpack(struct unpacking *unpacking, const zip_stat_t *entry, struct error *error)
{
    if (entry->comp_size > unpacking->archive_size - unpacking->packed ||
        entry->size / MOST_DEFLATION > entry->comp_size)
        return fail_input(error, "claims %s bytes, more than the archive can hold", digits_grouped(entry->size).text);
    unpacking->packed += entry->comp_size;
    zip_file_t *const member = zip_fopen_index(unpacking->archive, entry->index, 0);
    if (!member)
        return fail_input(error, "cannot be unpacked: %s", zip_strerror(unpacking->archive));
    unsigned char buffer[UNPACK_SIZE];
    uint64_t total = 0;
    bool ok = true;
    for (zip_int64_t got; ok && (got = zip_fread(member, buffer, sizeof buffer)) != 0; total += (uint64_t)got) {
        if (got < 0)
            ok = fail_input(error, "is damaged: %s", zip_file_strerror(member));
        else if (total == 0 && !bytes_start_with((struct bytes){buffer, (size_t)got}, NPY_MAGIC))
            ok = fail_input(error, "is not a .npy array");
        else if (total + (uint64_t)got > entry->size)
            ok = fail_input(error, "is longer than the archive's directory says");
        else
            ok = store_add(unpacking->store, buffer, (size_t)got, error);
    }
    zip_fclose(member);
    return ok && (total == entry->size || fail_input(error, "is truncated"));
}

static bool unpack_if_chosen(struct reader *reader, struct unpacking *unpacking, uint64_t index, struct error *error)
{
    zip_stat_t entry;
    if (zip_stat_index(unpacking->archive, index, 0, &entry) != 0)
        return fail_input(error, "the archive is damaged: %s", zip_strerror(unpacking->archive));
    if (ends_with(entry.name, "data.pkl"))
        return fail_pickle(error);
    if (!ends_with(entry.name, ".npy")) {
        reader_skip(reader, entry.name, "is not a .npy array");
        return true;
    }
    char *const name = copy_bytes(entry.name, strlen(entry.name) - strlen(".npy"));
    if (!reader_wants(reader, name)) {
        free(name);
        return true;
    }
    APPEND(unpacking->members, unpacking->count, (struct zip_member){name, unpacking->store->bytes.size, entry.size});
    return unpack(unpacking, &entry, error) || fail_within(error, "member '%.200s'", name);
}

static zip_t *open_archive(struct bytes bytes, struct error *error)
{
    zip_error_t problem;
    zip_error_init(&problem);
    zip_source_t *const source = zip_source_buffer_create(bytes.start, bytes.size, 0, &problem);
    zip_t *const archive = source ? zip_open_from_source(source, ZIP_RDONLY, &problem) : NULL;
    if (!archive) {
        error_set(error, STATUS_BAD_INPUT, "the archive is truncated or damaged (%s); save it again",
                  zip_error_strerror(&problem));
        zip_source_free(source);
    }
    zip_error_fini(&problem);
    return archive;
}

bool read_npz(struct reader *reader, struct bytes bytes, struct error *error)
{
    struct unpacking unpacking = {
        .archive = open_archive(bytes, error), .archive_size = bytes.size, .store = reader_store(reader)};
    if (!unpacking.archive)
        return false;
    bool ok = true;
    for (zip_int64_t i = 0; ok && i < zip_get_num_entries(unpacking.archive, 0); i++)
        ok = unpack_if_chosen(reader, &unpacking, (uint64_t)i, error);
    zip_discard(unpacking.archive);
    ok = ok && store_seal(unpacking.store, error);
    for (size_t i = 0; i < unpacking.count; i++) {
        const struct zip_member member = unpacking.members[i];
        ok = ok && (read_npy(reader, member.name,
                             (struct bytes){unpacking.store->bytes.start + member.offset, member.size}, error) ||
                    fail_within(error, "member '%.200s'", member.name));
        free(member.name);
    }
    free(unpacking.members);
    return ok;
}
