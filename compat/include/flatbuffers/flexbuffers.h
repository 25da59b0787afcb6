// The FlatBuffers library's own header, if it is later on the include path. Otherwise Midge's
// reader of FlexBuffers, under that library's names.

#pragma GCC system_header // For include_next.

#if __has_include_next("flatbuffers/flexbuffers.h")
#include_next "flatbuffers/flexbuffers.h"
#else
#include "tensorflow/lite/micro/flatbuffer_utils.h"
namespace flexbuffers = midge_micro::flex;
#endif
