#include "tensorflow/lite/core/c/c_api_opaque.h"
