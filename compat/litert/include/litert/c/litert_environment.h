// The environment that compiled models are made in.

#ifndef LITERT_C_LITERT_ENVIRONMENT_H_
#define LITERT_C_LITERT_ENVIRONMENT_H_

#include "litert/c/litert_environment_options.h"

#ifdef __cplusplus
extern "C" {
#endif

LITERT_CAPI_EXPORT LiteRtStatus LiteRtCreateEnvironment(int count, const LiteRtEnvOption *options,
                                                        LiteRtEnvironment *environment);
LITERT_CAPI_EXPORT void LiteRtDestroyEnvironment(LiteRtEnvironment environment);

LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetEnvironmentOptions(LiteRtEnvironment environment,
                                                            LiteRtEnvironmentOptions *options);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtAddEnvironmentOptions(LiteRtEnvironment environment,
                                                            int count,
                                                            const LiteRtEnvOption *options,
                                                            bool overwrite);

// The answer to each of these is false.
LITERT_CAPI_EXPORT void LiteRtEnvironmentHasGpuEnvironment(LiteRtEnvironment environment,
                                                           bool *answer);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtEnvironmentSupportsClGlInterop(LiteRtEnvironment environment,
                                                                     bool *answer);
LITERT_CAPI_EXPORT LiteRtStatus
LiteRtEnvironmentSupportsAhwbClInterop(LiteRtEnvironment environment, bool *answer);
LITERT_CAPI_EXPORT LiteRtStatus
LiteRtEnvironmentSupportsAhwbGlInterop(LiteRtEnvironment environment, bool *answer);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtEnvironmentSupportsFP16(LiteRtEnvironment environment,
                                                              bool *answer);

#ifdef __cplusplus
}
#endif

#endif
