// The entry point that a stable delegate's library defines.

#ifndef TENSORFLOW_LITE_DELEGATES_UTILS_EXPERIMENTAL_STABLE_DELEGATE_STABLE_DELEGATE_INTERFACE_H_
#define TENSORFLOW_LITE_DELEGATES_UTILS_EXPERIMENTAL_STABLE_DELEGATE_STABLE_DELEGATE_INTERFACE_H_

#include "tensorflow/lite/acceleration/configuration/c/stable_delegate.h"

#ifdef __cplusplus
extern "C" {
#endif

#ifdef _WIN32
#define TFL_STABLE_DELEGATE_EXPORT __declspec(dllexport)
#else
#define TFL_STABLE_DELEGATE_EXPORT __attribute__((visibility("default")))
#endif

extern TFL_STABLE_DELEGATE_EXPORT const TfLiteStableDelegate TFL_TheStableDelegate;

#ifdef __cplusplus
}
#endif

#endif
