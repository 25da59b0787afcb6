// The families of detectors that leave decoding and suppression to their caller, as data.
//
// Such a detector gives a table with a row for each candidate object. The columns are a box, then
// scores, then perhaps key points or the coefficients of a mask.

#ifndef MIDGE_CLI_DETECTORS_FAMILY_H
#define MIDGE_CLI_DETECTORS_FAMILY_H

#include "input/port.h"
#include "labels/label_list.h"

enum { MAX_LEVELS = 4, MAX_PYRAMIDS = 4, MAX_HEADS = 2, MAX_FINISHED_ROWS = 1000 };

typedef enum box_coding {
    CODING_EDGES,       // Left, top, right and bottom.
    CODING_CENTER,      // The centre's x and y, width and height.
    CODING_FROM_CELL,   // In strides: the centre from its cell's corner, and the size's logarithm.
    CODING_FROM_ANCHOR, // In pixels: the centre from its cell's centre, and the size.
} box_coding;

typedef enum score_coding {
    SCORES_BY_CLASS,        // A column for each class.
    SCORES_WITH_OBJECTNESS, // The same, after one column that multiplies them.
    SCORES_WITH_CLASS,      // One score, and then the number of its class.
    SCORES_AS_LOGITS,       // One logit for each row, in an output of its own.
} score_coding;

// The last layers of a detector, which decide what its table holds.
typedef struct detector_head {
    box_coding boxes;
    score_coding scores;
    // The rows go through grids of cells, one grid for each stride of a pyramid, and a cell has a
    // row for each of its anchors. Any of the pyramids may apply. With none, the rows are
    // finished objects, of which there are at most MAX_FINISHED_ROWS.
    int pyramids[MAX_PYRAMIDS][MAX_LEVELS];
    int anchors[MAX_LEVELS];
    double threshold;   // The least score, unless the user gives one.
    double max_overlap; // Of two boxes of one class, as their intersection over their union.
    bool is_transposed; // Its exports usually have the shape [1, columns, rows].
    bool blends;        // Boxes that overlap more are averaged. Otherwise only the best is kept.
} detector_head;

// What the shapes of the outputs cannot tell. A field is 0 if it is unknown, or there are none.
typedef struct detector_counts {
    size_t classes;
    size_t points;
    size_t point_columns; // 2 for x and y, or 3 with a score.
} detector_counts;

typedef struct detector_family {
    const char *name; // As --decode takes it.
    const image_recipe *image;
    const detector_head *heads[MAX_HEADS]; // The first that fits the outputs applies.
    detector_counts counts;
    const char *title;        // Part of the name that its models have in their metadata, or NULL.
    const label_list *labels; // For a family that finds only one kind of object, or NULL.
} detector_family;

extern const detector_family detector_families[];
extern const size_t detector_family_count;

// Returns NULL if there is none.
const detector_family *detector_family_named(const char *name);

#endif
