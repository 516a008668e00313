/* What a watch says first: where an overflow starts, what only looks like one, and what was not seen. */
#include "tensor/live/report.h"

#include "base/memory.h"
#include "base/names.h"
#include "report/digits.h"
#include "tensor/live/outcome.h"
#include "tensor/words/phrases.h"

#include <math.h>

enum { CAUSES_NAMED = 3 };

/* The sentence being written about one storage. */
struct live_draft {
    const struct tensor_study *study;
    const struct tensor_analysis *analysis;
    const struct live_survey *survey;
    const struct format *format;
    struct phrase storage;
    struct report *report;
    bool in_paragraph;
    struct text sentence;
};

typedef bool row_test(const struct tensor_result *row, const struct cast_figures *cast);

/* The rows that pass a test, and the one of them with the largest magnitude. */
struct selection {
    size_t count;
    const struct tensor_result *largest;
};

static struct selection select_rows(const struct live_draft *draft, row_test *test)
{
    struct selection selection = {0};
    for (size_t r = 0; r < draft->analysis->result_count; r++) {
        const struct tensor_result *const row = draft->analysis->results[r];
        if (test(row, &row->casts[draft->survey->storage]) &&
            (!selection.count++ || row->amax > selection.largest->amax))
            selection.largest = row;
    }
    return selection;
}

/* The finding is about `row`, or else about those that pass the test; either may be NULL. */
static void conclude(struct live_draft *draft, const char *kind, const struct tensor_result *row, row_test *test)
{
    const size_t storage = draft->survey->storage;
    if (draft->in_paragraph)
        report_say(draft->report, "%s", text_string(&draft->sentence));
    struct finding *const finding = report_find(draft->report, kind, "%s", text_string(&draft->sentence));
    text_free(&draft->sentence);
    if (row)
        finding_add_row(finding, tensor_row(draft->analysis, row, storage));
    for (size_t r = 0; test && r < draft->analysis->result_count; r++)
        if (test(draft->analysis->results[r], &draft->analysis->results[r]->casts[storage]))
            finding_add_row(finding, tensor_row(draft->analysis, draft->analysis->results[r], storage));
}

static bool overflows(const struct tensor_result *row, const struct cast_figures *cast)
{
    (void)row;
    return cast->outcome.overflows && cast->outcome.excuse == EXCUSE_NONE;
}

static bool is_nonfinite(const struct tensor_result *row, const struct cast_figures *cast)
{
    return row->nonfinite && cast->outcome.excuse != EXCUSE_ABSORBED;
}

static bool judges_inputs(const struct live_draft *draft)
{
    return is_for_linear_layers(draft->format) && draft->analysis->recording.rows_of[RECORDED_INPUT];
}

static void say_no_overflow(struct live_draft *draft)
{
    const struct tensor_result *const largest = draft->survey->largest;
    const size_t judged = draft->survey->judged;
    const bool scaled = draft->analysis->storages.items[draft->survey->storage].recipe.kind != RECIPE_NONE;
    if (judges_inputs(draft))
        text_printf(&draft->sentence, "No linear layer's input saturates %s (%s seen)", draft->storage.text,
                    digits_grouped(judged).text);
    else
        text_printf(&draft->sentence, "Nothing overflows %s (%s tensor%s judged)", draft->storage.text,
                    digits_grouped(judged).text, plural(judged));
    text_printf(&draft->sentence, ": the largest magnitude is %s, in %s", digits_magnitude(largest->amax).text,
                phrase_tensor_at_step(largest).text);
    if (!scaled)
        text_printf(&draft->sentence, ", %s a limit of %s",
                    largest->casts[draft->survey->storage].headroom < (double)SLIM_HEADROOM ? "close to" : "against",
                    digits_magnitude(draft->format->max).text);
    text_add(&draft->sentence, ".");
    conclude(draft, "no_overflow", largest, NULL);
}

