// The TfLiteType of the C++ types that firmware does without.

#ifndef TENSORFLOW_LITE_TYPE_TO_TFLITETYPE_H_
#define TENSORFLOW_LITE_TYPE_TO_TFLITETYPE_H_

#include <complex>
#include <string>

#include "tensorflow/lite/portable_type_to_tflitetype.h"

namespace tflite {

MIDGE_MATCH_TYPE(std::string, kTfLiteString)
MIDGE_MATCH_TYPE(std::complex<float>, kTfLiteComplex64)
MIDGE_MATCH_TYPE(std::complex<double>, kTfLiteComplex128)

} // namespace tflite

#endif
