// Writing a .tflite file into a buffer. Tensors and nodes go into the current subgraph, until
// midge_end_subgraph ends it.

#ifndef MIDGE_FORMAT_TFLITE_WRITER_H
#define MIDGE_FORMAT_TFLITE_WRITER_H

#include "format/flat_writer.h"
#include "format/tflite.h"

typedef struct midge_file_writer {
    midge_flat_writer flat;
    midge_flat_list buffers;
    midge_flat_list opcodes;
    midge_flat_list subgraphs;
    midge_flat_list metadata;
    midge_flat_list tensors; // `tensors` and `nodes` are those of the current subgraph.
    midge_flat_list nodes;
} midge_file_writer;

// The buffer may be at any address. Only its first 2 GiB are used.
midge_file_writer midge_start_writing(void *buffer, size_t size);

// Writes a quantisation table from a vector of float scales and a vector of int64 zero points.
midge_flat_ref midge_write_quantization(midge_file_writer *out, midge_flat_ref scales,
                                        midge_flat_ref zero_points, int32_t axis);

typedef struct midge_tensor_parts {
    midge_type type;
    midge_shape shape;
    const char *name;
    midge_flat_ref data; // A vector of bytes.
    midge_flat_ref quantization;
    midge_flat_ref sparsity;
    bool is_variable;
} midge_tensor_parts;

// Returns the new tensor's number.
int32_t midge_write_tensor(midge_file_writer *out, const midge_tensor_parts *tensor);

// The table of one of this subgraph's tensors, or an absent one.
midge_table midge_written_tensor(const midge_file_writer *out, int32_t index);

typedef struct midge_node_parts {
    midge_opcode opcode;
    int32_t version;
    midge_flat_ref inputs; // Vectors of tensor numbers.
    midge_flat_ref outputs;
    midge_flat_ref intermediates;
    const midge_flat_value *options; // The fields of a builtin's options table.
    size_t option_count;
    midge_flat_ref custom_options;
} midge_node_parts;

void midge_write_node(midge_file_writer *out, const midge_node_parts *node);
void midge_end_subgraph(midge_file_writer *out, midge_flat_ref inputs, midge_flat_ref outputs);
void midge_write_metadata(midge_file_writer *out, const char *name, midge_flat_ref data);

// The file, within the buffer. It is absent if it did not fit.
midge_vector midge_finish_writing(midge_file_writer *out);

#endif
