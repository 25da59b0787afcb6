// The functions that make and free a stable delegate.

#ifndef TENSORFLOW_LITE_CORE_ACCELERATION_CONFIGURATION_C_DELEGATE_PLUGIN_H_
#define TENSORFLOW_LITE_CORE_ACCELERATION_CONFIGURATION_C_DELEGATE_PLUGIN_H_

#include "tensorflow/lite/core/c/common.h"

#ifdef __cplusplus
extern "C" {
#endif

// `settings` points to the root table of a TFLiteSettings FlatBuffer, not to the buffer's start.
typedef TfLiteDelegate *TfLiteDelegatePluginCreateFunc(const void *settings);
typedef void TfLiteDelegatePluginDestroyFunc(TfLiteDelegate *delegate);
typedef int TfLiteDelegatePluginGetDelegateErrnoFunc(TfLiteDelegate *delegate);

typedef struct TfLiteDelegatePlugin {
    TfLiteDelegatePluginCreateFunc *create;
    TfLiteDelegatePluginDestroyFunc *destroy;
    TfLiteDelegatePluginGetDelegateErrnoFunc *get_delegate_errno;
} TfLiteDelegatePlugin;

typedef TfLiteDelegatePluginCreateFunc TfLiteOpaqueDelegatePluginCreateFunc;
typedef TfLiteDelegatePluginDestroyFunc TfLiteOpaqueDelegatePluginDestroyFunc;
typedef TfLiteDelegatePluginGetDelegateErrnoFunc TfLiteOpaqueDelegatePluginGetDelegateErrnoFunc;
typedef TfLiteDelegatePlugin TfLiteOpaqueDelegatePlugin;

#ifdef __cplusplus
}
#endif

#endif
