#include "os/os.h"

static void *heap_allocate(const midge_heap *self, size_t size) {
    (void)self;
    return midge_os_allocate(size);
}

static void heap_release(const midge_heap *self, void *block, size_t size) {
    (void)self;
    (void)size;
    midge_os_release(block);
}

const midge_heap midge_os_heap = {heap_allocate, heap_release};
