#define _POSIX_C_SOURCE 200809L
// Without it, fstat on a 32-bit machine fails for a large file, or for a large inode number.
#define _FILE_OFFSET_BITS 64
// For madvise, which POSIX lacks.
#define _DEFAULT_SOURCE
#define _BSD_SOURCE // Its name before glibc 2.19.
#define _DARWIN_C_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "os/os.h"

enum { HUGE_PAGE_BYTES = 2 << 20 };

// Huge pages are faster to fault in, and cause fewer TLB misses. A block asks only for the huge
// pages that it fills completely.
void *midge_os_allocate(size_t size) {
    void *block;
    if (posix_memalign(&block, size < HUGE_PAGE_BYTES ? MIDGE_HEAP_ALIGNMENT : HUGE_PAGE_BYTES,
                       size))
        return NULL;
#ifdef MADV_HUGEPAGE
    if (size >= HUGE_PAGE_BYTES)
        madvise(block, size - size % HUGE_PAGE_BYTES, MADV_HUGEPAGE);
#endif
    return block;
}

void midge_os_release(void *block) {
    free(block);
}

static uint64_t nanoseconds_of(struct timespec time) {
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

uint64_t midge_os_now(void) {
    struct timespec now;
#ifdef __APPLE__
    clock_gettime(CLOCK_UPTIME_RAW, &now); // Its CLOCK_MONOTONIC counts whole microseconds.
#else
    clock_gettime(CLOCK_MONOTONIC, &now);
#endif
    return nanoseconds_of(now);
}

// Files -------------------------------------------------------------------------------------------

// Returns why it failed, or NULL.
static const char *map_descriptor(int descriptor, midge_mapping *mapping) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return strerror(errno);
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? strerror(EISDIR) : "Not a regular file";
    if ((off_t)(size_t)status.st_size != status.st_size)
        return "Too large for this machine's address space";
    *mapping = (midge_mapping){NULL, (size_t)status.st_size, descriptor};
    if (mapping->size == 0)
        return NULL;
    mapping->bytes = mmap(NULL, mapping->size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    return mapping->bytes == MAP_FAILED ? strerror(errno) : NULL;
}

static midge_status cannot_read(const char *path, const char *reason, midge_error *error) {
    return midge_fail(error, MIDGE_ERROR_SYSTEM, "cannot read %.*s: %s", MIDGE_PATH_IN_MESSAGE,
                      path, reason);
}

midge_status midge_os_map(const char *path, midge_mapping *mapping, midge_error *error) {
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const char *reason = descriptor < 0 ? strerror(errno) : map_descriptor(descriptor, mapping);
    if (descriptor >= 0 && (reason || !mapping->bytes))
        close(descriptor);
    return reason ? cannot_read(path, reason, error) : MIDGE_OK;
}

midge_status midge_os_real_path(const char *path, char **real, midge_error *error) {
    char found[PATH_MAX];
    *real = NULL;
    if (!realpath(path, found))
        return cannot_read(path, strerror(errno), error);
    const size_t size = strlen(found) + 1;
    *real = midge_os_allocate(size);
    if (!*real)
        return MIDGE_ERROR_MEMORY;
    memcpy(*real, found, size);
    return MIDGE_OK;
}

void midge_os_evict(midge_mapping mapping) {
#ifdef MADV_DONTNEED
    if (mapping.bytes)
        madvise(mapping.bytes, mapping.size, MADV_DONTNEED);
#else
    (void)mapping;
#endif
}

void midge_os_unmap(midge_mapping mapping) {
    if (!mapping.bytes)
        return;
    munmap(mapping.bytes, mapping.size);
    close((int)mapping.file);
}

bool midge_os_read(midge_mapping mapping, size_t offset, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t count = pread((int)mapping.file, (uint8_t *)bytes + done,
                                    MIDGE_MIN(size - done, INT32_MAX), (off_t)(offset + done));
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return false;
    }
    return true;
}

// The new pages are shared ones, because midge_os_evict would clear private ones.
bool midge_os_detach(midge_mapping mapping, size_t offset, size_t size) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), start = offset - offset % page;
    const size_t length = MIDGE_MIN(midge_round_up(offset + size, page), mapping.size) - start;
    void *copy = mmap((uint8_t *)mapping.bytes + start, length, PROT_READ | PROT_WRITE,
                      MAP_FIXED | MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return copy != MAP_FAILED && midge_os_read(mapping, start, copy, length);
}

bool midge_os_file_status(midge_mapping mapping, midge_file_status *status) {
    struct stat found;
    if (fstat((int)mapping.file, &found) != 0)
        return false;
#ifdef __APPLE__
    const struct timespec modified = found.st_mtimespec, changed = found.st_ctimespec;
#else
    const struct timespec modified = found.st_mtim, changed = found.st_ctim;
#endif
    *status = (midge_file_status){(uint64_t)found.st_size, nanoseconds_of(modified),
                                  nanoseconds_of(changed)};
    return true;
}

