/* --fix: writes a checkpoint again so that it fits a format, and proves the copy. */
#ifndef ACTPREC_MODEL_FIX_FIX_H
#define ACTPREC_MODEL_FIX_FIX_H

#include "model/analysis.h"

/* Refuses a folder that holds anything. */
bool fix_check_folder(const char *folder, struct error *error);

/* The folder appears whole, or not at all. `model` gets the new checkpoint's result; free it on failure too. */
bool model_fix(const struct checkpoint *checkpoint, const struct model_request *request, const char *folder,
               struct model_result *model, struct words *notes, struct error *error);

#endif
