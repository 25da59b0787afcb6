// TensorFlow Lite's interpreter, over the C API. docs/tflite-cxx-api.md says where they differ.

#ifndef TENSORFLOW_LITE_CORE_INTERPRETER_H_
#define TENSORFLOW_LITE_CORE_INTERPRETER_H_

// Programs count on getting these from this header, though it does not use them all.
#include <algorithm>
#include <atomic>
#include <cassert>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <iterator>
#include <limits>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

#include "tensorflow/lite/allocation.h"
#include "tensorflow/lite/core/signature_runner.h"
#include "tensorflow/lite/interpreter_options.h"
#include "tensorflow/lite/stderr_reporter.h"
#include "tensorflow/lite/string_type.h"
#include "tensorflow/lite/type_to_tflitetype.h"

namespace tflite {

// InterpreterBuilder makes one. It serves one thread at a time, except for Cancel. A tensor's index
// is its number in the file, and an input's or output's position is its place in inputs() or
// outputs(). Either gives null or an error if it is out of range.
class Interpreter {
  public:
    using Ptr = std::unique_ptr<Interpreter>;
    using TfLiteDelegatePtr = std::unique_ptr<TfLiteDelegate, void (*)(TfLiteDelegate *)>;

    // An interpreter without a model. It has no tensors, and cannot be invoked.
    explicit Interpreter(ErrorReporter *reporter = nullptr)
        : reporter_(internal::OrDefault(reporter)) {
    }

    Interpreter(const Interpreter &) = delete;
    Interpreter &operator=(const Interpreter &) = delete;

    ErrorReporter *error_reporter() const {
        return reporter_;
    }

    // Tensors -------------------------------------------------------------------------------------

    const std::vector<int> &inputs() const {
        return inputs_;
    }

    const std::vector<int> &outputs() const {
        return outputs_;
    }

    const std::vector<int> &variables() const {
        return variables_;
    }

    size_t tensors_size() const {
        return TfLiteCxxTensorCount(handle_.get());
    }

    const char *GetInputName(int position) const {
        return TfLiteTensorName(input_tensor(static_cast<size_t>(position)));
    }

    const char *GetOutputName(int position) const {
        return TfLiteTensorName(output_tensor(static_cast<size_t>(position)));
    }

    // A TfLiteTensor keeps its address. Its data may move when tensors are allocated.
    TfLiteTensor *tensor(int index) {
        return TfLiteInterpreterGetTensor(handle_.get(), index);
    }

    const TfLiteTensor *tensor(int index) const {
        return TfLiteInterpreterGetTensor(handle_.get(), index);
    }

    TfLiteTensor *input_tensor(size_t position) {
        return tensor(IndexAt(inputs_, position));
    }

    const TfLiteTensor *input_tensor(size_t position) const {
        return tensor(IndexAt(inputs_, position));
    }

    TfLiteTensor *output_tensor(size_t position) {
        return tensor(IndexAt(outputs_, position));
    }

    const TfLiteTensor *output_tensor(size_t position) const {
        return tensor(IndexAt(outputs_, position));
    }

    // These return a tensor's data, or null if its type is not T.
    template <typename T> T *typed_tensor(int index) {
        return DataOf<T>(tensor(index));
    }

    template <typename T> const T *typed_tensor(int index) const {
        return DataOf<T>(tensor(index));
    }

    template <typename T> T *typed_input_tensor(int position) {
        return DataOf<T>(input_tensor(static_cast<size_t>(position)));
    }

    template <typename T> const T *typed_input_tensor(int position) const {
        return DataOf<T>(input_tensor(static_cast<size_t>(position)));
    }

    template <typename T> T *typed_output_tensor(int position) {
        return DataOf<T>(output_tensor(static_cast<size_t>(position)));
    }

    template <typename T> const T *typed_output_tensor(int position) const {
        return DataOf<T>(output_tensor(static_cast<size_t>(position)));
    }

    // Running -------------------------------------------------------------------------------------

    TfLiteStatus ResizeInputTensor(int index, const std::vector<int> &dims) {
        return Resize(index, dims, false);
    }

    // Changes only the axes that are -1 in `dims_signature`.
    TfLiteStatus ResizeInputTensorStrict(int index, const std::vector<int> &dims) {
        return Resize(index, dims, true);
    }

