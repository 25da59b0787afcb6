// Writing IRs as a new model. It holds no weights: its buffers point into the old model's.

#ifndef MIDGE_REWRITE_WRITE_H
#define MIDGE_REWRITE_WRITE_H

#include "rewrite/ir.h"

typedef struct midge_rewritten {
    midge_file file; // Checked as any model is.
    const midge_source_map *source_map;
} midge_rewritten;

typedef struct midge_write_request {
    const midge_graph *graph; // Of the old model.
    midge_ir *const *irs;     // For each of its subgraphs. One that has NULL is left empty.
    size_t file_bytes;        // The old model's. A far larger result is MIDGE_ERROR_UNSUPPORTED.
    midge_memory *memory;     // The result is lasting in it, and needs the old model to last too.
    midge_error *error;       // Says which check the new model has failed.
} midge_write_request;

midge_status midge_write_rewritten(const midge_write_request *request, midge_rewritten *result);

#endif
