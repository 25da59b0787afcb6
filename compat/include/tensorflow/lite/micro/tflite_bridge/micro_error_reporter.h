#include "tensorflow/lite/micro/micro_error_reporter.h"
