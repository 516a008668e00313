/* A part of a sweep is either refused, or joins into rows that can be written. */
#include "sweep/fields.h"
#include "sweep/shards/merge.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const int file = memfd_create("part", 0);
    if (write(file, bytes, size) != (ssize_t)size)
        abort();
    char *path = string_printf("/proc/self/fd/%d", file);
    struct merger merger;
    struct error error;
    if (merger_open(&(struct words){&path, 1}, &merger, &error) && merger_join(&merger, &error)) {
        FILE *nowhere = fopen("/dev/null", "we");
        if (!nowhere)
            abort();
        json_decref(sweep_json(&merger.sweep));
        const struct row_findings findings = findings_of(&merger.sweep);
        struct sweep_report report = sweep_report_of(&merger.sweep, &findings, NULL);
        sweep_write_text(nowhere, &report, LIST_ALL);
        sweep_report_free(&report);
        free(findings.items);
        fclose(nowhere);
    }
    merger_close(&merger);
    free(path);
    close(file);
    return 0;
}
