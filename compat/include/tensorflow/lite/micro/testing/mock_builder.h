// A short way to write a small model, over the builder of midge/testing.h.

#ifndef TENSORFLOW_LITE_MICRO_TESTING_MOCK_BUILDER_H_
#define TENSORFLOW_LITE_MICRO_TESTING_MOCK_BUILDER_H_

#include "midge/testing.h"
#include "tensorflow/lite/micro/micro_log.h"
#include "tensorflow/lite/schema/schema_generated.h"

namespace midge_micro {

// A list in braces, of tensor numbers or extents. Firmware may have no std::initializer_list.
class Numbers {
  public:
    template <typename... Items>
    Numbers(Items... items) : shape_{sizeof...(items), {static_cast<int32_t>(items)...}} {
    }

    const midge_shape &shape() const {
        return shape_;
    }

    midge_test_list list() const {
        return {shape_.dims, static_cast<size_t>(shape_.rank)};
    }

  private:
    midge_shape shape_;
};

class MockBuilder {
  public:
    template <size_t kBytes>
    explicit MockBuilder(uint8_t (&memory)[kBytes])
        : builder_(midge_builder_start(memory, kBytes)) {
    }

    MockBuilder &Tensors(int count, midge_type type, const Numbers &shape,
                         const void *data = nullptr, bool is_variable = false) {
        const midge_raw_tensor tensor = {type, shape.shape(), data,    is_variable,
                                         0,    nullptr,       nullptr, 0};
        for (int i = 0; i < count; i++)
            midge_builder_raw_tensor(builder_, &tensor);
        return *this;
    }

    MockBuilder &Node(const char *name, const Numbers &inputs, const Numbers &outputs,
                      const char *table = nullptr, const midge_test_option *options = nullptr) {
        const midge_test_node node = {name, inputs.list(), outputs.list(), options, table};
        midge_builder_node(builder_, &node);
        return *this;
    }

    // A node of IF, whose branches are the subgraphs 1 and 2.
    MockBuilder &If(const Numbers &inputs, const Numbers &outputs) {
        const midge_test_option options[] = {
            {"then_subgraph_index", 1}, {"else_subgraph_index", 2}, {nullptr, 0}};
        return Node("IF", inputs, outputs, "IfOptions", options);
    }

    MockBuilder &OfflinePlan(midge_test_list offsets) {
        midge_builder_offline_plan(builder_, offsets);
        return *this;
    }

    MockBuilder &EndSubgraphWith(midge_test_list inputs, midge_test_list outputs) {
        midge_builder_end_subgraph(builder_, inputs, outputs);
        return *this;
    }

    MockBuilder &EndSubgraph(const Numbers &inputs, const Numbers &outputs) {
        return EndSubgraphWith(inputs.list(), outputs.list());
    }

    // Returns null, and logs why, if the model does not fit.
    const tflite::Model *Finish() {
        midge_string file;
        midge_error error;
        if (midge_builder_finish(builder_, &file, &error) != MIDGE_OK)
            MicroPrintf("a mock model cannot be built. %s", error.message);
        return tflite::GetModel(file.bytes);
    }

  private:
    midge_builder *builder_;
};

} // namespace midge_micro

#endif
