// What a profiler records.

#ifndef LITERT_C_LITERT_PROFILER_EVENT_H_
#define LITERT_C_LITERT_PROFILER_EVENT_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum LiteRtProfilerEventType {
    DEFAULT = 1,
    OPERATOR_INVOKE_EVENT = 2, // The only type that Midge records.
    DELEGATE_OPERATOR_INVOKE_EVENT = 4,
    DELEGATE_PROFILED_OPERATOR_INVOKE_EVENT = 8,
    GENERAL_RUNTIME_INSTRUMENTATION_EVENT = 16,
} LiteRtProfilerEventType;

typedef enum ProfiledEventSource {
    LITERT,
    TFLITE_INTERPRETER,
    TFLITE_DELEGATE
} ProfiledEventSource;

typedef struct LiteRtMemoryUsage {
    size_t total_allocated_bytes;
    size_t in_use_allocated_bytes;
    size_t private_footprint_bytes;
} LiteRtMemoryUsage;

typedef struct ProfiledEventData {
    const char *tag; // The operator's name.
    LiteRtProfilerEventType event_type;
    uint64_t start_timestamp_us;
    uint64_t elapsed_time_us;
    LiteRtMemoryUsage begin_mem_usage; // Midge leaves both at 0.
    LiteRtMemoryUsage end_mem_usage;
    uint64_t event_metadata1; // The node's number.
    uint64_t event_metadata2; // Its subgraph's number.
    ProfiledEventSource event_source;
} ProfiledEventData;

#ifdef __cplusplus
}
#endif

#endif
