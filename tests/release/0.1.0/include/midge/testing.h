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
    MIDGE_SCALED_TO_VALUES,  // One scale and zero point that span the values, and 0.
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
    int32_t bias_input; // The numbers of earlier tensors.
    int32_t bias_weights;
} midge_test_tensor;

// Real numbers to and from a tensor that has at most one scale.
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

// A number, a bool or an enumerator. Neighbours with one key make a list.
typedef struct midge_test_option {
    const char *key;
    double value;
} midge_test_option;

typedef struct midge_test_node {
    // A builtin's as in the schema, such as "CONV_2D", or else a custom operator's.
    const char *name;
    midge_test_list inputs;
    midge_test_list outputs;
    // Up to 16, and then one without a key. A custom operator gets them as a FlexBuffer map.
    const midge_test_option *options;
    const char *options_table; // A builtin's, as in the schema, such as "Conv2DOptions".
} midge_test_node;

// It keeps the first fault for midge_builder_finish, so the calls before that need no checks.
typedef struct midge_builder midge_builder;

// The builder and then the file live in `memory`. Returns NULL, which the rest accept, if that is
// tiny.
MIDGE_API midge_builder *midge_builder_start(void *memory, size_t size);

// These add to the next subgraph to be ended. Tensors are numbered from 0 in each.
MIDGE_API int32_t midge_builder_tensor(midge_builder *builder, const midge_test_tensor *tensor);
MIDGE_API void midge_builder_node(midge_builder *builder, const midge_test_node *node);

// The first subgraph is the model's own. Options such as "then_subgraph_index" name the others.
MIDGE_API void midge_builder_end_subgraph(midge_builder *builder, midge_test_list inputs,
                                          midge_test_list outputs);

// An offset, or -1, for each tensor of each subgraph.
MIDGE_API void midge_builder_offline_plan(midge_builder *builder, midge_test_list offsets);

MIDGE_API midge_status midge_builder_finish(midge_builder *builder, midge_string *file,
                                            midge_error *error);

// Running -----------------------------------------------------------------------------------------

// Builds a model of one node in `memory`, and makes an interpreter there. The node's lists number
// `tensors`. Those of its inputs that are not constants or variables are the model's, and start
// with their values. Invoke it, read its outputs, and free it.
MIDGE_API midge_status midge_test_operator(const midge_test_node *node,
                                           const midge_test_tensor *tensors, size_t tensor_count,
                                           const midge_options *options, void *memory, size_t size,
                                           midge_interpreter **interpreter, midge_error *error);

// Runs a model a few times on seeded noise, with the options and on the reference back end without
// their plug-ins. Fails with MIDGE_ERROR_MODEL, naming the first element, unless integers are equal
// and floats are within tolerance * (1 + |reference|). Also fails if a plug-in was not used.
MIDGE_API midge_status midge_test_against_reference(midge_string file, const midge_options *options,
                                                    float tolerance, void *memory, size_t size,
                                                    midge_error *error);

#ifdef __cplusplus
}
#endif

#endif
