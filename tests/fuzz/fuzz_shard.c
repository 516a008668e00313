/* A part of a sweep is either refused, or joins into rows that can be written. */
#include "report/write/writers.h"
#include "sweep/fields.h"
#include "sweep/shards/merge.h"
#include "sweep/words/report.h"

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
        struct report report = {.lists_all = true};
        const struct row_findings findings = findings_of(&merger.sweep);
        report_rows(&report, sweep_rows(&merger.sweep));
        sweep_report(&report, &merger.sweep, &findings, NULL);
        write_json(nowhere, &report, NULL);
        write_text(nowhere, &report);
        report_free(&report);
        free(findings.items);
        fclose(nowhere);
    }
    merger_close(&merger);
    free(path);
    close(file);
    return 0;
}
