/* A config.json, and after a zero byte a safetensors file, give a network whose weights can all be read, or a message.
 */
#include "model/analysis.h"
#include "model/checkpoint/python_json.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const size_t length = strnlen((const char *)bytes, size), skipped = length + (length < size);
    struct error error = {0};
    struct checkpoint checkpoint = {.json = python_json_parse((const char *)bytes, length, &error)};
    struct format fp16 = format_named("fp16");
    const struct model_request request = {"fuzzed", .formats = {&fp16, 1}, .effort = EFFORT_QUICK, .threads = 1};
    struct model_result model = {0};
    const bool ok = checkpoint.json && model_config_parse(checkpoint.json, &checkpoint.config, &error) &&
                    tensor_file_parse((struct bytes){bytes + skipped, size - skipped}, (struct tensor_choice){0},
                                      &checkpoint.file, &error) &&
                    checkpoint_find_network(&checkpoint, &error) &&
                    model_analyse(&checkpoint, &request, &model, &error);
    if (!ok && error.status != STATUS_BAD_INPUT)
        abort();
    model_result_free(&model);
    checkpoint_close(&checkpoint);
    return 0;
}
