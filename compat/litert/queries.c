// The functions that describe a model.

#include <string.h>

#include "model.h"
#include "support.h"

// Models ------------------------------------------------------------------------------------------

LiteRtStatus LiteRtGetModelMetadata(LiteRtModel model, const char *name, const void **bytes,
                                    size_t *size) {
    LRT_REQUIRE(model && name && bytes && size);
    const midge_string found = midge_model_metadata(model->model, name);
    if (!found.bytes)
        return kLiteRtStatusErrorNotFound;
    *bytes = found.bytes;
    *size = found.size;
    return kLiteRtStatusOk;
}

LiteRtStatus LiteRtGetNumModelSignatures(LiteRtModel model, LiteRtParamIndex *count) {
    LRT_GIVE(model, count, model->signature_count);
}

LiteRtStatus LiteRtGetModelSignature(LiteRtModel model, LiteRtParamIndex index,
                                     LiteRtSignature *signature) {
    if (model && index >= model->signature_count)
        return kLiteRtStatusErrorIndexOOB;
    LRT_GIVE(model, signature, &model->signatures[index]);
}

LiteRtStatus LiteRtGetNumModelSubgraphs(LiteRtModel model, LiteRtParamIndex *count) {
    LRT_GIVE(model, count, model->subgraph_count);
}

LiteRtStatus LiteRtGetMainModelSubgraphIndex(LiteRtModel model, LiteRtParamIndex *index) {
    LRT_GIVE(model, index, 0);
}

LiteRtStatus LiteRtGetModelSubgraph(LiteRtModel model, LiteRtParamIndex index,
                                    LiteRtSubgraph *subgraph) {
    if (model && index >= model->subgraph_count)
        return kLiteRtStatusErrorIndexOOB;
    LRT_GIVE(model, subgraph, &model->subgraphs[index]);
}

// Inputs and outputs ------------------------------------------------------------------------------

// In these three, `ports` is NULL if the caller's handle is.
#define PORTS_OF(handle, side) ((handle) ? &(handle)->ports[side] : NULL)

static LiteRtStatus tensor_at(const lrt_ports *ports, size_t index, LiteRtTensor *tensor) {
    if (ports && index >= ports->count)
        return kLiteRtStatusErrorIndexOOB;
    LRT_GIVE(ports, tensor, &ports->items[index]);
}

static LiteRtStatus alias_at(const lrt_ports *ports, size_t index, const char **name) {
    LiteRtTensor tensor;
    LRT_TRY(tensor_at(ports, index, &tensor));
    LRT_GIVE(tensor, name, tensor->alias);
}

static LiteRtStatus tensor_named(const lrt_ports *ports, const char *name, LiteRtTensor *tensor) {
    LRT_REQUIRE(ports && name);
    for (size_t i = 0; i < ports->count; i++) {
        if (!strcmp(ports->items[i].alias, name))
            return tensor_at(ports, i, tensor);
    }
    return kLiteRtStatusErrorNotFound;
}

// Signatures --------------------------------------------------------------------------------------

LiteRtStatus LiteRtGetSignatureKey(LiteRtSignature signature, const char **key) {
    LRT_GIVE(signature, key, signature->key ? signature->key : "<placeholder signature>");
}

LiteRtStatus LiteRtGetSignatureSubgraph(LiteRtSignature signature, LiteRtSubgraph *subgraph) {
    LRT_GIVE(signature, subgraph, signature->subgraph);
}

LiteRtStatus LiteRtGetNumSignatureInputs(LiteRtSignature signature, LiteRtParamIndex *count) {
    LRT_GIVE(signature, count, signature->ports[LRT_INPUTS].count);
}

LiteRtStatus LiteRtGetSignatureInputName(LiteRtSignature signature, LiteRtParamIndex index,
                                         const char **name) {
    return alias_at(PORTS_OF(signature, LRT_INPUTS), index, name);
}

LiteRtStatus LiteRtGetSignatureInputTensor(LiteRtSignature signature, const char *name,
                                           LiteRtTensor *tensor) {
    return tensor_named(PORTS_OF(signature, LRT_INPUTS), name, tensor);
}

LiteRtStatus LiteRtGetSignatureInputTensorByIndex(LiteRtSignature signature, LiteRtParamIndex index,
                                                  LiteRtTensor *tensor) {
    return tensor_at(PORTS_OF(signature, LRT_INPUTS), index, tensor);
}

LiteRtStatus LiteRtGetNumSignatureOutputs(LiteRtSignature signature, LiteRtParamIndex *count) {
    LRT_GIVE(signature, count, signature->ports[LRT_OUTPUTS].count);
}

LiteRtStatus LiteRtGetSignatureOutputName(LiteRtSignature signature, LiteRtParamIndex index,
                                          const char **name) {
    return alias_at(PORTS_OF(signature, LRT_OUTPUTS), index, name);
}

LiteRtStatus LiteRtGetSignatureOutputTensor(LiteRtSignature signature, const char *name,
                                            LiteRtTensor *tensor) {
    return tensor_named(PORTS_OF(signature, LRT_OUTPUTS), name, tensor);
}

