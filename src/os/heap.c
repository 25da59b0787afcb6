#include "os/os.h"

static void *allocate(const midge_heap *self, size_t size) {
    (void)self;
    return midge_os_allocate(size);
}

static void release(const midge_heap *self, void *block, size_t size) {
    (void)self;
    (void)size;
    midge_os_release(block);
}

const midge_heap midge_os_heap = {allocate, release};
