#include "heap.h"

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

struct heap heap;

// The newest are last, and tend to be freed first.
static struct {
    void *address;
    size_t size;
} blocks[1 << 18];

static bool is_granted(void) {
    const size_t number = heap.requests++;
    const bool is_refused = number >= heap.first_refused && number < heap.end_refused;
    heap.refusals += is_refused;
    return !is_refused;
}

static void *note(void *address, size_t size) {
    if (!address || heap.live_blocks == sizeof blocks / sizeof blocks[0])
        abort();
    blocks[heap.live_blocks].address = address;
    blocks[heap.live_blocks++].size = size;
    heap.live_bytes += size;
    heap.peak_bytes = heap.live_bytes > heap.peak_bytes ? heap.live_bytes : heap.peak_bytes;
    return address;
}

// A block is unknown if a library has allocated it.
static void forget(const void *address) {
    for (size_t i = heap.live_blocks; address && i-- > 0;) {
        if (blocks[i].address == address) {
            heap.live_bytes -= blocks[i].size;
            blocks[i] = blocks[--heap.live_blocks];
            return;
        }
    }
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.

typedef void *thread_function(void *);

void *__real_malloc(size_t size), *__wrap_malloc(size_t size);
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void __real_free(void *block), __wrap_free(void *block);
int __real_posix_memalign(void **block, size_t alignment, size_t size);
int __wrap_posix_memalign(void **block, size_t alignment, size_t size);
int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          thread_function *function, void *argument);
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          thread_function *function, void *argument);

void *__wrap_malloc(size_t size) {
    return is_granted() ? note(__real_malloc(size), size) : NULL;
}

void *__wrap_calloc(size_t count, size_t size) {
    return is_granted() ? note(__real_calloc(count, size), count * size) : NULL;
}

int __wrap_posix_memalign(void **block, size_t alignment, size_t size) {
    if (!is_granted() || __real_posix_memalign(block, alignment, size))
        return ENOMEM;
    note(*block, size);
    return 0;
}

void __wrap_free(void *block) {
    forget(block);
    __real_free(block);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          thread_function *function, void *argument) {
    return is_granted() ? __real_pthread_create(thread, attributes, function, argument) : EAGAIN;
}

// NOLINTEND(bugprone-reserved-identifier)
