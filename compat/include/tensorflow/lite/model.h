#include "tensorflow/lite/core/model.h"