LiteRtStatus LiteRtGetSignatureOutputTensorByIndex(LiteRtSignature signature,
                                                   LiteRtParamIndex index, LiteRtTensor *tensor) {
    return tensor_at(PORTS_OF(signature, LRT_OUTPUTS), index, tensor);
}

// Subgraphs ---------------------------------------------------------------------------------------

LiteRtStatus LiteRtGetSubgraphName(LiteRtSubgraph subgraph, const char **name) {
    LRT_GIVE(subgraph, name, subgraph->name);
}

LiteRtStatus LiteRtGetNumSubgraphInputs(LiteRtSubgraph subgraph, LiteRtParamIndex *count) {
    LRT_GIVE(subgraph, count, subgraph->ports[LRT_INPUTS].count);
}

LiteRtStatus LiteRtGetSubgraphInput(LiteRtSubgraph subgraph, LiteRtParamIndex index,
                                    LiteRtTensor *tensor) {
    return tensor_at(PORTS_OF(subgraph, LRT_INPUTS), index, tensor);
}

LiteRtStatus LiteRtGetNumSubgraphOutputs(LiteRtSubgraph subgraph, LiteRtParamIndex *count) {
    LRT_GIVE(subgraph, count, subgraph->ports[LRT_OUTPUTS].count);
}

LiteRtStatus LiteRtGetSubgraphOutput(LiteRtSubgraph subgraph, LiteRtParamIndex index,
                                     LiteRtTensor *tensor) {
    return tensor_at(PORTS_OF(subgraph, LRT_OUTPUTS), index, tensor);
}

// Tensors -----------------------------------------------------------------------------------------

LiteRtStatus LiteRtGetTensorName(LiteRtTensor tensor, const char **name) {
    LRT_GIVE(tensor, name, tensor->declared.tensor.name);
}

LiteRtStatus LiteRtGetTensorIndex(LiteRtTensor tensor, uint32_t *index) {
    LRT_GIVE(tensor, index, (uint32_t)tensor->declared.tensor.index);
}

LiteRtStatus LiteRtGetTensorTypeId(LiteRtTensor tensor, LiteRtTensorTypeId *id) {
    LRT_GIVE(tensor, id, kLiteRtRankedTensorType);
}

// LiteRT shows dynamic axes only if the file sets `has_rank`. Programs make their buffers straight
// from this type for older files, whose batch axis is often dynamic.
static LiteRtLayout declared_layout(const midge_declared_tensor *declared) {
    return lrt_layout_of(declared->has_rank ? &declared->shape_signature : &declared->tensor.shape);
}

LiteRtStatus LiteRtGetRankedTensorType(LiteRtTensor tensor, LiteRtRankedTensorType *type) {
    LRT_GIVE(tensor, type,
             ((LiteRtRankedTensorType){lrt_element_type(tensor->declared.tensor.type),
                                       declared_layout(&tensor->declared)}));
}

// NOLINTNEXTLINE(readability-non-const-parameter): the ABI is LiteRT's.
LiteRtStatus LiteRtGetUnrankedTensorType(LiteRtTensor tensor, LiteRtUnrankedTensorType *type) {
    LRT_REQUIRE(tensor && type);
    return kLiteRtStatusErrorInvalidIrType;
}

static LiteRtQuantizationTypeId quantization_of(const midge_declared_tensor *tensor) {
    if (tensor->is_blockwise)
        return kLiteRtQuantizationBlockWise;
    if (tensor->scale_count > 1)
        return kLiteRtQuantizationPerChannel;
    return tensor->scale_count ? kLiteRtQuantizationPerTensor : kLiteRtQuantizationNone;
}

LiteRtStatus LiteRtGetQuantizationTypeId(LiteRtTensor tensor, LiteRtQuantizationTypeId *id) {
    LRT_GIVE(tensor, id, quantization_of(&tensor->declared));
}

LiteRtStatus LiteRtGetPerTensorQuantization(LiteRtTensor tensor,
                                            LiteRtQuantizationPerTensor *quantization) {
    if (tensor && quantization_of(&tensor->declared) != kLiteRtQuantizationPerTensor)
        return kLiteRtStatusErrorInvalidIrType;
    LRT_GIVE(tensor, quantization,
             ((LiteRtQuantizationPerTensor){tensor->declared.tensor.scale,
                                            tensor->declared.tensor.zero_point}));
}

LiteRtStatus LiteRtGetPerChannelQuantization(LiteRtTensor tensor,
                                             LiteRtQuantizationPerChannel *quantization) {
    if (tensor && quantization_of(&tensor->declared) != kLiteRtQuantizationPerChannel)
        return kLiteRtStatusErrorInvalidIrType;
    LRT_GIVE(
        tensor, quantization,
        ((LiteRtQuantizationPerChannel){tensor->declared.scale_axis, tensor->declared.scale_count,
                                        tensor->scales, tensor->zero_points}));
}
