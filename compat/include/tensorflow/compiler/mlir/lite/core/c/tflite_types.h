#include "tensorflow/lite/core/c/c_api_types.h"
