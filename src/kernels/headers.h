/* Empty stand-ins for the headers of a file that does not compile whole. */
#ifndef ACTPREC_KERNELS_HEADERS_H
#define ACTPREC_KERNELS_HEADERS_H

#include "base/text.h"
#include "kernels/temporary_folder.h"

/* Within the temporary folder. The first is searched before any other folder, and hides what needs a GPU's compiler or
 * a framework. The second is searched last, and so serves only what is not installed; it lies deep enough for names
 * that begin with "../". */
#define HIDING_FOLDER "hidden"
#define FALLBACK_FOLDER "missing/1/2/3/4/5/6/7/8"

/* Follows the includes of the file, and of the headers beside it and in the -I folders of `flags`. */
bool write_empty_headers(const struct temporary_folder *folder, const char *file, const struct words *flags,
                         struct error *error);

#endif
