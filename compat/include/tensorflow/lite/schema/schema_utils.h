// What an operator code of the file stands for.

#ifndef TENSORFLOW_LITE_SCHEMA_SCHEMA_UTILS_H_
#define TENSORFLOW_LITE_SCHEMA_SCHEMA_UTILS_H_

#include "tensorflow/lite/schema/schema_generated.h"

namespace tflite {

// Old files have only the 8-bit field, and new ones put 127 there when the code is larger.
inline BuiltinOperator GetBuiltinCode(const OperatorCode *code) {
    const auto narrow = static_cast<BuiltinOperator>(code->deprecated_builtin_code());
    return code->builtin_code() > narrow ? code->builtin_code() : narrow;
}

} // namespace tflite

#endif
