#include "results/classes.h"

#include "base/shape.h"
#include "results/grid.h"
#include "tensor.h"
#include "text.h"

// A detector's row has a box's four edges, and perhaps a score, a class and the number of an image.
enum { MAX_BOX_ROW = EDGES + 3 };

static size_t row_length(const midge_tensor *tensor) {
    const midge_shape *shape = &tensor->shape;
    if (!midge_type_in(tensor->type, REAL_TYPES) || shape->rank == 0 || tensor->bytes == 0 ||
        midge_shape_product(shape, 1, shape->rank - 1) != 1)
        return 0;
    return (size_t)midge_shape_from_end(shape, 0);
}

static bool is_said_to_be_places(const cli_session *session, size_t position) {
    static const char *const words[] = {"box", "location", "landmark", "keypoint"};
    const midge_tensor_metadata said =
        midge_metadata_of(&session->metadata, &session->entry, session->input_count + position);
    const char *name = said.name ? said.name : midge_output(session->interpreter, position).name;
    // Converters join the names of fused layers with '/' and ';'. The last is the output's own.
    for (const char *at = name; *at; at++)
        name = *at == '/' || *at == ';' ? at + 1 : name;
    bool is_said = said.box.form != MIDGE_BOX_NONE;
    for (size_t i = 0; i < MIDGE_COUNT(words); i++)
        is_said |= text_has(name, words[i]);
    return is_said;
}

// If another output has N boxes, then a row of N numbers is one per box, not one per class.
static bool has_as_many_boxes(const cli_session *session, size_t count) {
    for (size_t i = 0; i < midge_output_count(session->interpreter); i++) {
        const midge_shape shape = midge_output(session->interpreter, i).shape;
        if (count > 1 && shape.rank >= 2 && midge_shape_from_end(&shape, 0) == EDGES &&
            (size_t)midge_shape_from_end(&shape, 1) == count)
            return true;
    }
    return false;
}

// Whether there is one row for each item in the batch.
static bool are_rows_the_batch(const cli_session *session, const midge_tensor *scores) {
    if (scores->shape.rank == 1)
        return true;
    const int32_t rows = scores->shape.dims[0];
    for (uint32_t i = 0; i < session->input_count; i++) {
        const midge_shape *input = &session->inputs[i].array.shape;
        if (input->rank > 1 && input->dims[0] == rows)
            return true;
    }
    return rows == 1;
}

size_t classes_count(const cli_session *session, size_t position, bool has_labels) {
    const midge_tensor scores = midge_output(session->interpreter, position);
    const size_t count = row_length(&scores);
    if (count == 0 || has_as_many_boxes(session, count))
        return 0;
    // An output named "landmark" may be points, or the scores of a classifier, which has labels.
    if ((!has_labels || count == EDGES) && is_said_to_be_places(session, position))
        return 0;
    // Unquantised wide integers are class or token indices, as from ARG_MAX and TOPK_V2.
    if (!has_labels && tensor_is_plain_integer(&scores) && midge_type_bits(scores.type) > 16)
        return 0;
    if (are_rows_the_batch(session, &scores))
        return count;
    // The rows may be the frames of a sound, or the objects in an image.
    const bool may_be_boxes = count >= EDGES && count <= MAX_BOX_ROW;
    if (grid_of_input(session).height)
        return has_labels && !may_be_boxes ? count : 0;
    return has_labels || !may_be_boxes ? count : 0;
}

void classes_find(size_t top, answer *result) {
    const midge_tensor *scores = &result->tensor;
    const size_t count = row_length(scores);
    const size_t rows = (size_t)midge_shape_count(&scores->shape) / count;
    result->kind = ANSWER_CLASSES;
    result->findings = allocate(rows * MIDGE_MIN(top, count) + count, sizeof *result->findings);
    for (size_t row = 0; row < rows; row++) {
        const size_t first = result->count;
        for (size_t i = 0; i < count; i++)
            result->findings[result->count++] =
                (finding){row, i, tensor_real(scores, row * count + i)};
        answer_keep_best(result, first, top);
    }
}
