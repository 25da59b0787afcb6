// An image is a plan as the device will have it. The plan is made in a buffer, and the memory that
// it reads is sorted into constants and state. The rest of the model's file is left out.

#ifndef MIDGE_CODEGEN_IMAGE_H
#define MIDGE_CODEGEN_IMAGE_H

#include "codegen/codegen.h"
#include "graph/emit.h"
#include "runtime/core/interpreter.h"
#include "runtime/heap/budget.h"

// The regions of an image.
enum { MIDGE_REGION_CONSTANTS = MIDGE_REGION_FILE, MIDGE_REGION_STATE = MIDGE_REGION_DERIVED };

// A step, a constant or a cell of the state.
typedef struct midge_piece {
    const uint8_t *start;
    size_t bytes;
    midge_operand place; // Its place in the image. Steps and unused constants have none.
    bool is_step;
    bool is_kept; // State that a reset leaves alone.

    // The node and tensor that the piece comes from. Not set for state.
    uint32_t subgraph;
    uint32_t node;
    const char *operator_name;
    const char *tensor_name; // NULL if it is not a tensor.
} midge_piece;

// An image points into itself, so it must not be moved or copied.
typedef struct midge_image {
    midge_recorder recorder;
    midge_budget budget;
    midge_memory memory; // Counts against `budget`. The code that prints the image may use it too.
    bool is_exhausted;
    const midge_buffer_interpreter *plan;
    midge_list pieces; // Sorted by address.
    size_t alignment;  // Of the arena and the constants.
    size_t region_bytes[MIDGE_FIXED_REGIONS];
} midge_image;

// Call midge_image_free even if this fails. With MIDGE_MODE_INTERPRETER, the plan is the one that
// the device will make, so it follows any offline memory plan in the file. Its steps and constants
// are then not listed in `pieces`.
midge_status midge_image_make(const midge_model *model, const midge_options *options,
                              midge_mode mode, midge_image *image, midge_error *error);
void midge_image_free(midge_image *image);

const midge_piece *midge_image_step(const midge_image *image, const midge_step *step);

// Where an operand of the plan is in the image.
midge_operand midge_image_place(const midge_image *image, midge_operand operand);

#endif
