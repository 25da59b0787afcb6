// Writing a model as C for firmware. Only the command links this folder.

#ifndef MIDGE_CODEGEN_CODEGEN_H
#define MIDGE_CODEGEN_CODEGEN_H

#include <stdio.h>

#include "base/common.h"
#include "midge/midge.h"

typedef struct midge_target {
    const char *name;
    const char *kernels; // What the names of its own files in kernels/mcu/ start with.
    const char *kernels_macro;
} midge_target;

midge_status midge_find_target(const char *name, const midge_target **target, midge_error *error);

typedef enum midge_mode {
    MIDGE_MODE_COMPILED,    // The plan is printed, and the device only runs it.
    MIDGE_MODE_INTERPRETER, // The device reads the file, and makes the plan itself.
} midge_mode;

// One way to put a model on a device. It needs the same RAM on every target.
typedef struct midge_firmware {
    const midge_model *model;
    midge_mode mode;
    midge_options options;
    size_t ram_bytes;      // All RAM except the stack.
    size_t constant_bytes; // The flash that weights take.
} midge_firmware;

// The custom operators for a model when the user gives none: Ethos-U's if the model has that
// operator, and otherwise NULL.
const midge_custom_operator *const *midge_default_custom_list(const midge_model *model);

// Finds the fastest configuration that needs at most `max_ram`, or if none fits, the smallest. From
// `given` it uses only the signature, the custom operators and max_memory, which limits the heap
// that planning uses on this machine.
midge_status midge_fit_firmware(midge_model *model, const midge_options *given, midge_mode mode,
                                size_t max_ram, midge_firmware *firmware, midge_error *error);

typedef struct midge_folder {
    // Finishes the previous file and opens a new one. On failure, returns NULL and fills `error`.
    FILE *(*add_file)(struct midge_folder *self, const char *name, midge_error *error);
} midge_folder;

// Checks that a name can be the prefix of a model's generated files and symbols.
midge_status midge_check_model_name(const char *name, midge_error *error);

// `name` must have passed midge_check_model_name.
midge_status midge_write_firmware(const midge_firmware *firmware, const midge_target *target,
                                  const char *name, midge_folder *folder, midge_error *error);

// The file that has the runtime's settings. Every compiled model of a folder shares it.
#define MIDGE_CONFIG_FILE "midge_config.h"

// Who wrote a file in the output folder, according to its first lines.
typedef struct midge_mark {
    enum { MIDGE_WRITTEN_BY_OTHERS, MIDGE_WRITTEN_FOR_MODEL, MIDGE_WRITTEN_FOR_RUNTIME } role;
    char target[32]; // "" if it does not say.
    // The file is a MIDGE_CONFIG_FILE with the digest of this command's runtime sources.
    bool names_this_runtime;
} midge_mark;

enum { MIDGE_MARK_BYTES = 4096 };

// `name` is a .c or .h file's name, and `start` is its first MIDGE_MARK_BYTES bytes as a string.
midge_mark midge_read_mark(const char *name, const char *start);

#endif
