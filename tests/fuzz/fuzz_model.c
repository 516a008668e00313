/* A config.json, and after a zero byte a safetensors file, give blocks whose weights can all be read, or a message. */
#include "model/activation.h"
#include "model/bounds/block.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static bool read_blocks(const struct checkpoint *checkpoint, struct error *error)
{
    if (checkpoint->block_count == 0)
        abort();
    struct block block = block_new(&checkpoint->config, 1, NULL);
    bool ok = true;
    for (size_t i = 0; ok && i < checkpoint->block_count; i++)
        ok = block_read(&block, checkpoint, i, error);
    block_free(&block);
    return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const size_t length = strnlen((const char *)bytes, size), skipped = length + (length < size);
    json_t *const json = json_loadb((const char *)bytes, length, JSON_REJECT_DUPLICATES, NULL);
    struct checkpoint checkpoint = {0};
    struct function function = {0};
    struct error error = {0};
    const bool ok = model_config_parse(json, &checkpoint.config, &error) &&
                    choose_activation(&checkpoint.config, NULL, &function, &error) &&
                    tensor_file_parse((struct bytes){bytes + skipped, size - skipped}, (struct tensor_choice){0},
                                      &checkpoint.file, &error) &&
                    checkpoint_find_blocks(&checkpoint, &error) && read_blocks(&checkpoint, &error);
    if (!ok && !error.message[0])
        abort();
    function_free(&function);
    checkpoint_close(&checkpoint);
    json_decref(json);
    return 0;
}
