// What `compile` and `info` share: a model on the target that the command line names.

#ifndef MIDGE_CLI_FIRMWARE_H
#define MIDGE_CLI_FIRMWARE_H

#include "codegen/codegen.h"
#include "options.h"

// Makes the plan for one mode, which may need more than --max-ram.
midge_status firmware_fit(const cli_options *options, midge_model *model, midge_mode mode,
                          midge_firmware *firmware, midge_error *error);

// Fails if it does.
cli_status firmware_check_ram(const cli_options *options, const midge_firmware *firmware);

#endif
