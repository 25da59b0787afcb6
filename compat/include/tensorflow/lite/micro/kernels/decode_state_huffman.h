#include "tensorflow/lite/micro/kernels/decode_state.h"
