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

// A box may reach past the image, but not by several times its size. More than this is pixels.
enum { MAX_FRACTION = 4 };

typedef struct class_map {
    int width;
    int height;
    uint16_t *classes;
} class_map;

typedef struct key_point {
    double at[2]; // x and y, as fractions of the image.
    double score; // That it is visible. 1 if the model does not say.
} key_point;

static inline bool key_point_is_visible(const key_point *point) {
    return point->score >= 0.5;
}

typedef struct finding {
    size_t row; // In the batch.
    size_t index;
    double score;
    double box[EDGES]; // Fractions of the image.
    size_t candidate;  // Its row in a detector's table.
    key_point *points; // In the answer's `points`.
    class_map mask;    // Over the box: 1 on the object, and 0 around it. `classes` may be NULL.
} finding;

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
    key_point *points;
    size_t point_count; // Of each finding.
    class_map mask;
    picture image;
    picture_scale scale;
} answer;

// Keeps the best `top` of the findings from `first` on. NaN is worst, and ties go to the lower
// index.
void answer_keep_best(answer *result, size_t first, size_t top);

// The fraction of the image that a finding's mask covers.
double finding_share(const finding *found);

void answer_free(answer *result);

#endif
