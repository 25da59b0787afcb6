// Weights that are stored outside the model's own file.
//
// Such a tensor has the id of an "external buffer", which is an offset and a length in the file
// that the buffer's "group" names. Midge opens those files, and copies the model without its
// weights. In the copy each such tensor has an ordinary buffer, so no other code has to handle
// external ones.

#ifndef MIDGE_RUNTIME_HEAP_EXTERNAL_H
#define MIDGE_RUNTIME_HEAP_EXTERNAL_H

#include "runtime/heap/source.h"

static inline bool midge_has_external_buffers(midge_file file) {
    return midge_file_vector(file, TFL_MODEL_EXTERNAL_BUFFERS).count > 0;
}

typedef struct midge_external_request {
    midge_file file;
    midge_source *source; // The source of `file`. Each weights file is added to its list.
    const char *folder;
    bool may_be_outside;
    midge_memory *memory; // On the heap. The copy goes in its lasting stack.
} midge_external_request;

midge_status midge_resolve_external(const midge_external_request *request, midge_file *copy,
                                    midge_error *error);

#endif
