#include "detectors/family.h"

#include <strings.h>

static const image_recipe ultralytics_image = {.std = 255, .fit = FIT_CENTER, .border = 114};
static const image_recipe yolox_image = {
    .std = 1, .fit = FIT_CORNER, .border = 114, .is_bgr = true};
static const image_recipe face_image = {.mean = 127.5, .std = 127.5, .fit = FIT_CENTER};
static const image_recipe palm_image = {.std = 255, .fit = FIT_CENTER};

static const label_list face = {.count = 1, .names = (char *[]){(char[]){"face"}}};
static const label_list palm = {.count = 1, .names = (char *[]){(char[]){"palm"}}};

// The usual pyramid, then those of the P6, P2 and tiny models.
#define YOLO_PYRAMIDS                                                                              \
    { {8, 16, 32}, {8, 16, 32, 64}, {4, 8, 16, 32}, {16, 32}, }

// clang-format off
static const detector_head yolov5 =
    {CODING_CENTER, SCORES_WITH_OBJECTNESS, YOLO_PYRAMIDS, {3, 3, 3, 3}, 0.25, 0.45};
static const detector_head yolov8 =
    {CODING_CENTER, SCORES_BY_CLASS, YOLO_PYRAMIDS, {1, 1, 1, 1}, 0.25, 0.7, .is_transposed = true};
// YOLO26, and any export with nms=True, needs no suppression.
static const detector_head end_to_end =
    {CODING_EDGES, SCORES_WITH_CLASS, {{0}}, {0}, 0.25, 1};
static const detector_head yolox =
    {CODING_FROM_CELL, SCORES_WITH_OBJECTNESS, {{8, 16, 32}}, {1, 1, 1}, 0.3, 0.45};
static const detector_head blaze =
    {CODING_FROM_ANCHOR, SCORES_AS_LOGITS, {{8, 16}}, {2, 6}, 0.5, 0.3, .blends = true};
static const detector_head blaze_full_range =
    {CODING_FROM_ANCHOR, SCORES_AS_LOGITS, {{4}}, {1}, 0.6, 0.3, .blends = true};

const detector_family detector_families[] = {
    {"yolov5",         &ultralytics_image, {&yolov5}},
    {"yolov8",         &ultralytics_image, {&yolov8, &end_to_end}},
    {"yolo11",         &ultralytics_image, {&yolov8, &end_to_end}},
    {"yolo26",         &ultralytics_image, {&yolov8, &end_to_end}},
    {"yolo-pose",      &ultralytics_image, {&yolov8, &end_to_end},      {1, 0, 3}},
    {"yolox",          &yolox_image,       {&yolox}},
    {"mediapipe-face", &face_image,        {&blaze, &blaze_full_range}, {1, 6, 2},
     "face detection", &face},
    {"mediapipe-palm", &palm_image,        {&blaze},                    {1, 7, 2},
     "hand detection", &palm},
};
// clang-format on

const size_t detector_family_count = MIDGE_COUNT(detector_families);

const detector_family *detector_family_named(const char *name) {
    for (size_t i = 0; i < detector_family_count; i++) {
        if (!strcasecmp(detector_families[i].name, name))
            return &detector_families[i];
    }
    return NULL;
}
