// The kernel that each layer gets on a microcontroller, and which of them cost much because they
// are reference code.

#ifndef MIDGE_CLI_COMPILE_KERNELS_H
#define MIDGE_CLI_COMPILE_KERNELS_H

#include "codegen/codegen.h"
#include "profile/operator_totals.h"

typedef struct firmware_kernels {
    // Its interpreter runs here, but has the firmware's back ends. The model is not its own.
    cli_session planned;
    const char **names; // For each node. NULL if it is fused into another, or needs no work.
    operator_totals totals;
} firmware_kernels;

// Call firmware_kernels_free even if this fails.
midge_status firmware_kernels_find(midge_model *model, const midge_firmware *firmware,
                                   firmware_kernels *kernels, midge_error *error);
void firmware_kernels_free(firmware_kernels *kernels); // Accepts a zeroed struct.

void firmware_kernels_print(const firmware_kernels *kernels, const midge_target *target);

// Sets the keys "layers" and "costly_reference".
void firmware_kernels_add_json(const firmware_kernels *kernels, json_t *report);

#endif
