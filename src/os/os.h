// Everything that Midge asks of an operating system.

#ifndef MIDGE_OS_OS_H
#define MIDGE_OS_OS_H

#include "base/cpu_features.h"
#include "base/memory.h"
#include "midge/midge.h"

// The features that both the processor and the operating system support.
uint32_t midge_os_cpu_features(void);

// Asks for the permission that MIDGE_CPU_AMX also needs, and returns whether it was given. It
// changes the whole process for good, so call it only if AMX may be used.
bool midge_os_enable_amx(void);

void *midge_os_allocate(size_t size); // Aligned to MIDGE_HEAP_ALIGNMENT. NULL when exhausted.
void midge_os_release(void *block);   // Accepts NULL.

extern const midge_heap midge_os_heap; // Uses midge_os_allocate and midge_os_release.

// Nanoseconds on a clock that never goes back.
uint64_t midge_os_now(void);

// Files -------------------------------------------------------------------------------------------

typedef struct midge_mapping {
    void *bytes; // Read-only. NULL for an empty file.
    size_t size;
    intptr_t file; // The system's handle, which stays open while there are bytes.
} midge_mapping;

// The most bytes of a path to put in an error's message. This leaves room for the cause.
enum { MIDGE_PATH_IN_MESSAGE = 256 };

// On Windows, `path` is UTF-8.
midge_status midge_os_map(const char *path, midge_mapping *mapping, midge_error *error);
void midge_os_unmap(midge_mapping mapping);

// The absolute path of a file or folder that exists, with every link followed. The caller frees it
// with midge_os_release. It is NULL after a failure.
midge_status midge_os_real_path(const char *path, char **real, midge_error *error);

// Gives back the memory of the pages that have been read. Reading one again fetches it again.
void midge_os_evict(midge_mapping mapping);

// Copies bytes from the file, and returns false if the file is too short. Reading through the
// mapping would crash in that case.
bool midge_os_read(midge_mapping mapping, size_t offset, void *bytes, size_t size);

// Keeps the present contents of some of a mapping, even if the file is cut short or replaced.
bool midge_os_detach(midge_mapping mapping, size_t offset, size_t size);

typedef struct midge_file_status {
    uint64_t size;
    uint64_t modified; // The time of the last write, which a program can set to anything.
    uint64_t changed;  // The time of the last change of any kind, such as a write or a new name.
} midge_file_status;

bool midge_os_file_status(midge_mapping mapping, midge_file_status *status);

// Libraries ---------------------------------------------------------------------------------------

typedef struct midge_library midge_library;

// When a library's references to other libraries are resolved. Windows ignores this.
typedef enum midge_symbol_binding { MIDGE_BIND_NOW, MIDGE_BIND_LAZILY } midge_symbol_binding;

// A library stays loaded until the process ends, since it may have threads of its own.
midge_status midge_library_open(const char *path, midge_symbol_binding binding,
                                midge_library **library, midge_error *error);
void *midge_library_symbol(midge_library *library, const char *name); // NULL if it has none.

// Threads -----------------------------------------------------------------------------------------

// A mutex with one condition variable. A fork waits until all monitors are unlocked, so a thread
// that holds one must not lock, create or free another.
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
