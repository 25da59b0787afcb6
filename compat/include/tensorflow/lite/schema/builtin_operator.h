// The codes of the builtin operators, under the names that C++ programs use.

#ifndef TENSORFLOW_LITE_SCHEMA_BUILTIN_OPERATOR_H_
#define TENSORFLOW_LITE_SCHEMA_BUILTIN_OPERATOR_H_

#include <stdint.h>

namespace tflite {

enum BuiltinOperator : int32_t {
#define MIDGE_BUILTIN(name, code) BuiltinOperator_##name = (code),
#include "tensorflow/lite/schema/builtin_operators.def"
#undef MIDGE_BUILTIN
    BuiltinOperator_END,
    BuiltinOperator_MIN = 0,
    BuiltinOperator_MAX = BuiltinOperator_END - 1,
};

// "" for an unknown code.
inline const char *EnumNameBuiltinOperator(BuiltinOperator code) {
    static const char *const names[] = {
#define MIDGE_BUILTIN(name, code) #name,
#include "tensorflow/lite/schema/builtin_operators.def"
#undef MIDGE_BUILTIN
    };
    return code >= BuiltinOperator_MIN && code <= BuiltinOperator_MAX ? names[code] : "";
}

} // namespace tflite

#endif
