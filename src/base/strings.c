#include "base/strings.h"

#include <string.h>

#include "base/shape.h"
#include "base/type.h"

static size_t word_at(const void *data, size_t index) {
    return (size_t)midge_load_integer(MIDGE_UINT32, data, index);
}

static uint64_t header_size(size_t count) {
    return ((uint64_t)count + 2) * sizeof(int32_t);
}

bool midge_strings_may_fit(const midge_heap *heap, size_t count) {
    enum { FEW = 1 << 16 };
    const uint64_t least = header_size(count);
    if (!heap || count <= FEW || least > MIDGE_MAX_TENSOR_BYTES) // Measuring will be quick.
        return true;
    void *trial = heap->allocate(heap, (size_t)least);
    if (!trial)
        return false;
    heap->release(heap, trial, (size_t)least);
    return true;
}

uint64_t midge_strings_measure(size_t count, midge_string_source *source, const void *argument) {
    uint64_t bytes = header_size(count);
    for (size_t i = 0; i < count && bytes <= MIDGE_MAX_TENSOR_BYTES; i++) {
        const size_t size = source(argument, i).size;
        bytes += MIDGE_MIN(size, INT32_MAX);
    }
    return bytes;
}

void midge_strings_write(size_t count, midge_string_source *source, const void *argument,
                         void *data) {
    size_t end = (size_t)header_size(count);
    midge_store_integer(MIDGE_INT32, data, 0, (int64_t)count);
    midge_store_integer(MIDGE_INT32, data, 1, (int64_t)end);
    for (size_t i = 0; i < count; i++) {
        const midge_string string = source(argument, i);
        if (string.size)
            memcpy((char *)data + end, string.bytes, string.size);
        end += string.size;
        midge_store_integer(MIDGE_INT32, data, 2 + i, (int64_t)end);
    }
}

size_t midge_strings_size(const void *data) {
    return word_at(data, 1 + word_at(data, 0));
}

// Checks everything that it reads, since a caller can ask for a constant that no node has checked.
midge_string midge_string_at(const midge_tensor *tensor, size_t index) {
    const midge_string none = {NULL, 0};
    if (!tensor || tensor->type != MIDGE_STRING || !tensor->data || index >= tensor->bytes ||
        header_size(index + 1) > tensor->bytes || index >= word_at(tensor->data, 0))
        return none;
    const size_t start = word_at(tensor->data, 1 + index);
    const size_t end = word_at(tensor->data, 2 + index);
    if (start > end || end > tensor->bytes)
        return none;
    return (midge_string){(const char *)tensor->data + start, end - start};
}

bool midge_strings_are_valid(const void *data, size_t bytes, size_t count) {
    if (header_size(count) > bytes || word_at(data, 0) != count)
        return false;
    uint64_t previous = header_size(count);
    for (size_t i = 0; i <= count; i++) {
        if (word_at(data, 1 + i) < previous)
            return false;
        previous = word_at(data, 1 + i);
    }
    return previous <= bytes;
}
