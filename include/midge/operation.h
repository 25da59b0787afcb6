// A node of the model, as a custom operator or a plug-in sees it. Its functions are struct members,
// so that code which calls them need not link Midge. A midge_operation is valid only during the
// callback that receives it. Only Midge makes one, and later releases add members at the end.

#ifndef MIDGE_OPERATION_H
#define MIDGE_OPERATION_H

#include "midge/midge.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct midge_operation midge_operation;

struct midge_operation {
    // The schema's name for a builtin operator, such as "CONV_2D", or a custom operator's name.
    const char *name;
    bool is_custom;
    int32_t version;
    int32_t node; // Its number in the file.
    size_t input_count;
    size_t output_count;
    midge_string custom_options; // The bytes, as the file has them.

    // Only constants have data, which may be unaligned. An omitted input has MIDGE_TYPE_NONE.
    midge_tensor (*input)(const midge_operation *self, size_t position);
    midge_tensor (*output)(const midge_operation *self, size_t position);

    // The scale of one channel, whether the tensor is quantised per channel or per tensor. Returns
    // 0 if the tensor has no scale.
    float (*scale)(const midge_operation *self, const midge_tensor *tensor, size_t channel);

    // Reads an option that is a number, a bool or an enumerator. If the option is a list, `item`
    // picks an element. `key` is a key in a custom operator's FlexBuffer map, or the schema's name
    // for a builtin's field, such as "stride_w". If there is no such value, returns false and
    // leaves `value` alone.
    bool (*number)(const midge_operation *self, const char *key, size_t item, double *value);

    // Reads an option that is a string. `bytes` is NULL if there is no such option.
    midge_string (*text)(const midge_operation *self, const char *key);

    uint32_t subgraph; // The number of the node's subgraph in the file.
};

#ifdef __cplusplus
}
#endif

#endif
