// The folder that `midge compile` writes to. It may hold the user's own files, and other models
// that share the runtime's files and so its target.

#ifndef MIDGE_CLI_COMPILE_COMPILE_FOLDER_H
#define MIDGE_CLI_COMPILE_COMPILE_FOLDER_H

#include <jansson.h>

#include "codegen/codegen.h"

// Writes a model's files, and adds their names to the array `names`. It replaces only files that
// Midge wrote, and removes runtime files that no model there can use any more. If `*target` is
// NULL, it is set to the folder's existing target, or else to "portable".
midge_status compile_folder_write(const char *path, const midge_firmware *firmware,
                                  const char *name, const midge_target **target, json_t *names,
                                  midge_error *error);

#endif
