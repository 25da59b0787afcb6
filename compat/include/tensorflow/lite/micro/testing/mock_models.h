// Small models for tests, with the graphs that TFLite Micro's tests expect. Each function builds
// its model in static memory of its own. GetTestingOpResolver adds their kernels.

#ifndef TENSORFLOW_LITE_MICRO_TESTING_MOCK_MODELS_H_
#define TENSORFLOW_LITE_MICRO_TESTING_MOCK_MODELS_H_

#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"
#include "tensorflow/lite/micro/test_helper_custom_ops.h"
#include "tensorflow/lite/micro/testing/mock_builder.h"

namespace tflite {
namespace testing {

using TestingOpResolver = MicroMutableOpResolver<10>;

inline TfLiteStatus GetTestingOpResolver(TestingOpResolver &resolver) {
    const struct {
        const char *name;
        const TFLMRegistration *registration;
    } kernels[] = {
        {"mock_custom", MockCustom::getRegistration()},
        {"simple_stateful_op", SimpleStatefulOp::getRegistration()},
        {"multiple_inputs_op", MultipleInputs::getRegistration()},
        {"no_op", NoOp::getRegistration()},
        {"custom_packer_op", PackerOp::getRegistration()},
    };
    for (const auto &kernel : kernels)
        TF_LITE_ENSURE_STATUS(resolver.AddCustom(kernel.name, kernel.registration));
    return resolver.AddIf();
}

inline size_t GetModelTensorCount(const Model *model) {
    return flat::SizeOf(model->subgraphs()) ? flat::SizeOf(model->subgraphs()->Get(0)->tensors())
                                            : 0;
}

// Models of kernels -------------------------------------------------------------------------------

constexpr int8_t kMockWeight = 21;

// Both outputs are the input plus 21.
inline const Model *GetSimpleMockModel() {
    static uint8_t memory[2048];
    const int8_t weight = kMockWeight;
    return midge_micro::MockBuilder(memory)
        .Tensors(1, MIDGE_INT32, {1})
        .Tensors(1, MIDGE_INT8, {1}, &weight)
        .Tensors(2, MIDGE_INT32, {1})
        .Node("mock_custom", {0, 1}, {2})
        .Node("mock_custom", {0, 1}, {3})
        .EndSubgraph({0}, {2, 3})
        .Finish();
}

// A chain of three nodes, each with a variable and a weight.
inline const Model *GetComplexMockModel() {
    static uint8_t memory[2048];
    const int8_t weight = kMockWeight;
    midge_micro::MockBuilder model(memory);
    model.Tensors(1, MIDGE_INT32, {1});
    for (int first = 0; first < 9; first += 3) {
        model.Tensors(1, MIDGE_INT32, {1}, nullptr, true)
            .Tensors(1, MIDGE_INT8, {1}, &weight)
            .Tensors(1, MIDGE_INT32, {1})
            .Node("mock_custom", {first, first + 1, first + 2}, {first + 3});
    }
    return model.EndSubgraph({0}, {9}).Finish();
}

inline const Model *GetSimpleStatefulModel() {
    static uint8_t memory[1024];
    return midge_micro::MockBuilder(memory)
        .Tensors(2, MIDGE_INT8, {3})
        .Tensors(1, MIDGE_INT32, {1})
        .Node("simple_stateful_op", {0}, {1, 2})
        .EndSubgraph({0}, {1, 2})
        .Finish();
}

inline const Model *GetSimpleMultipleInputsModel() {
    static uint8_t memory[1024];
    return midge_micro::MockBuilder(memory)
        .Tensors(1, MIDGE_INT32, {1})
        .Tensors(1, MIDGE_INT8, {1})
        .Tensors(2, MIDGE_INT32, {1})
        .Node("multiple_inputs_op", {0, 1, 2}, {3})
        .EndSubgraph({0, 1, 2}, {3})
        .Finish();
}

// Models for testing how memory is planned --------------------------------------------------------

inline const Model *GetModelWith256x256Tensor() {
    static uint8_t memory[1024];
    return midge_micro::MockBuilder(memory)
        .Tensors(3, MIDGE_INT8, {256, 256})
        .Node("mock_custom", {0, 1}, {2})
        .EndSubgraph({0, 1}, {2})
        .Finish();
}

inline const Model *GetSimpleModelWithBranch() {
    static uint8_t memory[2048];
    return midge_micro::MockBuilder(memory)
        .Tensors(4, MIDGE_FLOAT32, {2, 2, 3})
        .Node("mock_custom", {0}, {1})
        .Node("mock_custom", {0}, {2})
        .Node("mock_custom", {1, 2}, {3})
        .EndSubgraph({0}, {3})
        .Finish();
}

inline const Model *GetModelWithUnusedInputs() {
    static uint8_t memory[1024];
    return midge_micro::MockBuilder(memory)
        .Tensors(4, MIDGE_INT8, {1, 64})
        .Node("mock_custom", {0}, {2})
        .EndSubgraph({0, 1}, {2})
        .Finish();
}

inline const Model *GetModelWithUnusedOperatorOutputs() {
    static uint8_t memory[1024];
    return midge_micro::MockBuilder(memory)
        .Tensors(2, MIDGE_INT8, {1, 64})
        .Node("mock_custom", midge_micro::Numbers(), {0, 1})
        .EndSubgraph(midge_micro::Numbers(), {0})
        .Finish();
}

inline const Model *GetNoOpModelWithTensorShape(const midge_micro::Numbers &shape) {
    static uint8_t memory[1024];
    return midge_micro::MockBuilder(memory)
        .Tensors(1, MIDGE_INT8, {3, 2})
        .Tensors(1, MIDGE_INT8, shape)
        .Node("no_op", midge_micro::Numbers(), {0, 1})
        .EndSubgraph(midge_micro::Numbers(), {0, 1})
        .Finish();
}

constexpr int kOfflinePlannerHeaderSize = 3;

struct NodeConnection {
    midge_micro::Numbers input;
    midge_micro::Numbers output;
};

// `plan` has a header, and then each tensor's offset. The model's inputs are the first node's, or
// the first `input_count` of those, and its outputs are the last node's.
inline const Model *GetModelWithOfflinePlanning(int tensor_count, const int32_t *plan,
                                                const NodeConnection *nodes, int node_count,
                                                int input_count = 0) {
    static uint8_t memory[4096];
    midge_micro::MockBuilder model(memory);
    model.Tensors(tensor_count, MIDGE_FLOAT32, {2, 2, 3});
    for (int i = 0; i < node_count; i++)
        model.Node("mock_custom", nodes[i].input, nodes[i].output);
    midge_test_list inputs = nodes[0].input.list();
    if (input_count > 0 && static_cast<size_t>(input_count) < inputs.count)
        inputs.count = static_cast<size_t>(input_count);
    return model.EndSubgraphWith(inputs, nodes[node_count - 1].output.list())
        .OfflinePlan({plan + kOfflinePlannerHeaderSize, static_cast<size_t>(tensor_count)})
        .Finish();
}

// Models with subgraphs ---------------------------------------------------------------------------

// condition ? a + b : a * b
inline const Model *GetSimpleModelWithSubgraphsAndIf() {
    static uint8_t memory[2048];
    midge_micro::MockBuilder model(memory);
    model.Tensors(1, MIDGE_BOOL, {1}).Tensors(3, MIDGE_FLOAT32, {1, 2});
    model.If({0, 1, 2}, {3}).EndSubgraph({0, 1, 2}, {3});
    model.Tensors(3, MIDGE_FLOAT32, {1, 2}).Node("ADD", {0, 1}, {2}).EndSubgraph({0, 1}, {2});
    model.Tensors(3, MIDGE_FLOAT32, {1, 2}).Node("MUL", {0, 1}, {2}).EndSubgraph({0, 1}, {2});
    return model.Finish();
}

// while (a < b) a += b
inline const Model *GetSimpleModelWithSubgraphsAndWhile() {
    static uint8_t memory[2048];
    const midge_test_option options[] = {
        {"cond_subgraph_index", 1}, {"body_subgraph_index", 2}, {nullptr, 0}};
    midge_micro::MockBuilder model(memory);
    model.Tensors(4, MIDGE_FLOAT32, {1}).Node("WHILE", {0, 1}, {2, 3}, "WhileOptions", options);
    model.EndSubgraph({0, 1}, {2, 3});
    model.Tensors(2, MIDGE_FLOAT32, {1}).Tensors(1, MIDGE_BOOL, {1});
    model.Node("LESS", {0, 1}, {2}).EndSubgraph({0, 1}, {2});
    model.Tensors(3, MIDGE_FLOAT32, {1}).Node("ADD", {0, 1}, {2}).EndSubgraph({0, 1}, {2, 1});
    return model.Finish();
}

// Either branch packs a and b into 12 elements. Those and b are then packed into 32.
inline const Model *GetModelWithIfAndSubgraphInputTensorOverlap() {
    static uint8_t memory[3072];
    midge_micro::MockBuilder model(memory);
    const auto add_operands = [&] {
        model.Tensors(1, MIDGE_INT32, {8}).Tensors(1, MIDGE_INT32, {16});
        model.Tensors(1, MIDGE_INT32, {12});
    };
    model.Tensors(1, MIDGE_BOOL, {1});
    add_operands();
    model.Tensors(1, MIDGE_INT32, {32}).If({0, 1, 2}, {3}).Node("custom_packer_op", {3, 2}, {4});
    model.EndSubgraph({0, 1, 2}, {4});
    for (int branch = 0; branch < 2; branch++) {
        add_operands();
        model.Node("custom_packer_op", {0, 1}, {2}).EndSubgraph({0, 1}, {2});
    }
    return model.Finish();
}

// A CALL_ONCE of a subgraph that has no inputs or outputs.
inline const Model *GetSimpleModelWithNullInputsAndOutputs() {
    static uint8_t memory[1024];
    const midge_test_option options[] = {{"init_subgraph_index", 1}, {nullptr, 0}};
    const midge_micro::Numbers none;
    midge_micro::MockBuilder model(memory);
    model.Tensors(1, MIDGE_INT32, {0}).Node("CALL_ONCE", none, none, "CallOnceOptions", options);
    model.EndSubgraph({0}, {0});
    return model.Node("no_op", none, none).EndSubgraph(none, none).Finish();
}

} // namespace testing
} // namespace tflite

#endif
