// TensorFlow Lite's delegate plug-ins, such as those for the Edge TPU and Arm NN, as back ends:
//
//     midge_delegate *delegate;
//     midge_delegate_load("libedgetpu.so.1", NULL, NULL, 0, &delegate, &error);
//     options.plugins = (const midge_plugin *[]){midge_delegate_plugin(delegate), NULL};
//
// The single-file build and firmware lack these functions.

#ifndef MIDGE_DELEGATE_H
#define MIDGE_DELEGATE_H

#include "midge/midge.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct midge_delegate midge_delegate;

// The library is a classic plug-in or a stable delegate. A stable delegate's one option is
// "settings", the path of a TFLiteSettings FlatBuffer.
//
// Fails with MIDGE_ERROR_SYSTEM if the library cannot be opened or is not a plug-in, and with
// MIDGE_ERROR_UNSUPPORTED if it makes no delegate, as when its device is absent.
MIDGE_API midge_status midge_delegate_load(const char *path, const char *const *keys,
                                           const char *const *values, size_t option_count,
                                           midge_delegate **delegate, midge_error *error);

MIDGE_API const midge_plugin *midge_delegate_plugin(const midge_delegate *delegate);

// Free the interpreters that use the delegate first. Its library stays loaded. Accepts NULL.
MIDGE_API void midge_delegate_free(midge_delegate *delegate);

#ifdef __cplusplus
}
#endif

#endif
