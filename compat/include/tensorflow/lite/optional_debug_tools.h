// Printing an interpreter's tensors and nodes.

#ifndef TENSORFLOW_LITE_OPTIONAL_DEBUG_TOOLS_H_
#define TENSORFLOW_LITE_OPTIONAL_DEBUG_TOOLS_H_

#include <cstdio>
#include <string>

#include "tensorflow/lite/context_util.h"
#include "tensorflow/lite/core/interpreter.h"
#include "tensorflow/lite/schema/schema_generated.h"

namespace tflite {
namespace internal {

template <typename Numbers> std::string ListOf(const Numbers &numbers) {
    std::string items;
    for (const int number : numbers)
        items += (items.empty() ? "" : ", ") + std::to_string(number);
    return "[" + items + "]";
}

// A name from a model may hold a terminal's control codes.
inline std::string Printable(const char *name) {
    std::string text = name ? name : "";
    std::replace_if(
        text.begin(), text.end(), [](char letter) { return letter < ' ' || letter > '~'; }, '?');
    return text;
}

} // namespace internal

// Prints the first subgraph on standard output. The widths are the least of each column.
inline void PrintInterpreterState(const Interpreter *interpreter, int name_width = 25,
                                  int type_width = 15, int storage_width = 18) {
    using internal::ListOf;
    std::printf("%zu tensors and %zu nodes\nInputs: %s\nOutputs: %s\n\n",
                interpreter->tensors_size(), interpreter->nodes_size(),
                ListOf(interpreter->inputs()).c_str(), ListOf(interpreter->outputs()).c_str());
    for (int index = 0; const TfLiteTensor *tensor = interpreter->tensor(index); index++) {
        const char *storage = tensor->allocation_type == kTfLiteMmapRo ? "constant"
                              : tensor->is_variable                    ? "variable"
                              : tensor->data.data                      ? "readable"
                                                                       : "not readable";
        std::printf("Tensor %3d %-*s %-*s %-*s %9zu bytes %s\n", index, name_width,
                    internal::Printable(tensor->name).c_str(), type_width,
                    TfLiteTypeGetName(tensor->type), storage_width, storage, tensor->bytes,
                    ListOf(TfLiteIntArrayView(tensor->dims)).c_str());
    }
    std::printf("\n");
    for (const int index : interpreter->execution_plan()) {
        const auto *found = interpreter->node_and_registration(index);
        if (!found) {
            std::printf("Node %3d cannot be described\n", index);
            continue;
        }
        const auto code = static_cast<BuiltinOperator>(found->second.builtin_code);
        const char *name = code == BuiltinOperator_CUSTOM ? found->second.custom_name
                                                          : EnumNameBuiltinOperator(code);
        std::printf("Node %3d %s %s -> %s\n", index, internal::Printable(name).c_str(),
                    ListOf(TfLiteIntArrayView(found->first.inputs)).c_str(),
                    ListOf(TfLiteIntArrayView(found->first.outputs)).c_str());
    }
}

} // namespace tflite

#endif
