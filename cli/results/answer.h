// What one of a model's outputs says, in terms that a person can read.

#ifndef MIDGE_CLI_RESULTS_ANSWER_H
#define MIDGE_CLI_RESULTS_ANSWER_H

#include "input/pixels.h"
#include "labels/label_list.h"

typedef enum answer_kind {
    ANSWER_NONE,
    ANSWER_VALUES,  // Only the tensor's elements.
    ANSWER_CLASSES, // The best classes in each row of scores.
    ANSWER_BOXES,   // Detected objects, for which other outputs give the classes and scores.
    ANSWER_MASK,    // A class for each pixel. A finding's score is its fraction of the pixels.
    ANSWER_PICTURE, // The output is itself an image.
} answer_kind;

enum { LEFT, TOP, RIGHT, BOTTOM, EDGES };

typedef struct finding {
    size_t row; // In the batch.
    size_t index;
    double score;
    double box[EDGES]; // Fractions of the image.
} finding;

typedef struct class_map {
    int width;
    int height;
    uint16_t *classes;
} class_map;

// The values that stand for black and for white, in red, green and blue.
typedef struct picture_scale {
    double black[RGB];
    double white[RGB];
    bool is_stretched; // The values were on no usual scale, so this one was made to fit them.
} picture_scale;

typedef struct answer {
    answer_kind kind;
    midge_tensor tensor;
    const label_list *labels; // Empty if the classes have no names.
    finding *findings;        // By row, and then best first.
    size_t count;
    double threshold; // The least score of a box.
    class_map mask;
    picture image;
    picture_scale scale;
} answer;

// Keeps the best `top` of the findings from `first` on. NaN is worst, and ties go to the lower
// index.
void answer_keep_best(answer *result, size_t first, size_t top);

void answer_free(answer *result);

#endif
