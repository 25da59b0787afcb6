// The linker sends the program's calls for memory and threads through heap.c, which counts them
// and can refuse them. Only the main thread may make such calls. Nothing in Midge calls realloc.

#ifndef MIDGE_TESTS_HEAP_H
#define MIDGE_TESTS_HEAP_H

#include <stddef.h>

extern struct heap {
    size_t live_bytes;
    size_t live_blocks;
    size_t peak_bytes;
    size_t requests; // They are numbered from 0.
    size_t first_refused;
    size_t end_refused;
    size_t refusals;
} heap;

#endif
