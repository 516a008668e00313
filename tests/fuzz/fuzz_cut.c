/* Cutting a preprocessed file only turns text into spaces: no other byte changes, and every line stays where it was. */
#include "base/memory.h"
#include "kernels/cut.h"
#include "kernels/settings.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *const code = copy_bytes((const char *)bytes, size);
    const size_t length = strlen(code);
    struct settings settings = {0};
    settings_add(&settings, code, &(struct known_macros){&(struct words){0}, code, false});
    settings_free(&settings);
    blank_launches(code);
    blank_unreached(code, "/own");
    for (size_t i = 0; i < length; i++)
        if (code[i] != (char)bytes[i] && (code[i] != ' ' || bytes[i] == '\n'))
            abort();
    free(code);
    return 0;
}
