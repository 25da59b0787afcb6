// The reference step that turns an SSD model's predictions into a short list of detections.

#ifndef MIDGE_STEPS_DETECTION_DETECTION_H
#define MIDGE_STEPS_DETECTION_DETECTION_H

#include "steps/detection/box.h"
#include "steps/step.h"

// A float32 or uint8 input, which has a row for each anchor.
typedef struct midge_anchor_rows {
    int32_t type;
    uint32_t length;
    float scale; // The scale and zero point are used only for uint8.
    int32_t zero_point;
} midge_anchor_rows;

typedef struct midge_detection_params {
    midge_anchor_rows offsets; // Each row starts with y, x, height and width, like an anchor.
    midge_anchor_rows scores;  // Each row ends with the scores of the classes.
    midge_anchor_rows anchors;
    float offset_divisors[MIDGE_BOX_COORDINATES];
    float min_score;
    float max_overlap;
    uint32_t anchor_count;
    uint32_t class_count;
    uint32_t max_detections;
    // 0 selects fast NMS: all boxes compete by their best score, and each kept box fills
    // `rows_per_box` output rows with its best classes. Otherwise NMS runs on each class
    // separately, and keeps up to this many boxes per class.
    uint32_t max_per_class;
    uint32_t rows_per_box;
} midge_detection_params;

typedef struct midge_detection {
    midge_box box;
    float score;
    uint32_t origin; // The anchor index, or the class if NMS runs on each class separately.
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
    MIDGE_DETECT_RANKING,       // uint32_t[max(anchor_count, rows_per_box)].
    MIDGE_DETECT_BEST,          // midge_detection[max_detections].
    MIDGE_DETECT_BEST_OF_CLASS, // midge_detection[max_per_class].
    MIDGE_DETECT_OPERANDS,
};

// Equal scores go to the earlier class, and then to the earlier anchor.
extern const midge_step_kind midge_step_detect;

#endif