    // Only for inputs and outputs.
    TfLiteStatus SetCustomAllocationForTensor(int index, const TfLiteCustomAllocation &allocation,
                                              int64_t flags = 0) {
        return TfLiteCxxSetCustomAllocation(handle_.get(), 0, index, &allocation, flags);
    }

    // Only for pointing an input at the caller's memory, with the type that it has. This frees
    // `quantization`, unless that is the tensor's own.
    TfLiteStatus SetTensorParametersReadOnly(int index, TfLiteType type, const char * /* name */,
                                             const std::vector<int> &dims,
                                             TfLiteQuantization quantization, const char *bytes,
                                             size_t size) {
        const TfLiteTensor *input = tensor(index);
        const bool is_same = input && input->type == type && SameScales(*input, quantization);
        if (!input || quantization.params != input->quantization.params)
            TfLiteQuantizationFree(&quantization);
        if (!is_same || std::find(inputs_.begin(), inputs_.end(), index) == inputs_.end())
            return Fail("SetTensorParametersReadOnly takes only an input, with its own type and "
                        "quantization");
        TF_LITE_ENSURE_STATUS(ResizeInputTensor(index, dims));
        return SetCustomAllocationForTensor(index, {const_cast<char *>(bytes), size},
                                            kTfLiteCustomAllocationFlagsSkipAlignCheck);
    }

    TfLiteStatus AllocateTensors() {
        return handle_ ? TfLiteInterpreterAllocateTensors(handle_.get()) : FailWithoutModel();
    }

    TfLiteStatus Invoke() {
        return handle_ ? TfLiteInterpreterInvoke(handle_.get()) : FailWithoutModel();
    }

    TfLiteStatus ResetVariableTensors() {
        return TfLiteInterpreterResetVariableTensors(handle_.get());
    }

    // Cancel always works, so this has nothing to do.
    TfLiteStatus EnableCancellation() {
        return kTfLiteOk;
    }

    // Makes the Invoke in progress return kTfLiteCancelled.
    TfLiteStatus Cancel() {
        return TfLiteInterpreterCancel(handle_.get());
    }

    // Invoke calls the function between its steps, and fails once that returns true.
    void SetCancellationFunction(void *data, bool (*should_stop)(void *data)) {
        TfLiteCxxSetCancellationFunction(handle_.get(), should_stop, data);
    }

    // Settings ------------------------------------------------------------------------------------

    // -1 and 0 mean one thread. No tensor's data moves.
    TfLiteStatus SetNumThreads(int threads) {
        TF_LITE_ENSURE_STATUS(CheckThreads(threads, reporter_));
        TfLiteCxxSetThreads(handle_.get(), threads);
        return kTfLiteOk;
    }

    // Takes effect when tensors are next allocated.
    TfLiteStatus ApplyOptions(const InterpreterOptions *options) {
        if (options)
            TfLiteCxxKeepAllTensors(handle_.get(), options->GetPreserveAllTensors());
        return kTfLiteOk;
    }

    // Midge computes in float32 either way.
    void SetAllowFp16PrecisionForFp32(bool allow) {
        allows_float16_ = allow;
    }

    bool GetAllowFp16PrecisionForFp32() const {
        return allows_float16_;
    }

    // Delegates -----------------------------------------------------------------------------------

    // The delegate must outlive the interpreter. Unless it takes dynamic tensors, this also
    // allocates the tensors, as upstream does.
    TfLiteStatus ModifyGraphWithDelegate(TfLiteDelegate *delegate) {
        TF_LITE_ENSURE_STATUS(TfLiteInterpreterModifyGraphWithDelegate(handle_.get(), delegate));
        return AllocateFor(*delegate);
    }

    // With these, the interpreter owns the delegate.
    template <typename Delegate, typename Deleter>
    TfLiteStatus ModifyGraphWithDelegate(std::unique_ptr<Delegate, Deleter> delegate) {
        owned_delegates_.emplace_back(std::move(delegate));
        return ModifyGraphWithDelegate(owned_delegates_.back().get());
    }

