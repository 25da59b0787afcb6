// Changing the thread count of an interpreter on the heap, as TensorFlow Lite's C++ API allows.

#ifndef MIDGE_RUNTIME_HEAP_THREADS_H
#define MIDGE_RUNTIME_HEAP_THREADS_H

#include "midge/midge.h"

// Makes later invokes use this many threads, from 1 to MIDGE_MAX_THREADS. No tensor moves: the
// invokes run a second plan, and copy its inputs and outputs. Returns false and changes nothing if
// that fails, or if the model has inputs of strings or shapes that depend on data.
bool midge_change_threads(midge_interpreter *interpreter, uint32_t threads);

#endif
