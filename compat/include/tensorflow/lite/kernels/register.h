#include "tensorflow/lite/core/kernels/register.h"
