// An arena, from which interpreters and resource variables take their memory one after another.

#ifndef TENSORFLOW_LITE_MICRO_MICRO_ALLOCATOR_H_
#define TENSORFLOW_LITE_MICRO_MICRO_ALLOCATOR_H_

#include <stddef.h>
#include <stdint.h>

namespace tflite {

class MicroAllocator {
  public:
    // Places the allocator in the arena itself. Returns null if the arena is too small to hold it.
    static MicroAllocator *Create(uint8_t *arena, size_t size) {
        MicroAllocator start(arena, size);
        void *place = start.AllocatePersistentBuffer(sizeof start);
        return place ? new (place) MicroAllocator(start) : nullptr;
    }

    // Returns null if there is no room.
    void *AllocatePersistentBuffer(size_t bytes) {
        const size_t padding = (0 - reinterpret_cast<uintptr_t>(arena_ + used_)) % kAlignment;
        if (padding > room() || bytes > room() - padding)
            return nullptr;
        used_ += padding + bytes;
        return arena_ + used_ - bytes;
    }

    size_t used_bytes() const {
        return used_;
    }

  private:
    friend class MicroInterpreter;

    static constexpr size_t kAlignment = 8;

    MicroAllocator(uint8_t *arena, size_t size) : arena_(arena), size_(arena ? size : 0) {
    }

    size_t room() const {
        return size_ - used_;
    }

    // Some toolchains have no <new>.
    static void *operator new(size_t,
                              void *place) { // NOLINT(misc-new-delete-overloads,cert-dcl54-cpp)
        return place;
    }

    uint8_t *arena_;
    size_t size_;
    size_t used_ = 0;
};

} // namespace tflite

#endif
