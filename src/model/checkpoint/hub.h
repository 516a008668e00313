/* Models in Hugging Face's cache, found as its library finds them. Nothing is downloaded. */
#ifndef ACTPREC_MODEL_CHECKPOINT_HUB_H
#define ACTPREC_MODEL_CHECKPOINT_HUB_H

#include "base/error.h"

/* Whether the text could name a model on the hub: "NAME" or "OWNER/NAME". */
bool is_hub_name(const char *text);
/* The folder of the model's main branch, which the caller frees. NULL on failure. */
char *hub_snapshot(const char *name, struct error *error);
/* The command that fetches the files that actprec reads. The caller frees it. */
char *hub_download_command(const char *name);

#endif
