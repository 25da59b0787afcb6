// What a model's file says, without an interpreter. Pointers are valid for as long as the model.

#ifndef MIDGE_DESCRIBE_H
#define MIDGE_DESCRIBE_H

#include "midge/midge.h"

#ifdef __cplusplus
extern "C" {
#endif

// Checks every offset, index and shape of a file that is in memory. It needs no heap, so firmware
// can check a model that has just arrived. Its operators are checked when an interpreter is made.
MIDGE_API midge_status midge_check_file(const void *bytes, size_t size, midge_error *error);

// The bytes of the metadata with this name. `bytes` is NULL if there is none.
MIDGE_API midge_string midge_model_metadata(const midge_model *model, const char *name);

// The number of the subgraph that a signature runs, or -1 if it is missing or damaged.
MIDGE_API int32_t midge_signature_subgraph(const midge_model *model, const char *signature);

// The name of a subgraph, which may be "". NULL past the last.
MIDGE_API const char *midge_subgraph_name(const midge_model *model, size_t subgraph);

// The tensor number of a subgraph's input or output, or -1 past the last.
MIDGE_API int32_t midge_subgraph_input(const midge_model *model, size_t subgraph, size_t position);
MIDGE_API int32_t midge_subgraph_output(const midge_model *model, size_t subgraph, size_t position);

// The name of a node's operator, such as "CONV_2D". NULL past the last node, and for a builtin
// operator that is newer than Midge.
MIDGE_API const char *midge_subgraph_operator(const midge_model *model, size_t subgraph,
                                              size_t node);

typedef struct midge_declared_tensor {
    midge_tensor tensor;         // Without data. Its type is MIDGE_TYPE_NONE if there is none.
    midge_shape shape_signature; // The shape, with -1 on the axes that are meant to be resized.
    size_t scale_count;          // 0, 1, or one for each index along `scale_axis`.
    int32_t scale_axis;
    bool is_blockwise; // Its scales are in another tensor.
    bool has_rank;     // The file's flag of that name, which older converters did not write.
} midge_declared_tensor;

MIDGE_API midge_declared_tensor midge_subgraph_tensor(const midge_model *model, size_t subgraph,
                                                      int32_t index);

// Copies a tensor's `scale_count` scales, and as many zero points.
MIDGE_API void midge_subgraph_scales(const midge_model *model, size_t subgraph, int32_t index,
                                     float *scales, int64_t *zero_points);

#ifdef __cplusplus
}
#endif

#endif
