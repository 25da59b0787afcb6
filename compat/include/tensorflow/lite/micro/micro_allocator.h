// An arena, from which interpreters and resource variables take their memory one after another.

#ifndef TENSORFLOW_LITE_MICRO_MICRO_ALLOCATOR_H_
#define TENSORFLOW_LITE_MICRO_MICRO_ALLOCATOR_H_

#include "tensorflow/lite/micro/standard_headers.h"

namespace midge_micro {

// What interpreters have taken from an arena, in the order in which each takes it.
enum ArenaPart { kPorts, kKernels, kPlan, kArenaParts };

struct ArenaRecord {
    size_t bytes[kArenaParts];
    size_t counts[kArenaParts];
};

} // namespace midge_micro

namespace tflite {

class ErrorReporter;

class MicroAllocator {
  public:
    // Places the allocator in the arena itself. Returns null if the arena is too small to hold it.
    // Older programs pass an error reporter, but it has nothing to report.
    static MicroAllocator *Create(uint8_t *arena, size_t size,
                                  ErrorReporter * /* reporter */ = nullptr) {
        return Place(MicroAllocator(arena, size));
    }

    // These three return null if there is no room.
    void *AllocatePersistentBuffer(size_t bytes) {
        return Allocate(bytes, kAlignment);
    }

    void *Allocate(size_t bytes, size_t alignment) {
        const size_t padding = (0 - reinterpret_cast<uintptr_t>(arena_ + used_)) % alignment;
        if (padding > room() || bytes > room() - padding)
            return nullptr;
        used_ += padding + bytes;
        return arena_ + used_ - bytes;
    }

    template <typename T> T *AllocateZeroed(size_t count) {
        // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
        const size_t size = sizeof(T);
        void *items = count <= room() / size ? Allocate(count * size, alignof(T)) : nullptr;
        return items ? static_cast<T *>(memset(items, 0, count * size)) : nullptr;
    }

    size_t used_bytes() const {
        return used_;
    }

  protected:
    MicroAllocator(uint8_t *arena, size_t size) : arena_(arena), size_(arena ? size : 0) {
    }

    // Moves a new allocator into its own arena.
    template <typename Allocator> static Allocator *Place(Allocator start) {
        void *place = start.AllocatePersistentBuffer(sizeof start);
        return place ? new (place) Allocator(start) : nullptr;
    }

    // Some toolchains have no <new>.
    // NOLINTNEXTLINE(misc-new-delete-overloads,cert-dcl54-cpp)
    static void *operator new(size_t, void *place) {
        return place;
    }

  private:
    friend class MicroContext;
    friend class MicroInterpreter;

    static constexpr size_t kAlignment = 8;

    size_t room() const {
        return size_ - used_;
    }

    // Shortens the arena. The caller gives the memory back by restoring `size_`.
    uint8_t *TakeFromEnd(size_t bytes, size_t alignment) {
        if (bytes > room() || !alignment)
            return nullptr;
        const size_t padding = reinterpret_cast<uintptr_t>(arena_ + size_ - bytes) % alignment;
        if (padding > room() - bytes)
            return nullptr;
        size_ -= bytes + padding;
        return arena_ + size_;
    }

    uint8_t *arena_;
    size_t size_;
    size_t used_ = 0;
};

} // namespace tflite

#endif
