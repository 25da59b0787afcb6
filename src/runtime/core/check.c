// Checking a file by itself, without an interpreter or a heap.

#include "base/error.h"
#include "format/tflite.h"
#include "midge/describe.h"

midge_status midge_check_file(const void *bytes, size_t size, midge_error *error) {
    if (!bytes)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT, "the model is NULL");
    midge_file file;
    MIDGE_TRY(midge_file_read(bytes, size, &file, error));
    // Reading checks the shapes of the first subgraph alone.
    for (uint32_t i = 1; i < midge_file_vector(file, TFL_MODEL_SUBGRAPHS).count; i++) {
        const midge_subgraph subgraph = midge_file_subgraph(file, i);
        MIDGE_TRY(midge_file_check_shapes(&subgraph, error));
    }
    return MIDGE_OK;
}