// Threads -----------------------------------------------------------------------------------------

struct midge_monitor {
    pthread_mutex_t mutex;
    pthread_cond_t condition;
    midge_monitor *next;
    midge_monitor **link; // The pointer to this one.
};

// All monitors are locked during a fork, so that the child inherits no half-changed data.
static struct {
    pthread_mutex_t mutex;
    pthread_once_t once;
    bool sees_forks;
    midge_monitor *first;
} all_monitors = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_ONCE_INIT};

static void before_fork(void) {
    pthread_mutex_lock(&all_monitors.mutex);
    for (midge_monitor *monitor = all_monitors.first; monitor; monitor = monitor->next)
        pthread_mutex_lock(&monitor->mutex);
}

static void after_fork(void) {
    for (midge_monitor *monitor = all_monitors.first; monitor; monitor = monitor->next)
        pthread_mutex_unlock(&monitor->mutex);
    pthread_mutex_unlock(&all_monitors.mutex);
}

// Threads that were waiting do not exist in the child, so the conditions are initialised again.
static void after_fork_in_child(void) {
    for (midge_monitor *monitor = all_monitors.first; monitor; monitor = monitor->next)
        pthread_cond_init(&monitor->condition, NULL);
    after_fork();
}

static void watch_for_forks(void) {
    all_monitors.sees_forks = pthread_atfork(before_fork, after_fork, after_fork_in_child) == 0;
}

midge_monitor *midge_monitor_create(void) {
    pthread_once(&all_monitors.once, watch_for_forks);
    midge_monitor *monitor = all_monitors.sees_forks ? malloc(sizeof *monitor) : NULL;
    if (!monitor)
        return NULL;
    pthread_mutex_lock(&all_monitors.mutex);
    *monitor = (midge_monitor){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                               all_monitors.first, &all_monitors.first};
    if (monitor->next)
        monitor->next->link = &monitor->next;
    all_monitors.first = monitor;
    pthread_mutex_unlock(&all_monitors.mutex);
    return monitor;
}

void midge_monitor_free(midge_monitor *monitor) {
    if (!monitor)
        return;
    pthread_mutex_lock(&all_monitors.mutex);
    *monitor->link = monitor->next;
    if (monitor->next)
        monitor->next->link = monitor->link;
    pthread_mutex_unlock(&all_monitors.mutex);
    pthread_cond_destroy(&monitor->condition);
    pthread_mutex_destroy(&monitor->mutex);
    free(monitor);
}

void midge_monitor_lock(midge_monitor *monitor) {
    pthread_mutex_lock(&monitor->mutex);
}

void midge_monitor_unlock(midge_monitor *monitor) {
    pthread_mutex_unlock(&monitor->mutex);
}

void midge_monitor_wait(midge_monitor *monitor) {
    pthread_cond_wait(&monitor->condition, &monitor->mutex);
}

void midge_monitor_wake_all(midge_monitor *monitor) {
    pthread_cond_broadcast(&monitor->condition);
}

struct midge_thread {
    pthread_t handle;
    pid_t process;
    void (*function)(void *);
    void *argument;
};

static void *thread_main(void *self) {
    const midge_thread *thread = self;
    thread->function(thread->argument);
    return NULL;
}

midge_thread *midge_thread_start(void (*function)(void *), void *argument) {
    midge_thread *thread = malloc(sizeof *thread);
    if (!thread)
        return NULL;
    *thread = (midge_thread){.process = getpid(), .function = function, .argument = argument};

    // Signals are for the application's own threads.
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    const int failure = pthread_create(&thread->handle, NULL, thread_main, thread);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (!failure)
        return thread;
    free(thread);
    return NULL;
}

void midge_thread_join(midge_thread *thread) {
    if (thread->process == getpid())
        pthread_join(thread->handle, NULL);
    free(thread);
}

void midge_thread_yield(void) {
    sched_yield();
}

// Libraries ---------------------------------------------------------------------------------------

midge_status midge_library_open(const char *path, midge_symbol_binding binding,
                                midge_library **library, midge_error *error) {
    *library = dlopen(path, RTLD_LOCAL | (binding == MIDGE_BIND_NOW ? RTLD_NOW : RTLD_LAZY));
    return *library ? MIDGE_OK : midge_fail(error, MIDGE_ERROR_SYSTEM, "cannot load %s", dlerror());
}

void *midge_library_symbol(midge_library *library, const char *name) {
    return dlsym(library, name);
}
