// A kit for testing custom operators and plug-ins. It needs no heap, so it runs on a
// microcontroller too. docs/custom-operators.md has an example.

#ifndef MIDGE_TESTING_H
#define MIDGE_TESTING_H

#include "midge/midge.h"

#ifdef __cplusplus
extern "C" {
#endif

// Tensors -----------------------------------------------------------------------------------------

typedef enum midge_test_scaling {
    MIDGE_SCALED_AS_GIVEN,   // By `scale` and `zero_point`, or not at all if the scale is 0.
    MIDGE_SCALED_TO_VALUES,  // One scale and zero point that cover all the values and 0.
    MIDGE_SCALED_BY_CHANNEL, // A scale for each index along `axis`, and zero points of 0.
    MIDGE_SCALED_AS_BIAS,    // The scale of `bias_input` times those of `bias_weights`.
} midge_test_scaling;

// Zero is every field's default.
typedef struct midge_test_tensor {
    midge_type type;
    midge_shape shape;
    const float *values; // The real numbers. They are quantised to the type.
    bool is_constant;    // Whether the values go into the file.
    bool is_variable;
    midge_test_scaling scaling;
    float scale;
    int32_t zero_point;
    int32_t axis;
    int32_t bias_input; // For MIDGE_SCALED_AS_BIAS: the numbers of two tensors added earlier.
    int32_t bias_weights;
} midge_test_tensor;

// A tensor whose elements are already of its type.
typedef struct midge_raw_tensor {
    midge_type type;
    midge_shape shape;
    const void *data; // Goes into the file. NULL unless the tensor is a constant.
    bool is_variable;
    size_t scale_count; // 0, 1, or one for each index along `axis`.
    const float *scales;
    const int *zero_points; // As many as the scales, or NULL for zeros.
    int32_t axis;
} midge_raw_tensor;

// Write real numbers to a tensor, or read them from it. The tensor has at most one scale.
MIDGE_API void midge_test_write(const midge_tensor *tensor, const float *values);
MIDGE_API void midge_test_read(const midge_tensor *tensor, float *values);

// Models ------------------------------------------------------------------------------------------

// A list of tensor numbers: MIDGE_TENSORS(x, weights, -1).
typedef struct midge_test_list {
    const int32_t *items;
    size_t count;
} midge_test_list;

#define MIDGE_TENSORS(...)                                                                         \
    ((midge_test_list){(const int32_t[]){__VA_ARGS__},                                             \
                       sizeof((const int32_t[]){__VA_ARGS__}) / sizeof(int32_t)})

// An option that is a number, a bool or an enumerator. Consecutive options with the same key form a
// list.
typedef struct midge_test_option {
    const char *key;
    double value;
} midge_test_option;

typedef struct midge_test_node {
    // The schema's name for a builtin operator, such as "CONV_2D", or a custom operator's name.
    const char *name;
    midge_test_list inputs;
    midge_test_list outputs;
    // Up to 16 options, ended by one with a NULL key. A custom operator gets them as a FlexBuffer
    // map.
    const midge_test_option *options;
    // For a builtin: the schema's name, such as "Conv2DOptions". Case and underscores do not matter
    // in this name, or in a builtin's keys.
    const char *options_table;
} midge_test_node;

// Builds a model. midge_builder_finish reports the first error, so the calls before it need no
// checks.
typedef struct midge_builder midge_builder;

// The builder and the finished file both live in `memory`. Returns NULL if `memory` is too small
// even to start. The other functions accept a NULL builder.
MIDGE_API midge_builder *midge_builder_start(void *memory, size_t size);

// These add to the current subgraph, until midge_builder_end_subgraph ends it. Each subgraph
// numbers its tensors from 0.
MIDGE_API int32_t midge_builder_tensor(midge_builder *builder, const midge_test_tensor *tensor);
MIDGE_API void midge_builder_node(midge_builder *builder, const midge_test_node *node);
MIDGE_API int32_t midge_builder_raw_tensor(midge_builder *builder, const midge_raw_tensor *tensor);

// Like midge_builder_node, with the node's intermediate tensors. Unless `custom_options` is empty,
// a custom operator gets those bytes in place of the node's options.
MIDGE_API void midge_builder_raw_node(midge_builder *builder, const midge_test_node *node,
                                      midge_test_list intermediates, midge_string custom_options);

// The name of a registration's operator, as midge_test_node takes it. NULL for a registration that
// has none, such as midge_op_custom.
MIDGE_API const char *midge_operator_name(const midge_operator *registration);

// The first subgraph is the model's own. Options such as "then_subgraph_index" name the others.
MIDGE_API void midge_builder_end_subgraph(midge_builder *builder, midge_test_list inputs,
                                          midge_test_list outputs);

// Adds an offline memory plan: an arena offset, or -1, for each tensor of each subgraph.
MIDGE_API void midge_builder_offline_plan(midge_builder *builder, midge_test_list offsets);

MIDGE_API midge_status midge_builder_finish(midge_builder *builder, midge_string *file,
                                            midge_error *error);

// Running -----------------------------------------------------------------------------------------

// Builds a model of one node in `memory`, and makes an interpreter there. The node's inputs and
// outputs are indices into `tensors`. Inputs that are neither constants nor variables become the
// model's inputs, already filled with their `values`. Invoke the interpreter, read its outputs, and
// free it.
MIDGE_API midge_status midge_test_operator(const midge_test_node *node,
                                           const midge_test_tensor *tensors, size_t tensor_count,
                                           const midge_options *options, void *memory, size_t size,
                                           midge_interpreter **interpreter, midge_error *error);

// Runs a model a few times on seeded random inputs, both with `options` and on the reference back
// end without plug-ins. Integers must be equal, and floats within tolerance * (1 + |reference|).
// Otherwise it fails with MIDGE_ERROR_MODEL and names the first element that differs. It also fails
// if a plug-in was not used.
MIDGE_API midge_status midge_test_against_reference(midge_string file, const midge_options *options,
                                                    float tolerance, void *memory, size_t size,
                                                    midge_error *error);

#ifdef __cplusplus
}
#endif

#endif