static void say_first_overflow(struct live_draft *draft)
{
    const struct tensor_result *const first = draft->survey->first;
    const double step = first->casts[draft->survey->storage].first_saturated_step;
    const struct phrase when =
        isnan(step) ? phrase_printf("%s", "") : phrase_printf(" at step %s,", digits_exact(step).text);
    if (first->nonfinite && !first->casts[draft->survey->storage].overflows_unscaled)
        text_printf(&draft->sentence, "The run first has an infinity or NaN%s in %s (%s of its %s elements).",
                    when.text, phrase_tensor(first).text, digits_grouped(first->nonfinite).text,
                    digits_grouped(first->elements).text);
    else
        text_printf(&draft->sentence, "%s first overflows%s in %s, which reaches %s; the format ends at %s.",
                    draft->storage.text, when.text, phrase_tensor(first).text,
                    first->nonfinite ? "infinity or NaN" : digits_magnitude(first->amax).text,
                    digits_magnitude(draft->format->max).text);
    conclude(draft, "first_overflow", first, NULL);
}

static void say_causes(struct live_draft *draft)
{
    const struct live_survey *const survey = draft->survey;
    const size_t inheriting = survey->overflowing - survey->causes;
    struct text *const text = &draft->sentence;
    text_add(text, "It starts");
    for (size_t i = 0; i < size_min(survey->cause_kinds, CAUSES_NAMED); i++) {
        const struct row_kind *const kind = &survey->kinds[i];
        text_add(text, i ? ", and in" : " in");
        if (kind->causes > 1)
            text_printf(text, " %zu of %s (up to %s)", kind->causes, kind->pattern,
                        digits_magnitude(kind->cause_amax).text);
        else
            text_printf(text, " %s", i ? phrase_tensor(kind->worst).text : "that one");
    }
    if (survey->cause_kinds > CAUSES_NAMED)
        text_printf(text, ", and in %zu more kind%s of tensor", survey->cause_kinds - CAUSES_NAMED,
                    plural(survey->cause_kinds - CAUSES_NAMED));
    if (survey->causes == 1)
        text_add(text, " alone");
    if (inheriting)
        text_printf(text, "; %s more only inherit%s it", digits_grouped(inheriting).text, inheriting == 1 ? "s" : "");
    text_add(text, ".");
    conclude(draft, "overflow", NULL, overflows);
}

/* An infinity is a square that has saturated already. */
static double quadratic_share(const struct tensor_result *row, const struct cast_figures *cast)
{
    return (cast->saturated + (double)row->nonfinite) / (double)(row->nonzeros + row->nonfinite);
}

static void say_quadratic_branch(struct live_draft *draft)
{
    const size_t storage = draft->survey->storage;
    const struct tensor_result *worst = NULL;
    size_t count = 0;
    for (size_t r = 0; r < draft->analysis->result_count; r++) {
        const struct tensor_result *const row = draft->analysis->results[r];
        const double share = quadratic_share(row, &row->casts[storage]);
        if (!row->traits.quadratic || row->traits.only_large || row->gradient || !live_is_judged(row, storage) ||
            isnan(share))
            continue;
        if (!count++ || share > quadratic_share(worst, &worst->casts[storage]))
            worst = row;
    }
    if (!worst)
        return;
    const double share = quadratic_share(worst, &worst->casts[storage]);
    if (share > 0)
        text_printf(&draft->sentence, "%s of squared ReLU's quadratic branch saturates %s in %s%s.",
                    digits_share(share).text, draft->storage.text, phrase_tensor(worst).text,
                    count > 1 ? ", which is the worst" : "");
    else
        text_printf(&draft->sentence, "None of squared ReLU's quadratic branch saturates %s.", draft->storage.text);
    conclude(draft, share > 0 ? "saturated" : "quadratic_branch", worst, NULL);
}

static void say_nonfinite(struct live_draft *draft)
{
    const struct selection broken = select_rows(draft, is_nonfinite);
    if (!broken.count)
        return;
    const bool told = draft->survey->first && draft->survey->first->nonfinite, in_paragraph = draft->in_paragraph;
    text_printf(&draft->sentence,
                "The run itself has infinities or NaN in %s tensor%s, which no format or recipe can mend.",
                digits_grouped(broken.count).text, plural(broken.count));
    draft->in_paragraph &= !told;
    conclude(draft, "nonfinite", NULL, is_nonfinite);
    draft->in_paragraph = in_paragraph;
}

static bool underflows(const struct tensor_result *row, const struct cast_figures *cast)
{
    return !cast->held && !cast->outcome.overflows && cast->outcome.excuse == EXCUSE_NONE && !row->gradient;
}

