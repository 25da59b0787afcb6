// A plan as the device will have it: made in a buffer, with the memory that it reads sorted into
// constants and state, and the rest of the file left behind.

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
    midge_operand place; // In the image. Steps and unused constants have none.
    bool is_step;
    bool is_kept; // State that a reset leaves alone.

    // Where it is from. State has none of these.
    uint32_t subgraph;
    uint32_t node;
    const char *operator_name;
    const char *tensor_name; // NULL if it is not a tensor.
} midge_piece;

// It points into itself, and so must not be moved.
typedef struct midge_image {
    midge_recorder recorder;
    midge_budget budget;
    midge_memory memory; // From the budget. Whatever prints the image may use it too.
    bool is_exhausted;
    const midge_buffer_interpreter *plan;
    midge_list pieces; // By address.
    size_t region_bytes[MIDGE_FIXED_REGIONS];
} midge_image;

// Call midge_image_free even if this fails. For an interpreter, the plan is the one that the device
// will make, which follows any offline plan, and its steps and constants are not among the pieces.
midge_status midge_image_make(const midge_model *model, const midge_options *options,
                              midge_mode mode, midge_image *image, midge_error *error);
void midge_image_free(midge_image *image);

const midge_piece *midge_image_step(const midge_image *image, const midge_step *step);

// Where an operand of the plan is in the image.
midge_operand midge_image_place(const midge_image *image, midge_operand operand);

#endif
