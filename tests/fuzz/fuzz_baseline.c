/* Reads a baseline. One that is accepted must be found by its own keys, and have figures for every binade. */
#include "sweep/gate/baseline.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void check_record(const struct baseline *baseline, const struct baseline_row *record)
{
    free(key_title(&record->key));
    if (baseline_find(baseline, &record->key) != record)
        abort();
    for (int binade = record->first; binade <= record->last; binade++)
        if (!(record_figures(record, binade)[FIGURE_WAIVED] >= 0))
            abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    json_t *const json = json_loadb((const char *)bytes, size, JSON_REJECT_DUPLICATES, NULL);
    struct baseline baseline = {0};
    struct error error;
    const bool ok = json && baseline_parse(json, &baseline, &error);
    for (size_t i = 0; ok && i < baseline.count; i++)
        check_record(&baseline, &baseline.records[i]);
    baseline_free(&baseline);
    json_decref(json);
    return 0;
}
