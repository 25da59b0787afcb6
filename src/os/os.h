// Everything that Midge asks of an operating system.

#ifndef MIDGE_OS_OS_H
#define MIDGE_OS_OS_H

#include "base/cpu_features.h"
#include "base/memory.h"
#include "midge/midge.h"

// 1 where there is a heap, files and threads. Without them, only midge_os_cpu_features exists.
#ifndef MIDGE_HOSTED
#if defined(__unix__) || defined(__APPLE__) || defined(_WIN32)
#define MIDGE_HOSTED 1
#else
#define MIDGE_HOSTED 0
#endif
#endif

// The features that both the processor and the operating system support.
uint32_t midge_os_cpu_features(void);

void *midge_os_allocate(size_t size); // Aligned to MIDGE_HEAP_ALIGNMENT. NULL when exhausted.
void midge_os_release(void *block);   // Accepts NULL.

extern const midge_heap midge_os_heap; // Of those two.

// Nanoseconds on a clock that never goes back.
uint64_t midge_os_now(void);

// Files -------------------------------------------------------------------------------------------

typedef struct midge_mapping {
    void *bytes; // Read-only. NULL for an empty file.
    size_t size;
} midge_mapping;

enum { MIDGE_PATH_IN_MESSAGE = 256 }; // Bytes, which leave room for the cause.

// On Windows, `path` is UTF-8.
midge_status midge_os_map(const char *path, midge_mapping *mapping, midge_error *error);
void midge_os_unmap(midge_mapping mapping);

// Gives back the memory of the pages that have been read. Reading one again fetches it again.
void midge_os_evict(midge_mapping mapping);

// Libraries ---------------------------------------------------------------------------------------

typedef struct midge_library midge_library;

midge_status midge_library_open(const char *path, midge_library **library, midge_error *error);
void *midge_library_symbol(midge_library *library, const char *name); // NULL if it has none.
void midge_library_close(midge_library *library);

// Threads -----------------------------------------------------------------------------------------

// A lock with one condition. A fork waits for all of them to be unlocked, so a thread that holds
// one must not lock, make or free another.
typedef struct midge_monitor midge_monitor;

midge_monitor *midge_monitor_create(void); // NULL on failure.
void midge_monitor_free(midge_monitor *monitor);
void midge_monitor_lock(midge_monitor *monitor);
void midge_monitor_unlock(midge_monitor *monitor);
void midge_monitor_wait(midge_monitor *monitor);
void midge_monitor_wake_all(midge_monitor *monitor);

typedef struct midge_thread midge_thread;

midge_thread *midge_thread_start(void (*function)(void *), void *argument); // NULL on failure.

// The child of a fork has none of its parent's threads, and does not wait for them.
void midge_thread_join(midge_thread *thread);

// Lets another thread have this processor, if one is waiting for it.
void midge_thread_yield(void);

#endif
