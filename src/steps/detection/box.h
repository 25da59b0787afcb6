// Axis-aligned boxes.

#ifndef MIDGE_STEPS_DETECTION_BOX_H
#define MIDGE_STEPS_DETECTION_BOX_H

#include "base/common.h"

enum { MIDGE_BOX_COORDINATES = 4 };

// The coordinates are in the same order as in tensors.
typedef struct midge_box {
    float top;
    float left;
    float bottom;
    float right;
} midge_box;

static inline float midge_box_area(midge_box box) {
    return (box.bottom - box.top) * (box.right - box.left);
}

// Intersection over union. A box without area overlaps nothing, not even itself.
static inline float midge_box_overlap(midge_box a, midge_box b) {
    const float height = MIDGE_MIN(a.bottom, b.bottom) - MIDGE_MAX(a.top, b.top);
    const float width = MIDGE_MIN(a.right, b.right) - MIDGE_MAX(a.left, b.left);
    const float shared = MIDGE_MAX(height, 0.0f) * MIDGE_MAX(width, 0.0f);
    return shared > 0.0f ? shared / (midge_box_area(a) + midge_box_area(b) - shared) : 0.0f;
}

#endif
