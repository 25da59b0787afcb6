// The options that Midge acts on. They arrive as opaque payloads of text, with one `key = value` on
// each line.

#ifndef MIDGE_LITERT_SETTINGS_H
#define MIDGE_LITERT_SETTINGS_H

#include "litert/c/litert_options.h"

typedef struct lrt_settings {
    uint32_t threads;
    bool uses_reference;
    bool has_profiler;
    LiteRtErrorReporterMode error_mode;
} lrt_settings;

lrt_settings lrt_read_settings(LiteRtOptions options);

#endif
