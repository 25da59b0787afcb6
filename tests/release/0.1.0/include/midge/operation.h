// A node of the model, as a custom operator or a plug-in sees it. Its functions are members, so
// that code which uses them links nothing of Midge's. It is valid only during the call that gets
// it. Only Midge makes one, and later releases add members at the end.

#ifndef MIDGE_OPERATION_H
#define MIDGE_OPERATION_H

#include "midge/midge.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct midge_operation midge_operation;

struct midge_operation {
    // A builtin's as in the schema, such as "CONV_2D", or a custom operator's own.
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

    // For a tensor that has a scale for each channel, or one for all. 0 if it has none.
    float (*scale)(const midge_operation *self, const midge_tensor *tensor, size_t channel);

    // Reads an option that is a number, a bool or an enumerator, or an item of one that is a list
    // of those. `key` is its key in a custom operator's FlexBuffer map, or a builtin's field in the
    // schema, such as "stride_w". Returns false, and leaves `value` alone, if there is none.
    bool (*number)(const midge_operation *self, const char *key, size_t item, double *value);

    // The same for a string. `bytes` is NULL if there is none.
    midge_string (*text)(const midge_operation *self, const char *key);
};

#ifdef __cplusplus
}
#endif

#endif
