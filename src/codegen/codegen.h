// Writing a model as C for firmware. Only the command links this folder.

#ifndef MIDGE_CODEGEN_CODEGEN_H
#define MIDGE_CODEGEN_CODEGEN_H

#include <stdio.h>

#include "base/common.h"
#include "midge/midge.h"

typedef struct midge_target {
    const char *name;
    const char *kernels; // The name of their file in kernels/mcu/, less ".c".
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
    size_t ram_bytes;      // All but the stack.
    size_t constant_bytes; // The flash that weights take.
} midge_firmware;

// Finds the fastest way that needs at most `max_ram`, or failing that, the one that needs least.
// Of the options, it takes the signature, the custom operators and max_memory, which bounds the
// heap that planning takes here.
midge_status midge_fit_firmware(midge_model *model, const midge_options *given, midge_mode mode,
                                size_t max_ram, midge_firmware *firmware, midge_error *error);

typedef struct midge_folder {
    // Ends the file before, and starts the next. On failure, returns NULL and fills `error`.
    FILE *(*add_file)(struct midge_folder *self, const char *name, midge_error *error);
} midge_folder;

// A model's name starts the names of its own files and symbols.
midge_status midge_check_model_name(const char *name, midge_error *error);

// The name must have been checked.
midge_status midge_write_firmware(const midge_firmware *firmware, const midge_target *target,
                                  const char *name, midge_folder *folder, midge_error *error);

// The file that has the runtime's settings. Every compiled model of a folder shares it.
#define MIDGE_CONFIG_FILE "midge_config.h"

// What a file in the folder says of its origin.
typedef struct midge_mark {
    enum { MIDGE_WRITTEN_BY_OTHERS, MIDGE_WRITTEN_FOR_MODEL, MIDGE_WRITTEN_FOR_RUNTIME } role;
    char target[32];         // "" if it does not say.
    bool names_this_runtime; // It is a MIDGE_CONFIG_FILE for the sources that this command carries.
} midge_mark;

enum { MIDGE_MARK_BYTES = 4096 };

// Takes the name of a .c or .h file, and a string of its first MIDGE_MARK_BYTES.
midge_mark midge_read_mark(const char *name, const char *start);

#endif
