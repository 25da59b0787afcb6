#include "litert/c/litert_environment.h"

#include <stdlib.h>

#include "support.h"

enum { TAGS = kLiteRtEnvOptionTagNull + 1 };

struct LiteRtEnvironmentOptionsT {
    LiteRtAny values[TAGS]; // By tag. A string is the environment's own copy.
};

struct LiteRtEnvironmentT {
    struct LiteRtEnvironmentOptionsT options;
};

static void clear_value(LiteRtAny *value) {
    if (value->type == kLiteRtAnyTypeString)
        free((void *)value->str_value);
    value->type = kLiteRtAnyTypeNone;
}

static LiteRtStatus set_option(LiteRtEnvironment self, LiteRtEnvOption option, bool overwrite) {
    const bool is_string = option.value.type == kLiteRtAnyTypeString;
    LRT_REQUIRE((unsigned)option.tag < TAGS && (!is_string || option.value.str_value));
    if (option.tag == kLiteRtEnvOptionTagMagicNumberConfigs)
        return lrt_fail(NULL, kLiteRtStatusErrorUnsupported, "magic numbers are not supported");
    LiteRtAny *value = &self->options.values[option.tag];
    if (value->type != kLiteRtAnyTypeNone && !overwrite)
        return lrt_fail(NULL, kLiteRtStatusErrorAlreadyExists,
                        "the environment already has the option %d", (int)option.tag);
    if (is_string)
        option.value.str_value = lrt_copy_text(option.value.str_value);
    if (is_string && !option.value.str_value)
        return LRT_NO_MEMORY;
    clear_value(value);
    *value = option.value;
    return kLiteRtStatusOk;
}

LiteRtStatus LiteRtAddEnvironmentOptions(LiteRtEnvironment environment, int count,
                                         const LiteRtEnvOption *options, bool overwrite) {
    LRT_REQUIRE(environment && count >= 0 && (options || !count));
    for (int i = 0; i < count; i++)
        LRT_TRY(set_option(environment, options[i], overwrite));
    return kLiteRtStatusOk;
}

LiteRtStatus LiteRtCreateEnvironment(int count, const LiteRtEnvOption *options,
                                     LiteRtEnvironment *environment) {
    LRT_REQUIRE(environment);
    LiteRtEnvironment self = calloc(1, sizeof *self);
    const LiteRtStatus status =
        self ? LiteRtAddEnvironmentOptions(self, count, options, true) : LRT_NO_MEMORY;
    if (status == kLiteRtStatusOk)
        *environment = self;
    else
        LiteRtDestroyEnvironment(self);
    return status;
}

void LiteRtDestroyEnvironment(LiteRtEnvironment environment) {
    for (size_t tag = 0; environment && tag < TAGS; tag++)
        clear_value(&environment->options.values[tag]);
    free(environment);
}

LiteRtStatus LiteRtGetEnvironmentOptions(LiteRtEnvironment environment,
                                         LiteRtEnvironmentOptions *options) {
    LRT_GIVE(environment, options, &environment->options);
}

LiteRtStatus LiteRtGetEnvironmentOptionsValue(LiteRtEnvironmentOptions options,
                                              LiteRtEnvOptionTag tag, LiteRtAny *value) {
    if (options && ((unsigned)tag >= TAGS || options->values[tag].type == kLiteRtAnyTypeNone))
        return kLiteRtStatusErrorNotFound;
    LRT_GIVE(options, value, options->values[tag]);
}

LiteRtStatus LiteRtEnvironmentSupportsClGlInterop(LiteRtEnvironment environment, bool *answer) {
    LRT_GIVE(environment, answer, false);
}

LiteRtStatus LiteRtEnvironmentSupportsAhwbClInterop(LiteRtEnvironment environment, bool *answer) {
    LRT_GIVE(environment, answer, false);
}

LiteRtStatus LiteRtEnvironmentSupportsAhwbGlInterop(LiteRtEnvironment environment, bool *answer) {
    LRT_GIVE(environment, answer, false);
}

LiteRtStatus LiteRtEnvironmentSupportsFP16(LiteRtEnvironment environment, bool *answer) {
    LRT_GIVE(environment, answer, false);
}

void LiteRtEnvironmentHasGpuEnvironment(LiteRtEnvironment environment, bool *answer) {
    (void)environment;
    if (answer)
        *answer = false;
}
