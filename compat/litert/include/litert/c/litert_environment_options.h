// The options of an environment. Midge keeps them for the caller, and acts on none.

#ifndef LITERT_C_LITERT_ENVIRONMENT_OPTIONS_H_
#define LITERT_C_LITERT_ENVIRONMENT_OPTIONS_H_

#include "litert/c/litert_any.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    kLiteRtEnvOptionTagCompilerPluginLibraryDir = 0,
    kLiteRtEnvOptionTagDispatchLibraryDir = 1,
    kLiteRtEnvOptionTagMagicNumberConfigs = 16, // Refused, since it would change the shapes.
    kLiteRtEnvOptionTagCompilerCacheDir = 18,
    kLiteRtEnvOptionTagRuntimeLibraryDir = 22,
    kLiteRtEnvOptionTagAutoRegisterAccelerators = 24,
    kLiteRtEnvOptionTagMinLoggerSeverity = 25,
    kLiteRtEnvOptionTagNull = 255,
} LiteRtEnvOptionTag;

typedef struct {
    LiteRtEnvOptionTag tag;
    LiteRtAny value;
} LiteRtEnvOption;

LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetEnvironmentOptionsValue(LiteRtEnvironmentOptions options,
                                                                 LiteRtEnvOptionTag tag,
                                                                 LiteRtAny *value);

#ifdef __cplusplus
}
#endif

#endif
