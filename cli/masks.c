#include "masks.h"

#include <math.h>
#include <stdlib.h>

#include "tensor.h"

typedef struct {
    int32_t height;
    int32_t width;
    int32_t channels;
} extents;

static extents measure(const midge_shape *shape, bool has_channels_first) {
    const int32_t *dims = shape->dims;
    if (shape->rank == 3 && dims[0] == 1)
        return (extents){dims[1], dims[2], 1};
    if (shape->rank != 4 || dims[0] != 1)
        return (extents){0, 0, 0};
    return has_channels_first ? (extents){dims[2], dims[3], dims[1]}
                              : (extents){dims[1], dims[2], dims[3]};
}

static bool holds_class_numbers(const midge_tensor *tensor) {
    return midge_type_in(tensor->type, INTEGER_TYPES) && !tensor_is_quantized(tensor);
}

size_t masks_class_count(const midge_tensor *tensor, bool has_channels_first) {
    const extents size = measure(&tensor->shape, has_channels_first);
    if (!midge_type_in(tensor->type, REAL_TYPES) || size.height < 2 || size.width < 2 ||
        size.channels >= MASK_ANY_CLASSES)
        return 0;
    if (size.channels != 1)
        return (size_t)size.channels;
    if (holds_class_numbers(tensor))
        return MASK_ANY_CLASSES;
    return tensor->shape.rank == 4 ? 2 : 0; // With three axes, reals are a table such as YOLO's.
}

static uint16_t best_channel(const midge_tensor *scores, size_t first, size_t stride,
                             size_t count) {
    size_t best = 0;
    double best_score = -(double)INFINITY;
    for (size_t i = 0; i < count; i++) {
        const double score = tensor_real(scores, first + i * stride);
        if (score > best_score) {
            best_score = score;
            best = i;
        }
    }
    return (uint16_t)best;
}

static uint16_t lone_channel(const midge_tensor *tensor, size_t pixel) {
    const double value = tensor_real(tensor, pixel);
    return (uint16_t)(holds_class_numbers(tensor) ? fmin(fmax(value, 0), UINT16_MAX) : value > 0.5);
}

void masks_find(bool has_channels_first, size_t top, answer *result) {
    const midge_tensor *tensor = &result->tensor;
    const extents size = measure(&tensor->shape, has_channels_first);
    const size_t pixels = (size_t)size.height * (size_t)size.width;
    const size_t channels = (size_t)size.channels;
    const size_t class_count = masks_class_count(tensor, has_channels_first);

    uint16_t *classes = allocate(pixels, sizeof *classes);
    size_t *areas = allocate(class_count, sizeof *areas);
    for (size_t i = 0; i < pixels; i++) {
        classes[i] = channels == 1        ? lone_channel(tensor, i)
                     : has_channels_first ? best_channel(tensor, i, pixels, channels)
                                          : best_channel(tensor, i * channels, 1, channels);
        areas[classes[i]]++;
    }

    result->kind = ANSWER_MASK;
    result->mask = (class_map){size.width, size.height, classes};
    result->findings = allocate(MIDGE_MIN(class_count, pixels), sizeof *result->findings);
    for (size_t i = 0; i < class_count; i++) {
        if (areas[i])
            result->findings[result->count++] = (finding){0, i, (double)areas[i] / (double)pixels};
    }
    answer_keep_best(result, 0, top);
    free(areas);
}
