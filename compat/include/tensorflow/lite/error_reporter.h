#include "tensorflow/lite/stderr_reporter.h"
