// Running on the heap, where Midge can take over from a plug-in that fails during a run.

#ifndef MIDGE_RUNTIME_HEAP_FALLBACK_H
#define MIDGE_RUNTIME_HEAP_FALLBACK_H

#include "runtime/heap/on_heap.h"

// Plans a program with the current settings, which then runs in place of the one whose tensors the
// caller sees. Returns false if it cannot.
bool midge_plan_fallback(midge_heap_interpreter *self);

// Runs the model once. If a plug-in fails, this plans a fallback without that plug-in. It then
// repeats the run, unless the inputs or the state may already have changed.
midge_status midge_run_with_fallback(midge_heap_interpreter *self);

#endif
