// A TfLiteOpaqueNode is a TfLiteNode.

#include "host/tensors.h"
#include "tensorflow/lite/c/c_api_opaque.h"

// A node that is NULL reads as one whose lists are NULL.
static const TfLiteNode *classic_node(const TfLiteOpaqueNode *node) {
    static const TfLiteNode blank = {NULL};
    return node ? (const TfLiteNode *)node : &blank;
}

int TfLiteOpaqueNodeNumberOfInputs(const TfLiteOpaqueNode *node) {
    return node ? classic_node(node)->inputs->size : 0;
}

int TfLiteOpaqueNodeNumberOfOutputs(const TfLiteOpaqueNode *node) {
    return node ? classic_node(node)->outputs->size : 0;
}

int TfLiteOpaqueNodeGetInputTensorIndex(const TfLiteOpaqueNode *node, int position) {
    return tflite_item_at(classic_node(node)->inputs, position);
}

int TfLiteOpaqueNodeGetOutputTensorIndex(const TfLiteOpaqueNode *node, int position) {
    return tflite_item_at(classic_node(node)->outputs, position);
}

const TfLiteOpaqueTensor *TfLiteOpaqueNodeGetInput(const TfLiteOpaqueContext *context,
                                                   const TfLiteOpaqueNode *node, int position) {
    return TfLiteOpaqueContextGetOpaqueTensor(context,
                                              TfLiteOpaqueNodeGetInputTensorIndex(node, position));
}

TfLiteOpaqueTensor *TfLiteOpaqueNodeGetOutput(TfLiteOpaqueContext *context,
                                              const TfLiteOpaqueNode *node, int position) {
    return TfLiteOpaqueContextGetOpaqueTensor(context,
                                              TfLiteOpaqueNodeGetOutputTensorIndex(node, position));
}

TfLiteStatus TfLiteOpaqueNodeInputs(const TfLiteOpaqueNode *node, const int **indices, int *count) {
    return tflite_give_items(classic_node(node)->inputs, indices, count);
}

TfLiteStatus TfLiteOpaqueNodeOutputs(const TfLiteOpaqueNode *node, const int **indices,
                                     int *count) {
    return tflite_give_items(classic_node(node)->outputs, indices, count);
}

TfLiteStatus TfLiteOpaqueNodeTemporaries(const TfLiteOpaqueNode *node, const int **indices,
                                         int *count) {
    return tflite_give_items(classic_node(node)->temporaries, indices, count);
}

TfLiteStatus TfLiteOpaqueNodeSetTemporaries(TfLiteOpaqueNode *node, const int *indices, int count) {
    if (!node || count < 0 || (count && !indices))
        return kTfLiteError;
    TfLiteIntArray *list =
        tflite_array_of((midge_vector){(const uint8_t *)indices, (uint32_t)count});
    if (!list)
        return kTfLiteError;
    TfLiteIntArrayFree(classic_node(node)->temporaries);
    ((TfLiteNode *)node)->temporaries = list;
    return kTfLiteOk;
}

void *TfLiteOpaqueNodeGetUserData(const TfLiteOpaqueNode *node) {
    return classic_node(node)->user_data;
}

void *TfLiteOpaqueNodeGetBuiltinData(const TfLiteOpaqueNode *node) {
    return classic_node(node)->builtin_data;
}

TfLiteStatus TfLiteOpaqueNodeGetCustomInitialData(const TfLiteOpaqueNode *node, const void **bytes,
                                                  int *size) {
    if (!node || !bytes || !size)
        return kTfLiteError;
    *bytes = classic_node(node)->custom_initial_data;
    *size = classic_node(node)->custom_initial_data_size;
    return kTfLiteOk;
}
