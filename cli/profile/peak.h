// When an arena is fullest.

#ifndef MIDGE_CLI_PROFILE_PEAK_H
#define MIDGE_CLI_PROFILE_PEAK_H

#include "runtime/heap/inspect.h"

typedef struct arena_peak {
    uint32_t node; // The first node at which the peak is reached.
    size_t bytes;
} arena_peak;

arena_peak peak_find(const midge_arena *arena);

#endif
