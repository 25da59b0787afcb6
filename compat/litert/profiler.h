#ifndef MIDGE_LITERT_PROFILER_H
#define MIDGE_LITERT_PROFILER_H

#include "litert/c/litert_profiler.h"

// `profiler` may be NULL.
bool lrt_is_profiling(LiteRtProfiler profiler);

uint64_t lrt_nanoseconds(void *unused);

// Records a step that has just ended. If the last event is the same node's, this adds to it.
void lrt_record_step(LiteRtProfiler profiler, const char *tag, size_t subgraph, size_t node,
                     uint64_t nanoseconds);

// Makes the next step start a new event.
void lrt_record_end_of_run(LiteRtProfiler profiler);

#endif
