// What `compile`, `info` and `report` share: a model on the target that the command line names.

#ifndef MIDGE_CLI_COMPILE_FIRMWARE_H
#define MIDGE_CLI_COMPILE_FIRMWARE_H

#include "codegen/codegen.h"
#include "options.h"

// For a command in which --target is optional.
cli_status firmware_check_options(const cli_options *options);

// Makes the plan for one mode, which may need more than --max-ram.
midge_status firmware_fit(const cli_options *options, midge_model *model, midge_mode mode,
                          midge_firmware *firmware, midge_error *error);

// Fails if the plan needs more than --max-ram.
cli_status firmware_check_ram(const cli_options *options, const midge_firmware *firmware);

#endif
