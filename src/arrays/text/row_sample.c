#include "arrays/text/row_sample.h"

#include "base/memory.h"

enum { CELLS_SAMPLED = 64 };

static void add_number(struct row_sample *sample, struct slice cell, double value, enum decimal_mark mark)
{
    if (!sample->numbers)
        sample->first = value;
    sample->counts = (sample->numbers ? sample->counts : value <= 1) && is_plain_integer(cell) &&
                     value == sample->first + (double)sample->numbers;
    sample->with_decimals += mark != MARK_NONE;
    sample->numbers++;
}

struct row_sample row_sample_with(struct slice line, char separator)
{
    struct row_sample sample = {.separator = separator};
    for (struct slice cell; sample.numbers + sample.words < CELLS_SAMPLED && cell_next(&line, separator, &cell);) {
        const size_t place = sample.cells++;
        double value;
        enum decimal_mark mark;
        if (cell.start == cell.end) {
            sample.margin += place == sample.margin;
        } else if (cell_number(cell, &value, &mark)) {
            sample.number_first |= place == sample.margin;
            add_number(&sample, cell, value, mark);
        } else {
            sample.missing += is_missing_value(cell);
            sample.word_places |= place < CELLS_SAMPLED ? UINT64_C(1) << place : 0;
            sample.words++;
        }
    }
    return sample;
}

static bool suits_better(struct row_sample sample, struct row_sample best)
{
    return sample.cells > 1 &&
           (best.cells < 2 || !sample.words ||
            (sample.numbers > best.numbers && sample.numbers + best.words > best.numbers + sample.words));
}

/* The first that splits the line into numbers alone; else the first that splits it, unless another finds more. */
struct row_sample row_sample_of(struct slice line)
{
    static const char separators[] = {';', '\t', '|', ',', ' '};
    struct row_sample best = row_sample_with(line, separators[0]);
    for (size_t i = 1; i < COUNT_OF(separators) && (best.cells < 2 || best.words); i++) {
        const struct row_sample sample = row_sample_with(line, separators[i]);
        if (suits_better(sample, best))
            best = sample;
    }
    return best;
}

size_t row_width(struct slice line, char separator)
{
    size_t width = 0, count = 0;
    for (struct slice cell; cell_next(&line, separator, &cell);) {
        count++;
        width = cell.start == cell.end ? width : count;
    }
    return width;
}
