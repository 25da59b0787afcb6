// The objects that a detector has found, if it suppresses overlapping boxes itself.

#ifndef MIDGE_CLI_RESULTS_BOXES_H
#define MIDGE_CLI_RESULTS_BOXES_H

#include "results/answer.h"
#include "results/producers.h"
#include "session.h"

typedef enum detector_part {
    PART_BOXES,
    PART_CLASSES,
    PART_SCORES,
    PART_COUNT,
    PARTS
} detector_part;

typedef struct detector {
    size_t outputs[PARTS]; // Each part's output position. SIZE_MAX for PART_COUNT if it is absent.
    midge_box_format format;
    double threshold;
    size_t class_count; // 0 if the model does not say.
} detector;

// Returns whether the model is a detector, judging by its outputs. Call it after an invoke.
bool boxes_find_detector(const cli_session *session, const producer *producers, detector *found);

// Finds the best `top` that reach the threshold.
void boxes_find(const cli_session *session, const detector *model, size_t top, answer *result);

#endif
