/* Writes a finished sweep as the options ask. */
#ifndef ACTPREC_CLI_PRESENT_H
#define ACTPREC_CLI_PRESENT_H

#include "cli/commands.h"

/* Call before the rows run. Parts of a sweep cannot be cut again, so for those --by-range goes by binades. */
void present_prepare(const struct invocation *invocation, struct sweep *sweep);

void present_sweep(const struct invocation *invocation, struct sweep *sweep);

#endif
