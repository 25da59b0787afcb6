// The subgraphs that a KernelRunner gives to IF and CALL_ONCE. Each copies its inputs to its
// outputs, and counts its runs.

#ifndef TENSORFLOW_LITE_MICRO_MOCK_MICRO_GRAPH_H_
#define TENSORFLOW_LITE_MICRO_MOCK_MICRO_GRAPH_H_

#include "midge/custom.h"
#include "tensorflow/lite/micro/standard_headers.h"

namespace tflite {

class MockMicroGraph {
  public:
    static constexpr int kSubgraphs = 10; // With the first, which holds the node under test.

    MockMicroGraph() {
        operator_.size = sizeof operator_;
        operator_.name = "mock_subgraph";
        operator_.params_bytes = sizeof(uint32_t);
        operator_.user = counts_;
        operator_.prepare = Prepare;
        operator_.run = Run;
    }

    MockMicroGraph(const MockMicroGraph &) = delete;
    MockMicroGraph &operator=(const MockMicroGraph &) = delete;

    int get_invoke_count(int subgraph) const {
        return subgraph >= 0 && subgraph < kSubgraphs ? counts_[subgraph] : 0;
    }

    // A list that holds the operator of each subgraph's one node.
    const midge_custom_operator *const *operators() const {
        return list_;
    }

  private:
    static const char *Prepare(midge_custom_preparation *preparation) {
        *static_cast<uint32_t *>(preparation->params) = preparation->operation->subgraph;
        return nullptr;
    }

    static const char *Run(const midge_custom_call *call) {
        static_cast<int *>(call->user)[*static_cast<const uint32_t *>(call->params)]++;
        for (size_t i = 0; i < call->output_count; i++) {
            if (i >= call->input_count || call->inputs[i].bytes != call->outputs[i].bytes)
                return "has an output with no input of its size";
            memcpy(call->outputs[i].data, call->inputs[i].data, call->inputs[i].bytes);
        }
        return nullptr;
    }

    int counts_[kSubgraphs] = {};
    midge_custom_operator operator_ = {};
    const midge_custom_operator *list_[2] = {&operator_, nullptr};
};

} // namespace tflite

#endif
