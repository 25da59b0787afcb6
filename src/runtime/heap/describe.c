#include "midge/describe.h"

#include "runtime/core/settings.h"
#include "runtime/heap/model.h"

static bool has_subgraph(const midge_model *model, size_t number) {
    return model && number < midge_file_vector(model->file, TFL_MODEL_SUBGRAPHS).count;
}

// A subgraph that does not exist is empty.
static midge_subgraph subgraph_in(const midge_model *model, size_t number) {
    return has_subgraph(model, number) ? midge_file_subgraph(model->file, (uint32_t)number)
                                       : (midge_subgraph){.index = 0};
}

midge_string midge_model_metadata(const midge_model *model, const char *name) {
    if (!model || !name || !midge_file_has_metadata(model->file, name))
        return (midge_string){NULL, 0};
    const midge_vector found = midge_file_metadata(model->file, name);
    return (midge_string){found.count ? (const char *)found.items : "", found.count};
}

int32_t midge_signature_subgraph(const midge_model *model, const char *signature) {
    int32_t number;
    if (!model || midge_find_signature(model->file, signature, &number, NULL) != MIDGE_OK)
        return -1;
    return (int32_t)midge_file_entry(model->file, number).subgraph.index;
}

const char *midge_subgraph_name(const midge_model *model, size_t subgraph) {
    if (!has_subgraph(model, subgraph))
        return NULL;
    const midge_vector all = midge_file_vector(model->file, TFL_MODEL_SUBGRAPHS);
    return midge_table_string(midge_vector_table(all, (uint32_t)subgraph), TFL_SUB_GRAPH_NAME);
}

static int32_t tensor_number_at(midge_vector numbers, size_t position) {
    return position < numbers.count ? midge_vector_int32(numbers, (uint32_t)position) : -1;
}

int32_t midge_subgraph_input(const midge_model *model, size_t subgraph, size_t position) {
    return tensor_number_at(subgraph_in(model, subgraph).inputs, position);
}

int32_t midge_subgraph_output(const midge_model *model, size_t subgraph, size_t position) {
    return tensor_number_at(subgraph_in(model, subgraph).outputs, position);
}

const char *midge_subgraph_operator(const midge_model *model, size_t subgraph, size_t node) {
    const midge_subgraph found = subgraph_in(model, subgraph);
    if (node >= found.nodes.count)
        return NULL;
    const uint32_t opcode = midge_file_node_at(&found, (uint32_t)node).opcode_index;
    return midge_opcode_name(midge_file_opcode(found.file, opcode));
}

midge_declared_tensor midge_subgraph_tensor(const midge_model *model, size_t subgraph,
                                            int32_t index) {
    const midge_subgraph found = subgraph_in(model, subgraph);
    if ((uint32_t)index >= found.tensors.count)
        return (midge_declared_tensor){.tensor = {.index = -1}};
    const midge_quantization quantization = midge_file_quantization(&found, index);
    midge_blockwise blockwise;
    midge_declared_tensor declared = {midge_file_tensor(&found, index),
                                      midge_file_shape_signature(&found, index),
                                      quantization.scales.count,
                                      quantization.axis,
                                      midge_file_blockwise(&found, index, &blockwise),
                                      midge_file_has_rank(&found, index)};
    declared.tensor.data = NULL;
    return declared;
}

void midge_subgraph_scales(const midge_model *model, size_t subgraph, int32_t index, float *scales,
                           int64_t *zero_points) {
    const midge_subgraph found = subgraph_in(model, subgraph);
    if ((uint32_t)index >= found.tensors.count)
        return;
    const midge_quantization quantization = midge_file_quantization(&found, index);
    for (int32_t i = 0; i < (int32_t)quantization.scales.count; i++) {
        scales[i] = midge_quantization_scale(&quantization, i);
        zero_points[i] = midge_quantization_zero_point(&quantization, i);
    }
}
