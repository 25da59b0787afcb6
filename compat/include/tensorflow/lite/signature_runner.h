#include "tensorflow/lite/core/signature_runner.h"
