// A checked, zero-copy view of a .tflite file. Once midge_file_read has accepted a file, every
// index in its subgraphs is in range and every dense constant has all its bytes. A signature is
// checked only when it is chosen.

#ifndef MIDGE_FORMAT_TFLITE_H
#define MIDGE_FORMAT_TFLITE_H

#include "base/error.h"
#include "format/flatbuffer.h"
#include "format/schema.h"

typedef struct midge_file {
    MIDGE_WIDE(const uint8_t *, bytes);
} midge_file;

midge_status midge_file_read(const void *bytes, size_t size, midge_file *file, midge_error *error);

// In a caller's buffer, steps address the file with 32-bit offsets.
static inline midge_status midge_file_check_for_buffer(size_t size, midge_error *refusal) {
    if (size == (uint32_t)size)
        return MIDGE_OK;
    return midge_fail(refusal, MIDGE_ERROR_UNSUPPORTED,
                      "the model has %zu bytes, and over 4 GiB needs an interpreter on the heap",
                      size);
}

// One of the model's own vectors, such as TFL_MODEL_SUBGRAPHS.
midge_vector midge_file_vector(midge_file file, midge_field field);

// The bytes of a buffer whose number is in range.
midge_vector midge_file_buffer_bytes(midge_file file, uint32_t index);

// Whether the file has metadata of this name. An entry whose buffer does not exist counts as
// absent.
bool midge_file_has_metadata(midge_file file, const char *name);

// The bytes of the metadata with this name, or an absent vector.
midge_vector midge_file_metadata(midge_file file, const char *name);

// Subgraphs ---------------------------------------------------------------------------------------

typedef struct midge_subgraph {
    midge_file file;
    uint32_t index;
    midge_vector tensors;
    midge_vector nodes;
    midge_vector inputs; // Tensor numbers.
    midge_vector outputs;
} midge_subgraph;

midge_subgraph midge_file_subgraph(midge_file file, uint32_t index);

// Checks that the tensors which a subgraph uses are within the limits on shapes. midge_file_read
// does this only for the first subgraph, since the others may never run.
midge_status midge_file_check_shapes(const midge_subgraph *subgraph, midge_error *error);

// Signatures --------------------------------------------------------------------------------------

// NULL past the last.
const char *midge_file_signature_key(midge_file file, size_t signature);

enum { MIDGE_NO_SIGNATURE = -1 }; // Stands for the first subgraph, with its tensors' own names.

// An entry point: a subgraph, with its inputs and outputs as a signature orders and names them.
typedef struct midge_entry {
    midge_subgraph subgraph;
    midge_vector inputs; // Read `inputs` and `outputs` with midge_entry_port.
    midge_vector outputs;
    bool has_aliases;
} midge_entry;

// Until a signature has passed this check, only the aliases of its entry can be trusted.
midge_status midge_file_check_signature(midge_file file, uint32_t signature, midge_error *error);

midge_entry midge_file_entry(midge_file file, int32_t signature);

typedef struct midge_port {
    int32_t tensor;
    const char *alias; // NULL without a signature.
} midge_port;

// A port is an input or an output. Ports are numbered from 0, with all the inputs first.
midge_port midge_entry_port(const midge_entry *entry, size_t port);

// A port's tensor as the file declares it, under its alias if it has one.
midge_tensor midge_entry_tensor(const midge_entry *entry, size_t port);

// Tensors -----------------------------------------------------------------------------------------

// A midge_type is the schema's number plus 1, which makes room for MIDGE_TYPE_NONE.
static inline int32_t midge_type_in_file(midge_type type) {
    return (int32_t)type - 1;
}

typedef enum midge_storage {
    MIDGE_STORAGE_NONE, // The caller or a node supplies the data.
    MIDGE_STORAGE_DENSE,
    MIDGE_STORAGE_SPARSE,
    MIDGE_STORAGE_COMPRESSED,
    MIDGE_STORAGE_EXTERNAL,
    MIDGE_STORAGE_VARIABLE,
} midge_storage;

