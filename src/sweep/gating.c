#include "sweep/gating.h"

#include "base/claims.h"
#include "base/memory.h"

#include <stdlib.h>

/* Under merge, all that is known of the kernel is how the parts describe it. */
static char *kernel_options(const struct arguments *arguments, const struct source *source)
{
    if (arguments->value[OPTION_CALLER])
        return NULL;
    struct text options = {0};
    for (int option = OPTION_KERNEL; source && option <= OPTION_CFLAGS; option++) {
        if (!arguments->value[option])
            continue;
        text_printf(&options, option == OPTION_CFLAGS ? " --%s=" : " --%s ", option_name(option));
        text_add_shell_word(&options, arguments->value[option]);
    }
    return options.length ? text_take(&options) : source ? string_printf(" %s", source->description) : NULL;
}

bool gating_add(struct gating *gating, const struct arguments *arguments, struct check check, struct error *error)
{
    char *const *const value = arguments->value;
    const struct waivers waivers = check.rules.waivers;
    if (!rules_parse(value[OPTION_MAX_ULP], value[OPTION_FAIL_ON], value[OPTION_TOLERANCE], &check.rules, error)) {
        rules_free(&check.rules);
        return false;
    }
    check.rules.waivers = waivers;
    check.kernel_options = kernel_options(arguments, check.sweep->request.source);
    return gate_add_check(&gating->gate, check, error);
}

static bool files_are_apart(const struct gating *gating, const struct arguments *arguments, const char *baseline,
                            struct error *error)
{
    const char *const roles[] = {"the suite", "the baseline", "--junit", "--output"};
    const char *const paths[] = {gating->suite, baseline, arguments->value[OPTION_JUNIT],
                                 arguments->value[OPTION_OUTPUT]};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        for (size_t k = 0; k < i; k++)
            if (paths_are_one_file(paths[k], paths[i]))
                return fail_input(error, "%s and %s are both %.200s; give each a file of its own", roles[k], roles[i],
                                  paths[i]);
    if (baseline && (!*baseline || names_standard_output(baseline)))
        return fail_input(error, "--baseline: '%s' is not the name of a file", baseline);
    return true;
}

bool gating_open_files(struct gating *gating, const struct arguments *arguments, const char *baseline,
                       struct error *error)
{
    const char *const tolerance = arguments->value[OPTION_TOLERANCE];
    const bool update = arguments->value[OPTION_UPDATE] != NULL;
    if (!baseline && (update || tolerance))
        return fail_input(error, "--%s needs a baseline; name its file with --baseline%s",
                          update ? "update" : "tolerance", gating->suite ? ", or with \"baseline\" in the suite" : "");
    return files_are_apart(gating, arguments, baseline, error) &&
           (!baseline ||
            gate_use_baseline(&gating->gate, baseline, update ? BASELINE_UPDATE : BASELINE_COMPARE, error)) &&
           (!update || outfile_open(&gating->baseline, baseline, error));
}

bool gating_finish(struct gating *gating, struct error *error)
{
    gate_finish(&gating->gate);
    if (!gating->baseline.stream)
        return true;
    baseline_write(gating->baseline.stream, &gating->gate.baseline);
    return outfile_commit(&gating->baseline, error);
}

void gating_close(struct gating *gating)
{
    outfile_discard(&gating->baseline);

    gate_free(&gating->gate);
}
