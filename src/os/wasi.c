// WebAssembly in a browser or a WASI host: a heap and a clock, but no files, libraries or threads.

#define _POSIX_C_SOURCE 200809L

#include <stdlib.h>
#include <time.h>

#include "base/error.h"
#include "os/os.h"

void *midge_os_allocate(size_t size) {
    void *block;
    return posix_memalign(&block, MIDGE_HEAP_ALIGNMENT, size) ? NULL : block;
}

void midge_os_release(void *block) {
    free(block);
}

uint64_t midge_os_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

// Files and libraries -----------------------------------------------------------------------------

static midge_status cannot_open(const char *path, midge_error *error) {
    return midge_fail(error, MIDGE_ERROR_SYSTEM, "cannot open %.*s: WebAssembly has no files",
                      MIDGE_PATH_IN_MESSAGE, path);
}

midge_status midge_os_map(const char *path, midge_mapping *mapping, midge_error *error) {
    (void)mapping;
    return cannot_open(path, error);
}

midge_status midge_os_real_path(const char *path, char **real, midge_error *error) {
    *real = NULL;
    return cannot_open(path, error);
}

midge_status midge_library_open(const char *path, midge_symbol_binding binding,
                                midge_library **library, midge_error *error) {
    (void)binding;
    *library = NULL;
    return cannot_open(path, error);
}

// Since nothing opens, the rest get only empty mappings.

void midge_os_unmap(midge_mapping mapping) {
    (void)mapping;
}

void midge_os_evict(midge_mapping mapping) {
    (void)mapping;
}

bool midge_os_read(midge_mapping mapping, size_t offset, void *bytes, size_t size) {
    (void)mapping, (void)offset, (void)bytes;
    return size == 0;
}

bool midge_os_detach(midge_mapping mapping, size_t offset, size_t size) {
    (void)mapping, (void)offset;
    return size == 0;
}

bool midge_os_file_status(midge_mapping mapping, midge_file_status *status) {
    (void)mapping, (void)status;
    return false;
}

void *midge_library_symbol(midge_library *library, const char *name) {
    (void)library, (void)name;
    return NULL;
}

// Threads -----------------------------------------------------------------------------------------

// With one thread, a monitor has nothing to do.
struct midge_monitor {
    char unused;
};

midge_monitor *midge_monitor_create(void) {
    static midge_monitor shared;
    return &shared;
}

void midge_monitor_free(midge_monitor *monitor) {
    (void)monitor;
}

void midge_monitor_lock(midge_monitor *monitor) {
    (void)monitor;
}

void midge_monitor_unlock(midge_monitor *monitor) {
    (void)monitor;
}

void midge_monitor_wait(midge_monitor *monitor) {
    (void)monitor;
}

void midge_monitor_wake_all(midge_monitor *monitor) {
    (void)monitor;
}

midge_thread *midge_thread_start(void (*function)(void *), void *argument) {
    (void)function, (void)argument;
    return NULL;
}

void midge_thread_join(midge_thread *thread) {
    (void)thread;
}

void midge_thread_yield(void) {
}