    TfLiteStatus ModifyGraphWithDelegate(TfLiteDelegatePtr delegate) {
        return ModifyGraphWithDelegate<TfLiteDelegate, TfLiteDelegatePtr::deleter_type>(
            std::move(delegate));
    }

    TfLiteStatus SetBufferHandle(TfLiteTensor *port, TfLiteBufferHandle buffer,
                                 TfLiteDelegate *delegate) {
        return TfLiteInterpreterSetBufferHandle(handle_.get(), port, buffer, delegate);
    }

    TfLiteStatus SetBufferHandle(int index, TfLiteBufferHandle buffer, TfLiteDelegate *delegate) {
        return SetBufferHandle(tensor(index), buffer, delegate);
    }

    TfLiteStatus GetBufferHandle(int index, TfLiteBufferHandle *buffer, TfLiteDelegate **delegate) {
        return TfLiteInterpreterGetBufferHandle(handle_.get(), index, buffer, delegate);
    }

    TfLiteStatus EnsureTensorDataIsReadable(int index) {
        return TfLiteInterpreterEnsureTensorDataIsReadable(handle_.get(), index);
    }

    void SetAllowBufferHandleOutput(bool allow) {
        TfLiteSetAllowBufferHandleOutput(handle_.get(), allow);
    }

    // Signatures ----------------------------------------------------------------------------------

    std::vector<const std::string *> signature_keys() const {
        std::vector<const std::string *> keys;
        for (const std::string &key : keys_)
            keys.push_back(&key);
        return keys;
    }

    // Returns null for an unknown key. A null key stands for the first subgraph.
    SignatureRunner *GetSignatureRunner(const char *key) {
        return RunnerFor(key);
    }

    int GetSubgraphIndexFromSignature(const char *key) const {
        return TfLiteCxxSignatureSubgraph(handle_.get(), key);
    }

    // The indices of tensors by name. Empty for an unknown key.
    const std::map<std::string, uint32_t> &signature_inputs(const char *key) const {
        const SignatureRunner *runner = RunnerFor(key);
        return runner ? runner->inputs_.indices : no_ports_;
    }

    const std::map<std::string, uint32_t> &signature_outputs(const char *key) const {
        const SignatureRunner *runner = RunnerFor(key);
        return runner ? runner->outputs_.indices : no_ports_;
    }

    TfLiteTensor *input_tensor_by_signature(const char *name, const char *key) {
        SignatureRunner *runner = RunnerFor(key);
        return runner ? runner->input_tensor(name) : nullptr;
    }

    const TfLiteTensor *output_tensor_by_signature(const char *name, const char *key) const {
        const SignatureRunner *runner = RunnerFor(key);
        return runner ? runner->output_tensor(name) : nullptr;
    }

    // The file's graph. Delegates and Midge's own rewriting do not show in it. --------------------

    size_t subgraphs_size() const {
        return TfLiteCxxSubgraphCount(handle_.get());
    }

    size_t nodes_size() const {
        return node_indices_.size();
    }

    const std::vector<int> &execution_plan() const {
        return node_indices_;
    }

    // The registration has the operator's code, name and version, but no functions.
    const std::pair<TfLiteNode, TfLiteRegistration> *node_and_registration(int index) const {
        if (!node_context_)
            node_context_.reset(TfLiteCxxNodesCreate(handle_.get()));
        TfLiteContext *context = node_context_.get();
        TfLiteNode *node;
        TfLiteRegistration *registration;
        if (!context ||
            context->GetNodeAndRegistration(context, index, &node, &registration) != kTfLiteOk)
            return nullptr;
        return &(nodes_[index] = {*node, *registration});
    }

  private:
    friend class InterpreterBuilder;

    using Handle = std::unique_ptr<TfLiteInterpreter, void (*)(TfLiteInterpreter *)>;

    Interpreter(Handle handle, ErrorReporter *reporter)
        : reporter_(reporter), handle_(std::move(handle)) {
        const TfLiteInterpreter *self = handle_.get();
        for (int i = 0; i < TfLiteInterpreterGetInputTensorCount(self); i++)
            inputs_.push_back(TfLiteInterpreterGetInputTensorIndex(self, i));
        for (int i = 0; i < TfLiteInterpreterGetOutputTensorCount(self); i++)
            outputs_.push_back(TfLiteInterpreterGetOutputTensorIndex(self, i));
        for (int index = 0; tensor(index); index++) {
            if (tensor(index)->is_variable)
                variables_.push_back(index);
        }
        for (size_t i = 0; i < TfLiteCxxNodeCount(self); i++)
            node_indices_.push_back(static_cast<int>(i));
        for (int i = 0; i < TfLiteInterpreterGetSignatureCount(self); i++)
            keys_.emplace_back(TfLiteInterpreterGetSignatureKey(self, i));
    }

