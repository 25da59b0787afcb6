// Runs one of a model's signatures, whose inputs and outputs have names.

#ifndef TENSORFLOW_LITE_CORE_SIGNATURE_RUNNER_H_
#define TENSORFLOW_LITE_CORE_SIGNATURE_RUNNER_H_

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tensorflow/lite/core/api/error_reporter.h"
#include "tensorflow/lite/core/c/c_api_for_cxx.h"

namespace tflite {

// Interpreter::GetSignatureRunner makes one, and the interpreter owns it.
class SignatureRunner {
  public:
    SignatureRunner(const SignatureRunner &) = delete;
    SignatureRunner &operator=(const SignatureRunner &) = delete;

    const std::string &signature_key() const {
        return key_;
    }

    size_t input_size() const {
        return inputs_.names.size();
    }

    size_t output_size() const {
        return outputs_.names.size();
    }

    // In sorted order.
    const std::vector<const char *> &input_names() const {
        return inputs_.names;
    }

    const std::vector<const char *> &output_names() const {
        return outputs_.names;
    }

    // The functions that take a name report an unknown one, and fail.
    TfLiteTensor *input_tensor(const char *name) {
        return TfLiteCxxTensor(interpreter_, subgraph_, IndexOf(inputs_, name));
    }

    const TfLiteTensor *output_tensor(const char *name) const {
        return TfLiteCxxTensor(interpreter_, subgraph_, IndexOf(outputs_, name));
    }

    TfLiteStatus ResizeInputTensor(const char *name, const std::vector<int> &dims) {
        return Resize(name, dims, false);
    }

    // Changes only the axes that are -1 in `dims_signature`.
    TfLiteStatus ResizeInputTensorStrict(const char *name, const std::vector<int> &dims) {
        return Resize(name, dims, true);
    }

    TfLiteStatus SetCustomAllocationForInputTensor(const char *name,
                                                   const TfLiteCustomAllocation &allocation,
                                                   int64_t flags = 0) {
        return SetAllocation(IndexOf(inputs_, name), allocation, flags);
    }

    TfLiteStatus SetCustomAllocationForOutputTensor(const char *name,
                                                    const TfLiteCustomAllocation &allocation,
                                                    int64_t flags = 0) {
        return SetAllocation(IndexOf(outputs_, name), allocation, flags);
    }

    TfLiteStatus AllocateTensors() {
        return TfLiteSignatureRunnerAllocateTensors(handle_.get());
    }

    TfLiteStatus Invoke() {
        return TfLiteSignatureRunnerInvoke(handle_.get());
    }

    TfLiteStatus Cancel() {
        return TfLiteSignatureRunnerCancel(handle_.get());
    }

    // Outputs are always readable, so this has no effect.
    void SetAllowBufferHandleOutput(bool) {
    }

  private:
    friend class Interpreter;

    using Handle = std::unique_ptr<TfLiteSignatureRunner, void (*)(TfLiteSignatureRunner *)>;

    // The inputs or the outputs.
    struct Ports {
        const char *role;
        std::map<std::string, uint32_t> indices;
        std::vector<const char *> names;
    };

    // Returns null if there is no such signature. A null key stands for the first subgraph of a
    // model without signatures.
    static std::unique_ptr<SignatureRunner> Create(TfLiteInterpreter *interpreter, const char *key,
                                                   ErrorReporter *reporter) {
        Handle handle(TfLiteInterpreterGetSignatureRunner(interpreter, key),
                      TfLiteSignatureRunnerDelete);
        return std::unique_ptr<SignatureRunner>(
            handle ? new SignatureRunner(interpreter, std::move(handle), key, reporter) : nullptr);
    }

    SignatureRunner(TfLiteInterpreter *interpreter, Handle handle, const char *key,
                    ErrorReporter *reporter)
        : interpreter_(interpreter), handle_(std::move(handle)), reporter_(reporter),
          key_(key ? key : "<placeholder signature>"),
          subgraph_(key ? TfLiteCxxSignatureSubgraph(interpreter, key) : 0) {
        const size_t input_count = TfLiteSignatureRunnerGetInputCount(handle_.get());
        ReadPorts(key, 0, input_count, inputs_);
        ReadPorts(key, input_count, TfLiteSignatureRunnerGetOutputCount(handle_.get()), outputs_);
    }

    // Without a signature, a tensor that has no name gets one such as "input0".
    void ReadPorts(const char *key, size_t first, size_t count, Ports &ports) const {
        for (size_t i = 0; i < count; i++) {
            int index = 0;
            const char *name = TfLiteCxxSignaturePort(interpreter_, key, first + i, &index);
            ports.indices[key || *name ? name : ports.role + std::to_string(i)] =
                static_cast<uint32_t>(index);
        }
        for (const auto &port : ports.indices)
            ports.names.push_back(port.first.c_str());
    }

    int IndexOf(const Ports &ports, const char *name) const {
        const auto found = name ? ports.indices.find(name) : ports.indices.end();
        if (found != ports.indices.end())
            return static_cast<int>(found->second);
        reporter_->Report("the signature has no %s named \"%s\"", ports.role, name ? name : "");
        return -1;
    }

    TfLiteStatus Resize(const char *name, const std::vector<int> &dims, bool is_strict) {
        const int index = IndexOf(inputs_, name);
        return index < 0 ? kTfLiteError
                         : TfLiteCxxResize(interpreter_, subgraph_, index, dims.data(),
                                           static_cast<int32_t>(dims.size()), is_strict);
    }

    TfLiteStatus SetAllocation(int index, const TfLiteCustomAllocation &allocation, int64_t flags) {
        return index < 0 ? kTfLiteError
                         : TfLiteCxxSetCustomAllocation(interpreter_, subgraph_, index, &allocation,
                                                        flags);
    }

    TfLiteInterpreter *interpreter_;
    Handle handle_;
    ErrorReporter *reporter_;
    std::string key_;
    int subgraph_;
    Ports inputs_ = {"input", {}, {}};
    Ports outputs_ = {"output", {}, {}};
};

} // namespace tflite

#endif
