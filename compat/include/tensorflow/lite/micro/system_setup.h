// Programs for TFLite Micro start with this call. By default it does nothing.

#ifndef TENSORFLOW_LITE_MICRO_SYSTEM_SETUP_H_
#define TENSORFLOW_LITE_MICRO_SYSTEM_SETUP_H_

#include "tensorflow/lite/micro/port.h"

namespace tflite {

void InitializeTarget();

#if MIDGE_MICRO_DEFAULTS_IN_HEADERS && !defined(MIDGE_MICRO_OWN_SETUP)
MIDGE_MICRO_DEFAULT void InitializeTarget() { // NOLINT(misc-definitions-in-headers): it is weak.
}
#endif

} // namespace tflite

#endif
