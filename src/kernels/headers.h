/* Stand-ins for the headers of a file that does not compile whole. */
#ifndef ACTPREC_KERNELS_HEADERS_H
#define ACTPREC_KERNELS_HEADERS_H

#include "base/text.h"
#include "kernels/temporary_folder.h"

/* Within the temporary folder. The first is searched before any other folder, and hides what needs a GPU's compiler or
 * a framework. The second is searched last, and so serves only what is not installed; it lies deep enough for names
 * that begin with "../". */
#define HIDING_FOLDER "hidden"
#define FALLBACK_FOLDER "missing/1/2/3/4/5/6/7/8"

/* Follows the includes of the file, and of the headers beside it and in the -I folders of `flags`. The stand-ins are
 * empty at first. */
bool write_stand_ins(const struct temporary_folder *folder, const char *file, const struct words *flags,
                     struct error *error);

/* A framework's or a toolkit's header is taken to define only versions. */
enum header_owner { HEADER_OF_USER, HEADER_OF_LIBRARY };

/* The name of the first such header that a stand-in replaced in this preprocessed code, or NULL. The caller frees it.
 */
char *missing_header(const char *code, enum header_owner owner);
/* From now on the stand-ins make that setting. */
bool stand_ins_set(const struct temporary_folder *folder, const char *setting, struct error *error);

#endif
