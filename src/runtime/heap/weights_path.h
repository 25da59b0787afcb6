// Finding the path of an external weights file from the name that a model gives.

#ifndef MIDGE_RUNTIME_HEAP_WEIGHTS_PATH_H
#define MIDGE_RUNTIME_HEAP_WEIGHTS_PATH_H

#include "base/common.h"
#include "midge/midge.h"

// The caller frees the results of both functions with midge_os_release, even after a failure.

// The folder that holds a file, or NULL if out of memory.
char *midge_folder_of(const char *path);

// Gives the path of `name`, which is relative to `folder`. The name comes from a model, so unless
// `may_be_outside` is set, this refuses a name that leads out of the folder.
midge_status midge_weights_path(const char *folder, const char *name, bool may_be_outside,
                                char **path, midge_error *error);

#endif
