// A model, its signatures, and their inputs and outputs. The model owns all other handles here.

#ifndef LITERT_C_LITERT_MODEL_H_
#define LITERT_C_LITERT_MODEL_H_

#include "litert/c/litert_model_types.h"

#ifdef __cplusplus
extern "C" {
#endif

// The environment may be NULL. The bytes of a buffer must outlive the model and what is compiled
// from it.
LITERT_CAPI_EXPORT LiteRtStatus LiteRtCreateModelFromFile(LiteRtEnvironment environment,
                                                          const char *path, LiteRtModel *model);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtCreateModelFromBuffer(LiteRtEnvironment environment,
                                                            const void *bytes, size_t size,
                                                            LiteRtModel *model);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtCreateModelFromFd(LiteRtEnvironment environment,
                                                        int descriptor, size_t offset, size_t size,
                                                        LiteRtModel *model);
LITERT_CAPI_EXPORT void LiteRtDestroyModel(LiteRtModel model);

LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetModelMetadata(LiteRtModel model, const char *name,
                                                       const void **bytes, size_t *size);

// Signatures. A model without any has one, "<placeholder signature>", for its first subgraph.
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetNumModelSignatures(LiteRtModel model,
                                                            LiteRtParamIndex *count);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetModelSignature(LiteRtModel model, LiteRtParamIndex index,
                                                        LiteRtSignature *signature);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetSignatureKey(LiteRtSignature signature, const char **key);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetSignatureSubgraph(LiteRtSignature signature,
                                                           LiteRtSubgraph *subgraph);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetNumSignatureInputs(LiteRtSignature signature,
                                                            LiteRtParamIndex *count);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetNumSignatureOutputs(LiteRtSignature signature,
                                                             LiteRtParamIndex *count);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetSignatureInputName(LiteRtSignature signature,
                                                            LiteRtParamIndex index,
                                                            const char **name);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetSignatureOutputName(LiteRtSignature signature,
                                                             LiteRtParamIndex index,
                                                             const char **name);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetSignatureInputTensor(LiteRtSignature signature,
                                                              const char *name,
                                                              LiteRtTensor *tensor);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetSignatureOutputTensor(LiteRtSignature signature,
                                                               const char *name,
                                                               LiteRtTensor *tensor);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetSignatureInputTensorByIndex(LiteRtSignature signature,
                                                                     LiteRtParamIndex index,
                                                                     LiteRtTensor *tensor);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetSignatureOutputTensorByIndex(LiteRtSignature signature,
                                                                      LiteRtParamIndex index,
                                                                      LiteRtTensor *tensor);

// Subgraphs.
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetNumModelSubgraphs(LiteRtModel model,
                                                           LiteRtParamIndex *count);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetMainModelSubgraphIndex(LiteRtModel model,
                                                                LiteRtParamIndex *index);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetModelSubgraph(LiteRtModel model, LiteRtParamIndex index,
                                                       LiteRtSubgraph *subgraph);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetSubgraphName(LiteRtSubgraph subgraph, const char **name);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetNumSubgraphInputs(LiteRtSubgraph subgraph,
                                                           LiteRtParamIndex *count);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetNumSubgraphOutputs(LiteRtSubgraph subgraph,
                                                            LiteRtParamIndex *count);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetSubgraphInput(LiteRtSubgraph subgraph,
                                                       LiteRtParamIndex index,
                                                       LiteRtTensor *tensor);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetSubgraphOutput(LiteRtSubgraph subgraph,
                                                        LiteRtParamIndex index,
                                                        LiteRtTensor *tensor);

// Tensors. Asking for another kind of type or quantisation than the tensor has gives
// kLiteRtStatusErrorInvalidIrType.
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetTensorName(LiteRtTensor tensor, const char **name);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetTensorIndex(LiteRtTensor tensor, uint32_t *index);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetTensorTypeId(LiteRtTensor tensor, LiteRtTensorTypeId *id);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetRankedTensorType(LiteRtTensor tensor,
                                                          LiteRtRankedTensorType *type);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetUnrankedTensorType(LiteRtTensor tensor,
                                                            LiteRtUnrankedTensorType *type);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetQuantizationTypeId(LiteRtTensor tensor,
                                                            LiteRtQuantizationTypeId *id);
LITERT_CAPI_EXPORT LiteRtStatus
LiteRtGetPerTensorQuantization(LiteRtTensor tensor, LiteRtQuantizationPerTensor *quantization);
LITERT_CAPI_EXPORT LiteRtStatus
LiteRtGetPerChannelQuantization(LiteRtTensor tensor, LiteRtQuantizationPerChannel *quantization);

#ifdef __cplusplus
}
#endif

#endif
