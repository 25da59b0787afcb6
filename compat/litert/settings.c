#include "settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "litert/c/options/litert_cpu_options.h"
#include "litert/c/options/litert_runtime_options.h"
#include "support.h"

#define CPU_PAYLOAD "xnnpack"
#define RUNTIME_PAYLOAD "runtime_options_string"

enum { MOST_THREADS = 256, PAYLOAD_BYTES = 96 };

// Reading -----------------------------------------------------------------------------------------

// The text of a key's value and all after it, or "" if the key is not set.
static const char *value_of(LiteRtOptions options, const char *identifier, const char *key) {
    LiteRtOpaqueOptions opaque;
    void *payload;
    if (LiteRtGetOpaqueOptions(options, &opaque) != kLiteRtStatusOk ||
        LiteRtFindOpaqueOptionsData(opaque, identifier, &payload) != kLiteRtStatusOk)
        return "";
    for (const char *line = payload; *line; line += strcspn(line, "\n")) {
        line += strspn(line, " \t\r\n");
        const size_t length = strcspn(line, " \t=\n");
        if (length == strlen(key) && !memcmp(line, key, length))
            return line + length + strspn(line + length, " \t=\"");
    }
    return "";
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

lrt_settings lrt_read_settings(LiteRtOptions options) {
    const long threads = strtol(value_of(options, CPU_PAYLOAD, "num_threads"), NULL, 10);
    const long mode = strtol(value_of(options, RUNTIME_PAYLOAD, "error_reporter_mode"), NULL, 10);
    return (lrt_settings){
        .threads = (uint32_t)(threads < 1              ? 1
                              : threads > MOST_THREADS ? MOST_THREADS
                                                       : threads),
        .uses_reference = starts_with(value_of(options, CPU_PAYLOAD, "kernel_mode"), "reference"),
        .has_profiler = starts_with(value_of(options, RUNTIME_PAYLOAD, "enable_profiling"), "true"),
        .error_mode =
            mode == kLiteRtErrorReporterModeStderr || mode == kLiteRtErrorReporterModeBuffer
                ? (LiteRtErrorReporterMode)mode
                : kLiteRtErrorReporterModeNone,
    };
}

// Writing -----------------------------------------------------------------------------------------

struct LrtCpuOptions {
    int threads;
    LiteRtCpuKernelMode mode;
};

struct LrtRuntimeOptions {
    bool has_profiler;
    LiteRtErrorReporterMode mode;
};

static LiteRtStatus give_payload(const char *name, const char *text, const char **identifier,
                                 void **payload, void (**free_payload)(void *)) {
    LRT_REQUIRE(identifier && payload && free_payload);
    *identifier = name;
    *payload = lrt_copy_text(text);
    *free_payload = free;
    return *payload ? kLiteRtStatusOk : LRT_NO_MEMORY;
}

LiteRtStatus LrtCreateCpuOptions(LrtCpuOptions **options) {
    LRT_REQUIRE(options);
    *options = calloc(1, sizeof **options);
    return *options ? kLiteRtStatusOk : LRT_NO_MEMORY;
}

void LrtDestroyCpuOptions(LrtCpuOptions *options) {
    free(options);
}

LiteRtStatus LrtSetCpuOptionsNumThread(LrtCpuOptions *options, int threads) {
    LRT_REQUIRE(options);
    options->threads = threads;
    return kLiteRtStatusOk;
}

LiteRtStatus LrtSetCpuOptionsKernelMode(LrtCpuOptions *options, LiteRtCpuKernelMode mode) {
    LRT_REQUIRE(options && (unsigned)mode <= kLiteRtCpuKernelModeBuiltin);
    options->mode = mode;
    return kLiteRtStatusOk;
}

LiteRtStatus LrtGetOpaqueCpuOptionsData(const LrtCpuOptions *options, const char **identifier,
                                        void **payload, void (**free_payload)(void *)) {
    static const char *const modes[] = {"delegate", "reference", "builtin"};
    LRT_REQUIRE(options);
    char text[PAYLOAD_BYTES];
    snprintf(text, sizeof text, "kernel_mode = \"%s\"\nnum_threads = %d\n", modes[options->mode],
             options->threads);
    return give_payload(CPU_PAYLOAD, text, identifier, payload, free_payload);
}

LiteRtStatus LrtCreateRuntimeOptions(LrtRuntimeOptions **options) {
    LRT_REQUIRE(options);
    *options = calloc(1, sizeof **options);
    return *options ? kLiteRtStatusOk : LRT_NO_MEMORY;
}

void LrtDestroyRuntimeOptions(LrtRuntimeOptions *options) {
    free(options);
}

LiteRtStatus LrtSetRuntimeOptionsEnableProfiling(LrtRuntimeOptions *options, bool enable) {
    LRT_REQUIRE(options);
    options->has_profiler = enable;
    return kLiteRtStatusOk;
}

LiteRtStatus LrtSetRuntimeOptionsErrorReporterMode(LrtRuntimeOptions *options,
                                                   LiteRtErrorReporterMode mode) {
    LRT_REQUIRE(options);
    options->mode = mode;
    return kLiteRtStatusOk;
}

LiteRtStatus LrtGetOpaqueRuntimeOptionsData(const LrtRuntimeOptions *options,
                                            const char **identifier, void **payload,
                                            void (**free_payload)(void *)) {
    LRT_REQUIRE(options);
    char text[PAYLOAD_BYTES];
    snprintf(text, sizeof text, "enable_profiling = %s\nerror_reporter_mode = %d\n",
             options->has_profiler ? "true" : "false", (int)options->mode);
    return give_payload(RUNTIME_PAYLOAD, text, identifier, payload, free_payload);
}