midge_storage midge_file_storage(const midge_subgraph *subgraph, int32_t tensor);

// The tensor as the file declares it, with data if its storage is dense. The data may be unaligned.
// One that is past the limits on shapes has the shape [0], and no data.
midge_tensor midge_file_tensor(const midge_subgraph *subgraph, int32_t tensor);

// Like midge_file_tensor, but quicker, since it does not look for data.
void midge_read_declaration(const midge_subgraph *subgraph, int32_t tensor, midge_tensor *result);

midge_type midge_file_type(const midge_subgraph *subgraph, int32_t tensor);

// Whether its storage is MIDGE_STORAGE_VARIABLE.
bool midge_file_is_variable(const midge_subgraph *subgraph, int32_t tensor);

// The bytes of a tensor whose storage is dense. For any other, an absent vector.
midge_vector midge_file_data(const midge_subgraph *subgraph, int32_t tensor);

// The declared shape, with -1 on the axes that are meant to be resized.
midge_shape midge_file_shape_signature(const midge_subgraph *subgraph, int32_t tensor);

bool midge_file_has_rank(const midge_subgraph *subgraph, int32_t tensor);

typedef struct midge_quantization {
    midge_vector scales; // None, one, or one for each index along `axis`.
    midge_vector zero_points;
    int32_t axis;
    bool has_details; // A scheme such as blockwise overrides the other fields.
} midge_quantization;

midge_quantization midge_file_quantization(const midge_subgraph *subgraph, int32_t tensor);

// A single scale or zero point serves every channel.
float midge_quantization_scale(const midge_quantization *quantization, int32_t channel);
int32_t midge_quantization_zero_point(const midge_quantization *quantization, int32_t channel);

// Each run of `block_size` elements along the last axis has its own scale.
typedef struct midge_blockwise {
    midge_tensor scales; // Without data if the file names no dense constant.
    int32_t block_size;
    bool has_extras; // Zero points, or a shape for the blocks.
} midge_blockwise;

// Returns false if the tensor's quantisation is of another kind.
bool midge_file_blockwise(const midge_subgraph *subgraph, int32_t tensor, midge_blockwise *found);

// Nodes -------------------------------------------------------------------------------------------

typedef struct midge_opcode {
    int32_t builtin;
    const char *custom_name; // Meaningful when `builtin` is TFL_OP_CUSTOM.
} midge_opcode;

// NULL for a builtin that is newer than Midge.
const char *midge_opcode_name(midge_opcode opcode);

midge_opcode midge_file_opcode(midge_file file, uint32_t index);
int32_t midge_file_opcode_version(midge_file file, uint32_t index);

typedef struct midge_file_node {
    midge_table table;
    uint32_t opcode_index;
    midge_vector inputs; // Tensor numbers, with -1 for an omitted one.
    midge_vector outputs;
} midge_file_node;

midge_file_node midge_file_node_at(const midge_subgraph *subgraph, uint32_t index);

// The node's options if they are the table that `field` belongs to, and otherwise an absent table.
midge_table midge_file_options(const midge_file_node *node, midge_field field);

// The subgraphs that a node may call. IF has "else" and then "then", and WHILE has the condition
// and then the body.
typedef struct midge_callees {
    uint32_t count;
    midge_vector listed; // Read `listed` and `named` with midge_callees_at.
    int32_t named[2];
} midge_callees;

midge_callees midge_file_callees(midge_file file, const midge_file_node *node);

// The number of a subgraph, which may be out of range.
static inline int32_t midge_callees_at(const midge_callees *callees, uint32_t position) {
    return callees->listed.count ? midge_vector_int32(callees->listed, position)
                                 : callees->named[position];
}

// The subgraph that tells a scatter or a reduction how to combine two elements. It is read, but
// never called. The count is 0 for other nodes.
midge_callees midge_file_combiner(midge_file file, const midge_file_node *node);

// The bytes of a custom operator's options.
midge_vector midge_file_custom_options(midge_file file, const midge_file_node *node);

#endif
