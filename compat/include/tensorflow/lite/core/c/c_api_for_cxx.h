// What the C++ classes need from Midge's library beyond TensorFlow Lite's C API. Programs should
// use the classes.

#ifndef TENSORFLOW_LITE_CORE_C_C_API_FOR_CXX_H_
#define TENSORFLOW_LITE_CORE_C_C_API_FOR_CXX_H_

#include "tensorflow/lite/core/c/c_api_experimental.h"

#ifdef __cplusplus
extern "C" {
#endif

// Models ------------------------------------------------------------------------------------------

TFL_CAPI_EXPORT const void *TfLiteCxxModelBytes(const TfLiteModel *model, size_t *size);

// Returns the name of an entry of the metadata, or NULL past the last.
TFL_CAPI_EXPORT const char *TfLiteCxxModelMetadata(const TfLiteModel *model, size_t position,
                                                   const char **bytes, size_t *size);

// The graph. Like the functions after them, these accept a NULL interpreter. ----------------------

TFL_CAPI_EXPORT size_t TfLiteCxxSubgraphCount(const TfLiteInterpreter *interpreter);

// These two describe the first subgraph.
TFL_CAPI_EXPORT size_t TfLiteCxxTensorCount(const TfLiteInterpreter *interpreter);
TFL_CAPI_EXPORT size_t TfLiteCxxNodeCount(const TfLiteInterpreter *interpreter);

// Returns a context whose GetNodeAndRegistration describes the first subgraph's nodes as the file
// has them, or NULL. Delete it before the interpreter.
TFL_CAPI_EXPORT TfLiteContext *TfLiteCxxNodesCreate(const TfLiteInterpreter *interpreter);
TFL_CAPI_EXPORT void TfLiteCxxNodesDelete(TfLiteContext *nodes);

// Returns -1 if there is no such signature, or it is damaged.
TFL_CAPI_EXPORT int TfLiteCxxSignatureSubgraph(const TfLiteInterpreter *interpreter,
                                               const char *key);

// Returns the name of a signature's input or output and sets the index of its tensor, or returns
// NULL past the last. The inputs come first. A NULL key stands for the first subgraph.
TFL_CAPI_EXPORT const char *TfLiteCxxSignaturePort(const TfLiteInterpreter *interpreter,
                                                   const char *key, size_t port, int *index);

// Tensors of the first subgraph, or of one that has had a signature runner ------------------------

TFL_CAPI_EXPORT TfLiteTensor *TfLiteCxxTensor(const TfLiteInterpreter *interpreter, int subgraph,
                                              int index);

// A strict resize changes only the axes that are -1 in `dims_signature`.
TFL_CAPI_EXPORT TfLiteStatus TfLiteCxxResize(TfLiteInterpreter *interpreter, int subgraph,
                                             int index, const int *dims, int32_t rank,
                                             bool is_strict);
TFL_CAPI_EXPORT TfLiteStatus TfLiteCxxSetCustomAllocation(TfLiteInterpreter *interpreter,
                                                          int subgraph, int index,
                                                          const TfLiteCustomAllocation *allocation,
                                                          int64_t flags);

// Settings that may change after the interpreter is created ---------------------------------------

// Moves no tensor. A subgraph that has custom allocations, inputs of strings or shapes that depend
// on data keeps its threads until its tensors are next allocated.
TFL_CAPI_EXPORT void TfLiteCxxSetThreads(TfLiteInterpreter *interpreter, int32_t threads);

// Takes effect when tensors are next allocated.
TFL_CAPI_EXPORT void TfLiteCxxKeepAllTensors(TfLiteInterpreter *interpreter, bool keeps);

// An invoke calls `should_stop` between its steps, and fails once that returns true.
TFL_CAPI_EXPORT void TfLiteCxxSetCancellationFunction(TfLiteInterpreter *interpreter,
                                                      bool (*should_stop)(void *user_data),
                                                      void *user_data);

#ifdef __cplusplus
}
#endif

#endif
