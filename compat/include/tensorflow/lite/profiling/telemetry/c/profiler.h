// What TfLiteInterpreterOptionsSetTelemetryProfiler takes. Midge never calls these functions.

#ifndef TENSORFLOW_LITE_PROFILING_TELEMETRY_C_PROFILER_H_
#define TENSORFLOW_LITE_PROFILING_TELEMETRY_C_PROFILER_H_

#include "tensorflow/lite/profiling/telemetry/c/telemetry_setting.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TfLiteTelemetryProfilerStruct TfLiteTelemetryProfilerStruct;

struct TfLiteTelemetryProfilerStruct {
    void *data;
    void (*ReportTelemetryEvent)(TfLiteTelemetryProfilerStruct *profiler, const char *event,
                                 uint64_t status);
    void (*ReportTelemetryOpEvent)(TfLiteTelemetryProfilerStruct *profiler, const char *event,
                                   int64_t node, int64_t subgraph, uint64_t status);
    void (*ReportSettings)(TfLiteTelemetryProfilerStruct *profiler, const char *name,
                           const TfLiteTelemetrySettings *settings);
    uint32_t (*ReportBeginOpInvokeEvent)(TfLiteTelemetryProfilerStruct *profiler, const char *name,
                                         int64_t node, int64_t subgraph);
    void (*ReportEndOpInvokeEvent)(TfLiteTelemetryProfilerStruct *profiler, uint32_t event);
    void (*ReportOpInvokeEvent)(TfLiteTelemetryProfilerStruct *profiler, const char *name,
                                uint64_t elapsed, int64_t node, int64_t subgraph);
};

#ifdef __cplusplus
}
#endif

#endif
