// TFLite Micro's helpers for tests: tensors, mock models and their kernels.

#ifndef TENSORFLOW_LITE_MICRO_TEST_HELPERS_H_
#define TENSORFLOW_LITE_MICRO_TEST_HELPERS_H_

#include "tensorflow/lite/micro/testing/mock_models.h"
#include "tensorflow/lite/micro/testing/tensor_makers.h"

namespace tflite {
namespace testing {

// Negative if either string is null.
inline int TestStrcmp(const char *a, const char *b) {
    return a && b ? strcmp(a, b) : -1;
}

} // namespace testing
} // namespace tflite

#endif
