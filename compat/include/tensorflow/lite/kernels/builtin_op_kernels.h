#include "tensorflow/lite/core/kernels/builtin_op_kernels.h"
