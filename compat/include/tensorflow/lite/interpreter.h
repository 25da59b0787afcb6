#include "tensorflow/lite/core/interpreter.h"
