// The memory that holds a model's file.

#ifndef TENSORFLOW_LITE_ALLOCATION_H_
#define TENSORFLOW_LITE_ALLOCATION_H_

#include <cstddef>

namespace tflite {

// It owns nothing.
class Allocation {
  public:
    Allocation(const void *base, size_t bytes) : base_(base), bytes_(bytes) {
    }

    const void *base() const {
        return base_;
    }

    size_t bytes() const {
        return bytes_;
    }

    bool valid() const {
        return base_ != nullptr;
    }

  private:
    const void *base_;
    size_t bytes_;
};

} // namespace tflite

#endif
