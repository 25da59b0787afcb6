// Wraps a TensorFlow Lite delegate as a Midge plug-in.

#ifndef MIDGE_COMPAT_HOST_ADAPTER_H
#define MIDGE_COMPAT_HOST_ADAPTER_H

#include "midge/delegate.h"
#include "midge/plugin.h"
#include "tensorflow/lite/c/common.h"

midge_plugin tflite_plugin_for(TfLiteDelegate *delegate, const char *name);

#endif
