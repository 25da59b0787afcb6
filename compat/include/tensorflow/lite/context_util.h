// A TfLiteIntArray as a range, for loops.

#ifndef TENSORFLOW_LITE_CONTEXT_UTIL_H_
#define TENSORFLOW_LITE_CONTEXT_UTIL_H_

#include <stddef.h>

#include "tensorflow/lite/core/c/common.h"

namespace tflite {

class TfLiteIntArrayView {
  public:
    using const_iterator = const int *;

    explicit TfLiteIntArrayView(const TfLiteIntArray *array) : array_(array) {
    }

    const_iterator begin() const {
        return array_->data;
    }

    const_iterator end() const {
        return array_->data + array_->size;
    }

    size_t size() const {
        return static_cast<size_t>(array_->size);
    }

    int operator[](size_t position) const {
        return array_->data[position];
    }

  private:
    const TfLiteIntArray *array_;
};

} // namespace tflite

#endif
