// Programs for TFLite Micro start with this call. Midge has nothing to set up.

#ifndef TENSORFLOW_LITE_MICRO_SYSTEM_SETUP_H_
#define TENSORFLOW_LITE_MICRO_SYSTEM_SETUP_H_

namespace tflite {

inline void InitializeTarget() {
}

} // namespace tflite

#endif
