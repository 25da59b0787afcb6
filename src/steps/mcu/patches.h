// Finding the part of the input under each output pixel's window.

#ifndef MIDGE_STEPS_MCU_PATCHES_H
#define MIDGE_STEPS_MCU_PATCHES_H

#include "kernels/mcu/kernels.h"
#include "steps/mcu/steps.h"

// Caches a list of taps. Most pixels of an output row can use the same list, because its offsets
// count from the window's first column.
typedef struct midge_mcu_patches {
    const midge_mcu_layer *layer;
    const int8_t *input;
    midge_mcu_tap *taps;
    bool is_by_rows; // A tap stands for a row of the window, rather than for one pixel.
    midge_mcu_patch patch;

    // The range of output pixels that can use the list, and where the first one's patch starts.
    uint32_t first_pixel;
    uint32_t pixel_count;
    const int8_t *first_input;
    uint32_t pixel_bytes; // Input bytes from one pixel's patch to the next.
} midge_mcu_patches;

// The list of taps is stored at the start of the call's scratch memory.
midge_mcu_patches midge_mcu_start_patches(const midge_call *call, bool is_by_rows);

void midge_mcu_list_taps(midge_mcu_patches *patches, uint32_t pixel);

// Pixels are numbered through all batches.
static MIDGE_ALWAYS_INLINE const midge_mcu_patch *midge_mcu_patch_at(midge_mcu_patches *patches,
                                                                     uint32_t pixel) {
    if (pixel - patches->first_pixel >= patches->pixel_count)
        midge_mcu_list_taps(patches, pixel);
    patches->patch.input =
        patches->first_input + (pixel - patches->first_pixel) * patches->pixel_bytes;
    return &patches->patch;
}

#endif
