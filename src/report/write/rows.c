#include "report/write/rows.h"

json_t *row_walk_next(struct row_walk *walk)
{
    const struct report *const report = walk->report;
    for (; walk->source < report->source_count && walk->index == report->sources[walk->source].count; walk->source++)
        walk->index = 0;
    if (walk->source == report->source_count)
        return NULL;
    const struct row_source *const source = &report->sources[walk->source];
    json_t *const row = source->row(source->record, walk->index++);
    if (!report->gate.count) {
        json_object_del(row, "check");
        json_object_del(row, "passed");
        return row;
    }
    const struct gate_case *const item = &report->gate.cases[walk->number++];
    json_object_set_new(row, "passed", json_boolean(!item->failures.count));
    if (report->gate.file)
        json_object_set_new(row, "check", json_text(item->check));
    return row;
}
