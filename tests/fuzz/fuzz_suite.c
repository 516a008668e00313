/* Reads a suite, as far as the options and rules of its checks. Nothing is loaded or run. */
#include "check/suite_options.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void read_options(const struct suite_check *check)
{
    struct arguments arguments;
    struct rules rules = {0};
    struct error error;
    if (suite_arguments("folder/actprec.json", check, &arguments, &error))
        rules_parse(&arguments, &rules, &error);
    arguments_free(&arguments);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    json_t *const json = json_loadb((const char *)bytes, size, JSON_REJECT_DUPLICATES, NULL);
    struct suite suite = {0};
    struct error error;
    const bool ok = json && suite_parse(json, &suite, &error);
    for (size_t i = 0; ok && i < suite.count; i++)
        read_options(&suite.checks[i]);
    suite_free(&suite);
    json_decref(json);
    return 0;
}
