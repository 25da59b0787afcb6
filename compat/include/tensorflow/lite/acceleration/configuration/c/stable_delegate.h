#include "tensorflow/lite/core/acceleration/configuration/c/stable_delegate.h"
