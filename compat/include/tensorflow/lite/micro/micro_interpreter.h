// TFLite Micro's interpreter, over midge_interpreter_create_in. docs/tflite-micro.md lists the
// differences.

#ifndef TENSORFLOW_LITE_MICRO_MICRO_INTERPRETER_H_
#define TENSORFLOW_LITE_MICRO_MICRO_INTERPRETER_H_

#include "midge/midge.h"
#include "tensorflow/lite/c/common.h"
#include "tensorflow/lite/core/api/error_reporter.h"
#include "tensorflow/lite/kernels/internal/tensor_ctypes.h"
#include "tensorflow/lite/micro/checked_model.h"
#include "tensorflow/lite/micro/micro_allocator.h"
#include "tensorflow/lite/micro/micro_log.h"
#include "tensorflow/lite/micro/micro_op_resolver.h"
#include "tensorflow/lite/micro/micro_resource_variable.h"
#include "tensorflow/lite/micro/profiled_run.h"
#include "tensorflow/lite/portable_type_to_tflitetype.h"
#include "tensorflow/lite/schema/schema_generated.h"
#include "tensorflow/lite/version.h"

// While Midge plans, the stack holds just one small frame of this class.
#ifdef __GNUC__
#define MIDGE_MICRO_OWN_FRAME __attribute__((noinline))
#define MIDGE_MICRO_NO_FRAME __attribute__((always_inline))
#else
#define MIDGE_MICRO_OWN_FRAME
#define MIDGE_MICRO_NO_FRAME
#endif

namespace tflite {

// Everything passed to a constructor must outlive the interpreter.
class MicroInterpreter {
    // Matches a pointer to any kind of error reporter, but not nullptr.
    template <typename T>
    using IfReporter = decltype(static_cast<ErrorReporter *>(static_cast<T *>(nullptr)));

  public:
    MicroInterpreter(const Model *model, const MicroOpResolver &resolver, uint8_t *arena,
                     size_t arena_size, MicroResourceVariables *variables = nullptr,
                     midge_micro::OptionalProfiler profiler = {}, bool preserve_all_tensors = false)
        : model_(model), resolver_(resolver), own_allocator_(arena, arena_size),
          allocator_(&own_allocator_), variables_(variables), profiler_(profiler),
          preserve_all_tensors_(preserve_all_tensors) {
    }

    MicroInterpreter(const Model *model, const MicroOpResolver &resolver, MicroAllocator *allocator,
                     MicroResourceVariables *variables = nullptr,
                     midge_micro::OptionalProfiler profiler = {})
        : MicroInterpreter(model, resolver, nullptr, 0, variables, profiler) {
        if (allocator)
            allocator_ = allocator;
    }

    // Older programs pass an error reporter, which then gets the interpreter's own messages.
    template <typename Reporter, IfReporter<Reporter> = nullptr>
    // NOLINTNEXTLINE(readability-non-const-parameter): it overlooks the delegation.
    MicroInterpreter(const Model *model, const MicroOpResolver &resolver, uint8_t *arena,
                     size_t arena_size, Reporter *reporter,
                     MicroResourceVariables *variables = nullptr,
                     midge_micro::OptionalProfiler profiler = {})
        : MicroInterpreter(model, resolver, arena, arena_size, variables, profiler) {
        reporter_ = reporter;
    }

    template <typename Reporter, IfReporter<Reporter> = nullptr>
    MicroInterpreter(const Model *model, const MicroOpResolver &resolver, MicroAllocator *allocator,
                     Reporter *reporter, MicroResourceVariables *variables = nullptr,
                     midge_micro::OptionalProfiler profiler = {})
        : MicroInterpreter(model, resolver, allocator, variables, profiler) {
        reporter_ = reporter;
    }

    MicroInterpreter(const MicroInterpreter &) = delete;
    MicroInterpreter &operator=(const MicroInterpreter &) = delete;

    // Touches the arena only for kernels and custom operators, since it may be in other use by now.
    ~MicroInterpreter() {
        if (kernels_)
            kernels_->Free();
        if (has_customs_)
            midge_interpreter_free(net_);
        if (variables_ && user_.net)
            variables_->Remove(&user_);
    }

    TfLiteStatus initialization_status() const {
        return FirstSubgraph() ? kTfLiteOk : kTfLiteError;
    }

    // Checks and plans the model. On failure it logs why, and gives its memory back.
    TfLiteStatus AllocateTensors() {
        if (net_)
            return kTfLiteOk;
        const size_t used_before = allocator_->used_;
        if (!Allocate()) {
            if (kernels_)
                kernels_->Free();
            kernels_ = nullptr;
            allocator_->used_ = used_before;
            return kTfLiteError;
        }
        DescribePorts();
        if (variables_)
            variables_->Add(&user_, net_);
        return kTfLiteOk;
    }

