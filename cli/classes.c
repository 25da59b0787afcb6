#include "classes.h"

#include "base/shape.h"
#include "tensor.h"

size_t classes_count(const midge_tensor *tensor) {
    const midge_shape *shape = &tensor->shape;
    if (!midge_type_in(tensor->type, REAL_TYPES) || shape->rank == 0 || tensor->bytes == 0 ||
        midge_shape_product(shape, 1, shape->rank - 1) != 1)
        return 0;
    return (size_t)midge_shape_from_end(shape, 0);
}

void classes_find(size_t top, answer *result) {
    const midge_tensor *scores = &result->tensor;
    const size_t count = classes_count(scores);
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
