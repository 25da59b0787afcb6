#include "detectors/candidate_table.h"

#include "base/shape.h"
#include "tensor.h"

// Rows --------------------------------------------------------------------------------------------

static size_t cells_along(int32_t pixels, int stride) {
    return ((size_t)pixels + (size_t)stride - 1) / (size_t)stride;
}

static size_t rows_in_level(const candidate_table *table, size_t level) {
    const int stride = table->strides[level];
    return cells_along(table->input.width, stride) * cells_along(table->input.height, stride) *
           (size_t)table->head->anchors[level];
}

static bool fit_pyramid(candidate_table *table) {
    const detector_head *head = table->head;
    for (size_t i = 0; i < MAX_PYRAMIDS && head->pyramids[i][0]; i++) {
        table->strides = head->pyramids[i];
        size_t rows = 0;
        for (size_t level = 0; level < MAX_LEVELS && table->strides[level]; level++)
            rows += rows_in_level(table, level);
        if (rows == table->rows)
            return true;
    }
    return !head->pyramids[0][0] && table->rows <= MAX_FINISHED_ROWS;
}

grid_cell candidate_cell(const candidate_table *table, size_t row) {
    size_t level = 0;
    while (row >= rows_in_level(table, level))
        row -= rows_in_level(table, level++);
    const int stride = table->strides[level];
    const size_t cell = row / (size_t)table->head->anchors[level];
    const size_t width = cells_along(table->input.width, stride);
    return (grid_cell){(int)(cell % width), (int)(cell / width), stride};
}

// Columns -----------------------------------------------------------------------------------------

// Shares the columns out, and fills in the count of classes or of points if it was unknown.
static bool fit_columns(candidate_table *table) {
    detector_counts *counts = &table->counts;
    const score_coding scores = table->head->scores;
    const bool has_class_columns = scores == SCORES_BY_CLASS || scores == SCORES_WITH_OBJECTNESS;
    const size_t fixed =
        BOX_COLUMNS +
        (scores == SCORES_WITH_CLASS ? 2 : (size_t)(scores == SCORES_WITH_OBJECTNESS));
    const size_t coefficients = (size_t)table->prototype_grid.channels;
    if (table->columns < fixed + coefficients)
        return false;
    if (has_class_columns && !counts->classes)
        counts->classes = table->columns - fixed - coefficients;
    table->extra_column = fixed + (has_class_columns ? counts->classes : 0);
    if (table->extra_column > table->columns || (has_class_columns && !counts->classes))
        return false;

    const size_t extra = table->columns - table->extra_column;
    if (!counts->point_columns)
        return extra == coefficients;
    // With any rows and any points, nearly every table would fit.
    if (!counts->points && (table->strides || table->rows > table->columns))
        counts->points = extra / counts->point_columns;
    return extra && !coefficients && extra == counts->points * counts->point_columns;
}

double candidate_value(const candidate_table *table, size_t row, size_t column) {
    return tensor_real(table->values, table->is_transposed ? column * table->rows + row
                                                           : row * table->columns + column);
}

// Outputs -----------------------------------------------------------------------------------------

// The table may have one other output beside it: its logits, or the prototypes of its masks.
static bool fit_other_output(const midge_tensor *other, candidate_table *table) {
    if (table->head->scores == SCORES_AS_LOGITS) {
        table->logits = other;
        return other && midge_type_in(other->type, REAL_TYPES) &&
               (size_t)midge_shape_count(&other->shape) == table->rows;
    }
    if (!other)
        return true;
    table->prototypes = other;
    table->prototype_grid = grid_of_output(other, &table->input);
    return table->prototype_grid.channels > 1;
}

static bool fit_values(const midge_tensor *other, candidate_table *table) {
    const midge_shape *shape = &table->values->shape;
    if (shape->rank != 3 || shape->dims[0] != 1 || !midge_type_in(table->values->type, REAL_TYPES))
        return false;
    table->rows = (size_t)shape->dims[table->is_transposed ? 2 : 1];
    table->columns = (size_t)shape->dims[table->is_transposed ? 1 : 2];
    // Only a pyramid's count of rows can show that a table is transposed.
    return fit_pyramid(table) && (table->strides || !table->is_transposed) &&
           fit_other_output(other, table) && fit_columns(table);
}

bool candidate_table_fit(const detector_family *family, detector_counts counts, pixel_grid input,
                         const midge_tensor *outputs, size_t output_count, candidate_table *table) {
    if (!input.height || output_count > MAX_DETECTOR_OUTPUTS)
        return false;
    // A small table may fit two heads, so their usual orientations are tried first.
    for (int is_unusual = 0; is_unusual < 2; is_unusual++) {
        for (size_t i = 0; i < MAX_HEADS && family->heads[i]; i++) {
            const detector_head *head = family->heads[i];
            for (size_t output = 0; output < output_count; output++) {
                *table = (candidate_table){.head = head,
                                           .input = input,
                                           .counts = counts,
                                           .values = &outputs[output],
                                           .is_transposed = head->is_transposed != is_unusual};
                if (fit_values(output_count == 2 ? &outputs[1 - output] : NULL, table))
                    return true;
            }
        }
    }
    return false;
}