    // Runs the model, and may overwrite the inputs.
    TfLiteStatus Invoke() {
        TF_LITE_ENSURE_STATUS(AllocateTensors());
        const midge_status status = profiler_.Invoke(net_, model_, &error_);
        if (status == MIDGE_OK)
            return kTfLiteOk;
        const TfLiteStatus of_kernel = kernels_ ? kernels_->TakeFailure() : kTfLiteOk;
        if (status == MIDGE_ERROR_CANCELLED || of_kernel == kTfLiteAbort)
            return kTfLiteAbort;
        Log(error_);
        return of_kernel == kTfLiteOk ? kTfLiteError : of_kernel;
    }

    // Sets what kernels get from MicroContext::external_context, once.
    TfLiteStatus SetMicroExternalContext(void *payload) {
        return MicroContext::SetOnce(&external_, payload);
    }

    // Always fails. Decoding a compressed tensor is an event of the constructor's profiler.
    TfLiteStatus SetAlternateProfiler(MicroProfilerInterface * /* profiler */) const {
        Say("Midge has no second profiler: pass one to the constructor");
        return kTfLiteError;
    }

    // Clears all state left by earlier invokes, including resource variables.
    TfLiteStatus Reset() {
        midge_reset(net_);
        if (kernels_)
            kernels_->Reset();
        return kTfLiteOk;
    }

    TfLiteStatus ResetVariableTensors() { // Its older name.
        return Reset();
    }

    // After AllocateTensors, the size of the smallest arena that would work at the same address.
    size_t arena_used_bytes() const {
        return allocator_->used_bytes();
    }

    size_t inputs_size() const {
        return FirstSubgraph() ? flat::SizeOf(FirstSubgraph()->inputs()) : 0;
    }

    size_t outputs_size() const {
        return FirstSubgraph() ? flat::SizeOf(FirstSubgraph()->outputs()) : 0;
    }

    // The numbers of the input and output tensors in the file.
    const flat::Vector<int32_t> &inputs() const {
        return inputs_size() ? *FirstSubgraph()->inputs() : NoTensors();
    }

    const flat::Vector<int32_t> &outputs() const {
        return outputs_size() ? *FirstSubgraph()->outputs() : NoTensors();
    }

    // These return null before AllocateTensors, and for an index that is out of range.
    TfLiteTensor *input(size_t index) {
        return net_ && index < inputs_size() ? &ports_[index].tensor : nullptr;
    }

    TfLiteTensor *output(size_t index) {
        return net_ && index < outputs_size() ? &ports_[inputs_size() + index].tensor : nullptr;
    }

    TfLiteTensor *input_tensor(size_t index) {
        return input(index);
    }

    TfLiteTensor *output_tensor(size_t index) {
        return output(index);
    }

    // These also return null if the tensor's type is not T.
    template <typename T> T *typed_input_tensor(int index) {
        return DataIfOfType<T>(input(static_cast<size_t>(index)));
    }

    template <typename T> T *typed_output_tensor(int index) {
        return DataIfOfType<T>(output(static_cast<size_t>(index)));
    }

  protected:
    void RecordIn(midge_micro::ArenaRecord *record) {
        record_ = record;
    }

  private:
    const SubGraph *FirstSubgraph() const {
        const Model::SubGraphs *subgraphs = model_ ? model_->subgraphs() : nullptr;
        return subgraphs && subgraphs->size() ? subgraphs->Get(0) : nullptr;
    }

    static const flat::Vector<int32_t> &NoTensors() {
        static const uint32_t count = 0;
        return reinterpret_cast<const flat::Vector<int32_t> &>(count);
    }

    // An input or an output, with storage for the arrays that its tensor points to.
    struct Port {
        TfLiteTensor tensor;
        TfLiteAffineQuantization affine;
        alignas(TfLiteIntArray) char dims[sizeof(int) * (1 + MIDGE_MAX_RANK)];
        alignas(TfLiteIntArray) char zero_points[sizeof(int) * 2];
        alignas(TfLiteFloatArray) char scales[sizeof(int) + sizeof(float)];
    };

    MIDGE_MICRO_OWN_FRAME void DescribePorts() {
        for (size_t i = 0; i < inputs_size(); i++)
            Describe(midge_input(net_, i), ports_[i]);
        for (size_t i = 0; i < outputs_size(); i++)
            Describe(midge_output(net_, i), ports_[inputs_size() + i]);
    }

    static void Describe(const midge_tensor &from, Port &port) {
        TfLiteTensor &tensor = port.tensor;
        tensor = TfLiteTensor();
        tensor.type = midge_micro::TypeOf(from.type);
        tensor.data.data = from.data;
        tensor.dims =
            midge_micro::Fill<TfLiteIntArray>(port.dims, from.shape.dims, from.shape.rank);
        tensor.params = {from.scale, from.zero_point};
        tensor.allocation_type = kTfLiteArenaRw;
        tensor.bytes = from.bytes;
        tensor.name = from.name;
        if (from.scale > 0) {
            port.affine = {midge_micro::Fill<TfLiteFloatArray>(port.scales, &from.scale, 1),
                           midge_micro::Fill<TfLiteIntArray>(port.zero_points, &from.zero_point, 1),
                           0};
            tensor.quantization = {kTfLiteAffineQuantization, &port.affine};
        }
    }

