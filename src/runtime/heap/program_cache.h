// The programs that an interpreter used for its earlier input shapes. A resize back to one of those
// shapes reuses its program, and so need not plan again. Cached programs have no activations.

#ifndef MIDGE_RUNTIME_HEAP_PROGRAM_CACHE_H
#define MIDGE_RUNTIME_HEAP_PROGRAM_CACHE_H

#include "runtime/heap/program.h"

typedef struct midge_program_cache {
    midge_program *newest; // A list, linked by `older`.
} midge_program_cache;

// Takes over a program that has been replaced, and frees it unless it can be reused. To stay within
// its limits, the cache frees the programs that have been unused for longest.
void midge_cache_program(midge_program_cache *cache, midge_program *program);

// Removes and returns the program for these shapes, or NULL. It needs midge_program_resume.
midge_program *midge_take_cached_program(midge_program_cache *cache,
                                         const midge_shape *input_shapes);

void midge_program_cache_clear(midge_program_cache *cache);

#endif
