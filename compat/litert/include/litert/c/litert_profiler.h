// A profiler, which records the time of each node while it is started.

#ifndef LITERT_C_LITERT_PROFILER_H_
#define LITERT_C_LITERT_PROFILER_H_

#include "litert/c/litert_common.h"
#include "litert/c/litert_profiler_event.h"

#ifdef __cplusplus
extern "C" {
#endif

// It keeps the first `size` events.
LITERT_CAPI_EXPORT LiteRtStatus LiteRtCreateProfiler(int size, LiteRtProfiler *profiler);
LITERT_CAPI_EXPORT void LiteRtDestroyProfiler(LiteRtProfiler profiler);

LITERT_CAPI_EXPORT LiteRtStatus LiteRtStartProfiler(LiteRtProfiler profiler);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtStopProfiler(LiteRtProfiler profiler);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtResetProfiler(LiteRtProfiler profiler);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtSetProfilerCurrentEventSource(LiteRtProfiler profiler,
                                                                    ProfiledEventSource source);

LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetNumProfilerEvents(LiteRtProfiler profiler, int *count);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetProfilerEvents(LiteRtProfiler profiler, int room,
                                                        ProfiledEventData *events);

// A table of the time for each operator. The caller frees it with free.
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetProfileSummary(LiteRtProfiler profiler,
                                                        LiteRtCompiledModel compiled,
                                                        const char **summary);

#ifdef __cplusplus
}
#endif

#endif
