#include "results/decoding.h"

#include <math.h>

#include "results/candidates.h"
#include "results/object_masks.h"

// The part of the model's input that the image covers, as a box.
static void find_image(const cli_session *session, double covered[EDGES]) {
    const cli_input *input = session_find_input(session, INPUT_IMAGE);
    const cli_image whole = {.placed = {0, 0, 1, 1}, .input_width = 1, .input_height = 1};
    const cli_image *image = input ? &input->image : &whole;
    covered[LEFT] = (double)image->placed.left / image->input_width;
    covered[TOP] = (double)image->placed.top / image->input_height;
    covered[RIGHT] = (double)(image->placed.left + image->placed.width) / image->input_width;
    covered[BOTTOM] = (double)(image->placed.top + image->placed.height) / image->input_height;
}

static void cut_box(const double *covered, double *box) {
    for (size_t axis = 0; axis < 2; axis++) {
        const double end = covered[RIGHT + axis];
        box[LEFT + axis] = fmin(fmax(box[LEFT + axis], covered[LEFT + axis]), end);
        box[RIGHT + axis] = fmin(fmax(box[RIGHT + axis], box[LEFT + axis]), end);
    }
}

// Turns an x and a y on the input into fractions of the image, and moves them inside it.
static void move_to_image(const double *covered, double at[2]) {
    for (size_t axis = 0; axis < 2; axis++) {
        const double start = covered[LEFT + axis];
        at[axis] = fmin(fmax((at[axis] - start) / (covered[RIGHT + axis] - start), 0), 1);
    }
}

void decoding_find(const cli_session *session, const candidate_table *table, size_t top,
                   answer *result) {
    const double asked = session->options->threshold;
    candidates_find(table, asked >= 0 ? asked : table->head->threshold, top, result);

    double covered[EDGES];
    find_image(session, covered);
    for (size_t i = 0; i < result->count; i++)
        cut_box(covered, result->findings[i].box);
    if (table->prototypes)
        object_masks_find(table, result);
    for (finding *found = result->findings; found < result->findings + result->count; found++) {
        move_to_image(covered, &found->box[LEFT]);
        move_to_image(covered, &found->box[RIGHT]);
        for (size_t i = 0; i < result->point_count; i++)
            move_to_image(covered, found->points[i].at);
    }
}