    static int IndexAt(const std::vector<int> &indices, size_t position) {
        return position < indices.size() ? indices[position] : -1;
    }

    template <typename T> static T *DataOf(const TfLiteTensor *found) {
        return found && found->type == typeToTfLiteType<typename std::decay<T>::type>()
                   ? static_cast<T *>(found->data.data)
                   : nullptr;
    }

    static bool SameScales(const TfLiteTensor &input, const TfLiteQuantization &given) {
        if (given.type != input.quantization.type || given.type != kTfLiteAffineQuantization)
            return given.type == input.quantization.type;
        const auto *a = static_cast<const TfLiteAffineQuantization *>(input.quantization.params);
        const auto *b = static_cast<const TfLiteAffineQuantization *>(given.params);
        return b && b->scale && b->scale->size == a->scale->size &&
               std::equal(a->scale->data, a->scale->data + a->scale->size, b->scale->data) &&
               TfLiteIntArrayEqual(a->zero_point, b->zero_point);
    }

    static TfLiteStatus CheckThreads(int threads, ErrorReporter *reporter) {
        if (threads >= -1)
            return kTfLiteOk;
        reporter->Report("the number of threads is %d, and must be at least -1", threads);
        return kTfLiteError;
    }

    TfLiteStatus Fail(const char *message) const {
        reporter_->Report("%s", message);
        return kTfLiteError;
    }

    TfLiteStatus FailWithoutModel() const {
        return Fail("the interpreter has no model: make it with InterpreterBuilder");
    }

    TfLiteStatus Resize(int index, const std::vector<int> &dims, bool is_strict) {
        return TfLiteCxxResize(handle_.get(), 0, index, dims.data(),
                               static_cast<int32_t>(dims.size()), is_strict);
    }

    TfLiteStatus AllocateFor(const TfLiteDelegate &delegate) {
        if (delegate.flags & kTfLiteDelegateFlagsAllowDynamicTensors)
            return kTfLiteOk;
        // A later delegate may have the operators that are still missing.
        const TfLiteStatus status = AllocateTensors();
        return status == kTfLiteUnresolvedOps ? kTfLiteOk : status;
    }

    SignatureRunner *RunnerFor(const char *key) const {
        for (size_t i = 0; !key && i < keys_.size(); i++) {
            if (GetSubgraphIndexFromSignature(keys_[i].c_str()) == 0)
                key = keys_[i].c_str();
        }
        if (!key && !keys_.empty()) {
            Fail("no signature runs the first subgraph, so a key is needed");
            return nullptr;
        }
        for (const auto &runner : runners_) {
            if (!key || runner->key_ == key)
                return runner.get();
        }
        auto runner = SignatureRunner::Create(handle_.get(), key, reporter_);
        if (!runner)
            return nullptr;
        runners_.push_back(std::move(runner));
        return runners_.back().get();
    }

    // The order matters, since each member may use those above it until it is destroyed.
    ErrorReporter *reporter_;
    std::vector<std::shared_ptr<TfLiteDelegate>> owned_delegates_;
    Handle handle_{nullptr, TfLiteInterpreterDelete};
    std::vector<int> inputs_, outputs_, variables_, node_indices_;
    std::vector<std::string> keys_;
    const std::map<std::string, uint32_t> no_ports_{};
    bool allows_float16_ = false;

    // Made on first use.
    mutable std::vector<std::unique_ptr<SignatureRunner>> runners_;
    mutable std::unique_ptr<TfLiteContext, void (*)(TfLiteContext *)> node_context_{
        nullptr, TfLiteCxxNodesDelete};
    mutable std::map<int, std::pair<TfLiteNode, TfLiteRegistration>> nodes_;
};

} // namespace tflite

#endif
