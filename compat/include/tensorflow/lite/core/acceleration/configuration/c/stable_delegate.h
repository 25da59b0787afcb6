// What a stable delegate's library exports, under the name TFL_TheStableDelegate.

#ifndef TENSORFLOW_LITE_CORE_ACCELERATION_CONFIGURATION_C_STABLE_DELEGATE_H_
#define TENSORFLOW_LITE_CORE_ACCELERATION_CONFIGURATION_C_STABLE_DELEGATE_H_

#include "tensorflow/lite/core/acceleration/configuration/c/delegate_plugin.h"

#ifdef __cplusplus
extern "C" {
#endif

#define TFL_STABLE_DELEGATE_ABI_VERSION "1.0.0"

typedef struct TfLiteStableDelegate {
    const char *delegate_abi_version; // TFL_STABLE_DELEGATE_ABI_VERSION.
    const char *delegate_name;
    const char *delegate_version;
    const TfLiteOpaqueDelegatePlugin *delegate_plugin;
} TfLiteStableDelegate;

#ifdef __cplusplus
}
#endif

#endif