    template <typename T> static T *DataIfOfType(TfLiteTensor *tensor) {
        return tensor && tensor->type == typeToTfLiteType<T>() ? GetTensorData<T>(tensor) : nullptr;
    }

    template <typename... Values> void Say(const char *format, Values... values) const {
        if (reporter_)
            TF_LITE_REPORT_ERROR(reporter_, format, values...);
        else
            MicroPrintf(format, values...);
    }

    void Log(const midge_error &error) const {
        if (error.bytes_needed)
            Say("the arena has %lu bytes, and needs %s%lu",
                static_cast<unsigned long>(allocator_->size_),
                error.bytes_are_exact ? "" : "at least ",
                static_cast<unsigned long>(allocator_->used_ + error.bytes_needed));
        else if (error.message[0])
            Say("%s", error.message);
        else
            Say("midge_status %d at node %d", static_cast<int>(error.status),
                static_cast<int>(error.node));
    }

    MIDGE_MICRO_NO_FRAME bool Allocate() {
        if (preserve_all_tensors_) {
            Say("preserve_all_tensors needs Midge's interpreter on the heap");
            return false;
        }
        const size_t start = allocator_->used_;
        const size_t port_count = inputs_size() + outputs_size();
        const bool has_room = port_count <= allocator_->room() / sizeof(Port);
        ports_ = static_cast<Port *>(
            has_room ? allocator_->AllocatePersistentBuffer(port_count * sizeof(Port)) : nullptr);
        if (!ports_) {
            Say("the arena has no room even for the model's inputs and outputs");
            return false;
        }
        const size_t after_ports = allocator_->used_;
        if (!StartKernels())
            return false;
        size_t bytes = allocator_->room();
        if (!Plan(&bytes))
            return false;
        // Activations go at the end of the buffer. If the arena is shared, plan again in just the
        // bytes needed, so that the rest stays free.
        if (allocator_ != &own_allocator_ && !Plan(&bytes))
            return false;
        Record(midge_micro::kPorts, after_ports - start);
        Record(midge_micro::kKernels, allocator_->used_ - after_ports);
        Record(midge_micro::kPlan, bytes);
        allocator_->used_ += bytes;
        has_customs_ = resolver_.customs() != nullptr;
        return true;
    }

    MIDGE_MICRO_OWN_FRAME bool StartKernels() {
        if (!resolver_.start_kernels_)
            return true;
        kernels_ = resolver_.start_kernels_(
            model_, {resolver_.entries_, resolver_.count_, resolver_.customs()}, allocator_,
            &external_, error_);
        return kernels_ != nullptr;
    }

    void Record(midge_micro::ArenaPart part, size_t bytes) {
        if (record_ && bytes) {
            record_->bytes[part] += bytes;
            record_->counts[part]++;
        }
    }

    // Plans in the next `*bytes` of the arena, then sets `*bytes` to the number that were needed.
    MIDGE_MICRO_NO_FRAME bool Plan(size_t *bytes) {
        options_.operators = resolver_.rows_;
        options_.operator_count = resolver_.row_count_;
        options_.overwrite_inputs = true;
        options_.custom_operators = kernels_ ? kernels_->custom_operators() : resolver_.customs();
        if (midge_interpreter_create_in(allocator_->arena_ + allocator_->used_, *bytes, model_,
                                        midge_micro::LargestSizeAt(model_), &options_, &net_,
                                        &error_) != MIDGE_OK) {
            Log(error_);
            return false;
        }
        *bytes = error_.bytes_needed;
        return true;
    }

    const Model *model_;
    const MicroOpResolver &resolver_;
    MicroAllocator own_allocator_;
    MicroAllocator *allocator_;
    MicroResourceVariables *variables_;
    midge_micro::OptionalProfiler profiler_;
    bool preserve_all_tensors_;
    bool has_customs_ = false;
    ErrorReporter *reporter_ = nullptr;
    midge_micro::ModelKernels *kernels_ = nullptr;
    midge_micro::ArenaRecord *record_ = nullptr;
    void *external_ = nullptr;
    MicroResourceVariables::User user_ = {};
    midge_interpreter *net_ = nullptr;
    Port *ports_ = nullptr; // The inputs, and then the outputs.
    // These two are too large for the stack of a small task.
    midge_options options_ = MIDGE_OPTIONS_INIT;
    midge_error error_ = {};
};

} // namespace tflite

#endif
