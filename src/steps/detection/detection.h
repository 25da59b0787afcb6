// The reference step that turns an SSD model's predictions into a short list of detections.

#ifndef MIDGE_STEPS_DETECTION_DETECTION_H
#define MIDGE_STEPS_DETECTION_DETECTION_H

#include "steps/detection/box.h"
#include "steps/step.h"

// A float32 or uint8 input, which has a row for each anchor.
typedef struct midge_anchor_rows {
    int32_t type;
    uint32_t length;
    float scale; // For uint8, as is the zero point.
    int32_t zero_point;
} midge_anchor_rows;

typedef struct midge_detection_params {
    midge_anchor_rows offsets; // Each starts with y, x, height and width, as an anchor does.
    midge_anchor_rows scores;  // Each ends with those of the classes.
    midge_anchor_rows anchors;
    float offset_divisors[MIDGE_BOX_COORDINATES];
    float min_score;
    float max_overlap;
    uint32_t anchor_count;
    uint32_t class_count;
    uint32_t max_detections;
    // If this is 0, a box competes by its best score with all others, and then fills `rows_per_box`
    // rows with its best classes. If not, each class is suppressed apart, and keeps this many.
    uint32_t max_per_class;
    uint32_t rows_per_box;
} midge_detection_params;

typedef struct midge_detection {
    midge_box box;
    float score;
    uint32_t origin; // Its anchor, or its class if classes are suppressed apart.
} midge_detection;

enum {
    MIDGE_DETECT_OFFSETS,
    MIDGE_DETECT_SCORES,
    MIDGE_DETECT_ANCHORS,
    // Outputs, all float32. Unused rows are zero.
    MIDGE_DETECT_OUTPUT_BOXES,
    MIDGE_DETECT_OUTPUT_CLASSES,
    MIDGE_DETECT_OUTPUT_SCORES,
    MIDGE_DETECT_OUTPUT_COUNT,
    // Scratch.
    MIDGE_DETECT_ANCHOR_SCORES, // A float for each anchor.
    MIDGE_DETECT_RANKING,       // A uint32_t for each anchor, or each row of a box if that is more.
    MIDGE_DETECT_BEST,          // max_detections of midge_detection.
    MIDGE_DETECT_BEST_OF_CLASS, // max_per_class of them.
    MIDGE_DETECT_OPERANDS,
};

// Equal scores go to the earlier class, and then to the earlier anchor.
extern const midge_step_kind midge_step_detect;

#endif
