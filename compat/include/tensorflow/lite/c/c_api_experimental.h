#include "tensorflow/lite/core/c/c_api_experimental.h"
