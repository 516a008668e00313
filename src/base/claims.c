#include "base/claims.h"

#include "base/memory.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct claim {
    const char *role, *path;
    struct stat status;
} claims[8];
static size_t claim_count;

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return S_ISREG(a->st_mode) && a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

void claim_output(const char *role, const char *path)
{
    struct stat status;
    if (path && claim_count < COUNT_OF(claims) && stat(path, &status) == 0)
        claims[claim_count++] = (struct claim){role, path, status};
}

bool check_unclaimed(const char *path, struct error *error)
{
    struct stat status;
    if (claim_count == 0 || (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status)) != 0)
        return true;
    for (size_t i = 0; i < claim_count; i++)
        if (is_same_file(&claims[i].status, &status))
            return fail_input(error, "--%s %.200s would overwrite a file that the command reads; name another",
                              claims[i].role, claims[i].path);
    return true;
}

bool paths_are_one_file(const char *a, const char *b)
{
    struct stat first, second;
    if (!a || !b)
        return false;
    return stat(a, &first) != 0 || stat(b, &second) != 0 ? strcmp(a, b) == 0 : is_same_file(&first, &second);
}
