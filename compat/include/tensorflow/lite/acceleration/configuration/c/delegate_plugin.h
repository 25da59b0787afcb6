#include "tensorflow/lite/core/acceleration/configuration/c/delegate_plugin.h"
