#include "tensorflow/lite/core/model_builder.h"
