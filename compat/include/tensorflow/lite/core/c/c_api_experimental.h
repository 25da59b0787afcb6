#include "tensorflow/lite/c/c_api_experimental.h"