static void say_underflow(struct live_draft *draft)
{
    const struct selection unheld = select_rows(draft, underflows);
    if (!unheld.count)
        return;
    const struct cast_figures *const cast = &unheld.largest->casts[draft->survey->storage];
    text_printf(&draft->sentence,
                "%s tensor%s too small for %s: in %s, %s of the non-zeros become zero, and the error is %s.",
                digits_grouped(unheld.count).text, unheld.count == 1 ? " is" : "s are", draft->storage.text,
                phrase_tensor(unheld.largest).text, digits_share(cast->lost_share).text,
                digits_share(cast->relative_error).text);
    conclude(draft, "unheld", NULL, underflows);
}

static bool is_judged_gradient(const struct tensor_result *row, const struct cast_figures *cast)
{
    return row->gradient && cast->outcome.excuse == EXCUSE_NONE;
}

static void say_loss_scale(struct live_draft *draft)
{
    for (size_t i = 0; i < draft->study->rankings.format_count; i++) {
        const struct format_ranking *const ranking = &draft->study->rankings.formats[i];
        if (ranking->shown->storage == draft->survey->storage && !isnan(ranking->window.lo) &&
            select_rows(draft, is_judged_gradient).count) {
            text_add_loss_scale(&draft->sentence, ranking);
            conclude(draft, "scale_window", NULL, is_judged_gradient);
        }
    }
}

static bool is_large_norm_square(const struct tensor_result *row, const struct cast_figures *cast)
{
    (void)row;
    return cast->outcome.overflows && cast->outcome.excuse == EXCUSE_NORM_SQUARE;
}

static bool is_absorbed(const struct tensor_result *row, const struct cast_figures *cast)
{
    (void)row;
    return cast->outcome.overflows && cast->outcome.excuse == EXCUSE_ABSORBED;
}

static bool is_large_in_fp32(const struct tensor_result *row, const struct cast_figures *cast)
{
    (void)row;
    return cast->outcome.overflows && cast->outcome.excuse == EXCUSE_WIDE;
}

static bool has_exact_infinities(const struct tensor_result *row, const struct cast_figures *cast)
{
    (void)cast;
    return row->traits.exact_infinities;
}

/* What is beyond the format, and yet no overflow. */
static void say_excused(struct live_draft *draft)
{
    static const struct {
        const char *kind;
        row_test *test;
        const char *what, *why;
    } excuses[] = {
        {"norm_square", is_large_norm_square, "The square inside a normalisation is beyond the format",
         "that is harmless where the norm computes in fp32, but not in a graph that is exported in this format"},
        {"absorbed", is_absorbed, "A step of an activation overflows",
         "its result stays right, but its gradient may not"},
        {"held_in_fp32", is_large_in_fp32, "Values are beyond the format", "the model holds them in fp32"},
        {"exact_infinity", has_exact_infinities, "There are exact infinities, such as log 0,", "they are not counted"},
    };
    for (size_t i = 0; i < COUNT_OF(excuses); i++) {
        const struct selection rows = select_rows(draft, excuses[i].test);
        if (!rows.count)
            continue;
        text_printf(&draft->sentence, "%s in %s", excuses[i].what, phrase_tensor(rows.largest).text);
        if (rows.largest->casts[draft->survey->storage].overflows_unscaled)
            text_printf(&draft->sentence, " (%s)", digits_magnitude(rows.largest->amax).text);
        if (rows.count > 1)
            text_printf(&draft->sentence, " and %s more", digits_grouped(rows.count - 1).text);
        text_printf(&draft->sentence, "; %s.", excuses[i].why);
        conclude(draft, excuses[i].kind, NULL, excuses[i].test);
    }
}

