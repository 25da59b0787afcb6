// Programs write `string` inside the namespace tflite.

#ifndef TENSORFLOW_LITE_STRING_TYPE_H_
#define TENSORFLOW_LITE_STRING_TYPE_H_

#include <string>

namespace tflite {

using std::string; // NOLINT(misc-unused-using-decls)

} // namespace tflite

#endif
