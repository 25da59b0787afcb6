#include "results/candidates.h"

#include <math.h>

#include "results/suppression.h"
#include "tensor.h"

// Scores ------------------------------------------------------------------------------------------

static finding best_class(const candidate_table *table, size_t row) {
    const size_t first = table->extra_column - table->counts.classes;
    finding best = {.score = -(double)INFINITY};
    for (size_t i = 0; i < table->counts.classes; i++) {
        const double score = candidate_value(table, row, first + i);
        if (score > best.score)
            best = (finding){.index = i, .score = score};
    }
    if (table->head->scores == SCORES_WITH_OBJECTNESS)
        best.score *= candidate_value(table, row, BOX_COLUMNS);
    return best;
}

// The score is NaN if the row names no class.
static finding read_score(const candidate_table *table, size_t row) {
    if (table->head->scores == SCORES_AS_LOGITS)
        return (finding){.score = 1 / (1 + exp(-tensor_real(table->logits, row)))};
    if (table->head->scores != SCORES_WITH_CLASS)
        return best_class(table, row);
    const double number = round(candidate_value(table, row, BOX_COLUMNS + 1));
    if (number >= 0 && number <= INT32_MAX)
        return (finding){.index = (size_t)number,
                         .score = candidate_value(table, row, BOX_COLUMNS)};
    return (finding){.score = (double)NAN};
}

// Places ------------------------------------------------------------------------------------------

// A position along one axis is origin + unit * value, as a fraction of the input.
typedef struct {
    double origin;
    double unit;
} axis_frame;

// Exports differ in whether they give pixels or fractions, even between boxes and key points.
static bool holds_pixels(const candidate_table *table, size_t column) {
    for (size_t row = 0; row < table->rows; row++) {
        if (fmax(candidate_value(table, row, column), candidate_value(table, row, column + 1)) >
            MAX_FRACTION)
            return true;
    }
    return false;
}

static axis_frame frame_of(const candidate_table *table, size_t row, size_t axis, bool is_pixels) {
    const double pixel = 1.0 / (axis ? table->input.height : table->input.width);
    const box_coding coding = table->head->boxes;
    if (coding == CODING_EDGES || coding == CODING_CENTER)
        return (axis_frame){0, is_pixels ? pixel : 1};
    const grid_cell cell = candidate_cell(table, row);
    const double stride = cell.stride * pixel;
    const double corner = (axis ? cell.y : cell.x) * stride;
    return coding == CODING_FROM_CELL ? (axis_frame){corner, stride}
                                      : (axis_frame){corner + stride / 2, pixel};
}

// Returns false if an edge is not finite.
static bool read_box(const candidate_table *table, bool is_pixels, finding *found) {
    for (size_t axis = 0; axis < 2; axis++) {
        const axis_frame frame = frame_of(table, found->candidate, axis, is_pixels);
        const double first =
            frame.origin + frame.unit * candidate_value(table, found->candidate, axis);
        const double value = candidate_value(table, found->candidate, axis + 2);
        const double second =
            frame.unit * (table->head->boxes == CODING_FROM_CELL ? exp(value) : value);
        const bool has_edges = table->head->boxes == CODING_EDGES;
        found->box[LEFT + axis] = has_edges ? first : first - second / 2;
        found->box[RIGHT + axis] = has_edges ? second : first + second / 2;
        if (!isfinite(first) || !isfinite(second))
            return false;
    }
    return true;
}

static void read_points(const candidate_table *table, bool is_pixels, const finding *found) {
    for (size_t i = 0; i < table->counts.points; i++) {
        const size_t column = table->extra_column + i * table->counts.point_columns;
        key_point *point = &found->points[i];
        for (size_t axis = 0; axis < 2; axis++) {
            const axis_frame frame = frame_of(table, found->candidate, axis, is_pixels);
            point->at[axis] =
                frame.origin + frame.unit * candidate_value(table, found->candidate, column + axis);
        }
        point->score = table->counts.point_columns > 2
                           ? candidate_value(table, found->candidate, column + 2)
                           : 1;
    }
}

void candidates_find(const candidate_table *table, double threshold, size_t top, answer *result) {
    result->kind = ANSWER_BOXES;
    result->threshold = threshold;
    result->findings = allocate(table->rows, sizeof *result->findings);
    const bool are_boxes_pixels = holds_pixels(table, 0) || holds_pixels(table, 2);
    for (size_t row = 0; row < table->rows; row++) {
        finding found = read_score(table, row);
        found.candidate = row;
        if (found.score >= threshold && read_box(table, are_boxes_pixels, &found))
            result->findings[result->count++] = found;
    }
    answer_keep_best(result, 0, MAX_CANDIDATES);

    result->point_count = table->counts.points;
    result->points = allocate(result->count * result->point_count, sizeof *result->points);
    const bool are_points_pixels = result->point_count && holds_pixels(table, table->extra_column);
    for (size_t i = 0; i < result->count; i++) {
        result->findings[i].points = result->points + i * result->point_count;
        read_points(table, are_points_pixels, &result->findings[i]);
    }
    suppress_overlaps(table->head->max_overlap, table->head->blends, top, result);
}