static void say_scope(struct live_draft *draft)
{
    const struct recording *const recording = &draft->analysis->recording;
    struct text *const text = &draft->sentence;
    text_add(text, recording->rows_of[RECORDED_OPERATION] ? "It saw the operations"
                                                          : "It saw no operation, only the tensors");
    if (recording->include)
        text_printf(text, " that '%.200s' picks", recording->include);
    if (recording->passes)
        text_printf(text, " in %s forward pass%s", digits_grouped(recording->passes).text,
                    recording->passes == 1 ? "" : "es");
    if (recording->steps > 1)
        text_printf(text, " over %s steps", digits_grouped(recording->steps).text);
    text_add(text,
             recording->rows_of[RECORDED_GRADIENT] ? ", and the gradients of modules' outputs" : ", and no gradient");
    text_add(text, "; other inputs can go further.");
    if (recording->fused_attention && !draft->survey->first && !is_for_linear_layers(draft->format))
        text_add(text,
                 " Attention was fused, which keeps its scores in fp32; eager attention does not, so watch that too "
                 "if you use it.");
    text_add(text, " It does not say what rounding does to the output.");
    conclude(draft, "scope", NULL, NULL);
}

static void advise(struct live_draft *draft)
{
    const struct storage *const storage = &draft->analysis->storages.items[draft->survey->storage];
    const bool unheld = draft->survey->first || select_rows(draft, underflows).count;
    const struct format plain = format_unmodified(draft->format);
    draft->in_paragraph = false;
    if (judges_inputs(draft) && unheld && storage->recipe.kind != RECIPE_TENSOR &&
        !select_rows(draft, is_nonfinite).count)
        text_printf(&draft->sentence,
                    "A scale from each tensor's own largest magnitude saturates nothing: see "
                    "report(\"%s\", scaling=\"tensor\"). ",
                    plain.name);
    if (!is_for_linear_layers(draft->format) && !name_in_list(plain.name, "fp16 bf16")) {
        text_add(&draft->sentence, "PyTorch cannot run a model in this format, so actprec cannot check a fix.");
    } else {
        text_printf(&draft->sentence,
                    "actprec.trial(model, \"%s\", inputs%s) runs the model in the format beside fp32%s.", plain.name,
                    unheld ? ", fix=True" : "",
                    unheld ? ", and returns one that works" : ", and gives the error of its output");
    }
    conclude(draft, "advice", draft->survey->first ? draft->survey->first : draft->survey->largest, NULL);
}

struct phrase live_storage_name(const struct tensor_study *study, size_t storage)
{
    const struct storage *const given = &study->analysis.storages.items[storage];
    const bool goes_without_saying = given->recipe.kind == RECIPE_NONE && !is_for_linear_layers(&given->format);
    return goes_without_saying ? phrase_printf("%s", given->format.name) : phrase_storage(study, storage);
}

static struct live_draft draft_for(const struct tensor_study *study, const struct live_survey *survey,
                                   struct report *report)
{
    return (struct live_draft){.study = study,
                               .analysis = &study->analysis,
                               .survey = survey,
                               .format = &study->analysis.storages.items[survey->storage].format,
                               .storage = live_storage_name(study, survey->storage),
                               .report = report,
                               .in_paragraph = true};
}

void live_summarise(const struct tensor_study *study, const struct live_survey *surveys, size_t count,
                    struct report *report)
{
    for (size_t i = 0; i < count; i++) {
        struct live_draft draft = draft_for(study, &surveys[i], report);
        if (i == 0 && !surveys[i].first)
            say_nonfinite(&draft);
        if (surveys[i].first)
            say_first_overflow(&draft);
        else
            say_no_overflow(&draft);
        draft.in_paragraph = i < FORMATS_IN_DETAIL && surveys[i].overflowing > 1;
        if (surveys[i].first)
            say_causes(&draft);
        draft.in_paragraph = i < FORMATS_IN_DETAIL;
        if (i == 0 && surveys[i].first)
            say_nonfinite(&draft);
        say_quadratic_branch(&draft);
        say_underflow(&draft);
        say_loss_scale(&draft);
        draft.in_paragraph &= !surveys[i].first; /* a real overflow comes first */
        say_excused(&draft);
    }
    struct live_draft draft = draft_for(study, surveys, report);
    const char *const remark = format_remark(study->analysis.request.storages.formats);
    if (remark && surveys->first) {
        text_add(&draft.sentence, remark);
        conclude(&draft, "remark", NULL, NULL);
    }
    say_scope(&draft);
    for (size_t i = 0; i < size_min(count, FORMATS_IN_DETAIL); i++) {
        draft = draft_for(study, &surveys[i], report);
        advise(&draft);
    }
}
