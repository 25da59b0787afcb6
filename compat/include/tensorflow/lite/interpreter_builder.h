#include "tensorflow/lite/core/interpreter_builder.h"
