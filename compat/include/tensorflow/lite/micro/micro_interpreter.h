// TFLite Micro's interpreter, over midge_interpreter_create_in. docs/differences.md lists the
// differences.

#ifndef TENSORFLOW_LITE_MICRO_MICRO_INTERPRETER_H_
#define TENSORFLOW_LITE_MICRO_MICRO_INTERPRETER_H_

#include "midge/midge.h"
#include "tensorflow/lite/c/common.h"
#include "tensorflow/lite/kernels/internal/tensor_ctypes.h"
#include "tensorflow/lite/micro/micro_allocator.h"
#include "tensorflow/lite/micro/micro_log.h"
#include "tensorflow/lite/micro/micro_op_resolver.h"
#include "tensorflow/lite/micro/micro_resource_variable.h"
#include "tensorflow/lite/portable_type_to_tflitetype.h"
#include "tensorflow/lite/schema/schema_generated.h"
#include "tensorflow/lite/version.h"

namespace tflite {

// What Invoke returns while a CIRCULAR_BUFFER waits for more input.
constexpr TfLiteStatus kTfLiteAbort = static_cast<TfLiteStatus>(15);

// Everything passed to the constructor must outlive the interpreter. The profiler must be null.
class MicroInterpreter {
  public:
    MicroInterpreter(const Model *model, const MicroOpResolver &resolver, uint8_t *arena,
                     size_t arena_size, MicroResourceVariables *variables = nullptr,
                     decltype(nullptr) /* profiler */ = nullptr)
        : model_(model), resolver_(resolver), own_allocator_(arena, arena_size),
          allocator_(&own_allocator_), variables_(variables) {
    }

    MicroInterpreter(const Model *model, const MicroOpResolver &resolver, MicroAllocator *allocator,
                     MicroResourceVariables *variables = nullptr,
                     decltype(nullptr) /* profiler */ = nullptr)
        : MicroInterpreter(model, resolver, nullptr, 0, variables) {
        if (allocator)
            allocator_ = allocator;
    }

    MicroInterpreter(const MicroInterpreter &) = delete;
    MicroInterpreter &operator=(const MicroInterpreter &) = delete;

    ~MicroInterpreter() {
        if (variables_ && user_.net)
            variables_->Remove(&user_);
    }

    TfLiteStatus initialization_status() const {
        return model_ && model_->Root() ? kTfLiteOk : kTfLiteError;
    }

    // Checks and plans the model. On failure it logs why, and gives its memory back.
    TfLiteStatus AllocateTensors() {
        if (net_)
            return kTfLiteOk;
        const size_t used_before = allocator_->used_;
        if (!Allocate()) {
            allocator_->used_ = used_before;
            return kTfLiteError;
        }
        for (size_t i = 0; i < inputs_size(); i++)
            Describe(midge_input(net_, i), ports_[i]);
        for (size_t i = 0; i < outputs_size(); i++)
            Describe(midge_output(net_, i), ports_[inputs_size() + i]);
        if (variables_)
            variables_->Add(&user_, net_);
        return kTfLiteOk;
    }

    // Runs the model, and may overwrite the inputs.
    TfLiteStatus Invoke() {
        TF_LITE_ENSURE_STATUS(AllocateTensors());
        midge_error error;
        const midge_status status = midge_invoke(net_, &error);
        if (status == MIDGE_OK)
            return kTfLiteOk;
        if (status == MIDGE_ERROR_CANCELLED)
            return kTfLiteAbort;
        Log(error);
        return kTfLiteError;
    }

    // Clears all state left by earlier invokes, including resource variables.
    TfLiteStatus Reset() {
        midge_reset(net_);
        return kTfLiteOk;
    }

    // After AllocateTensors, the size of the smallest arena that would work at the same address.
    size_t arena_used_bytes() const {
        return allocator_->used_bytes();
    }

    size_t inputs_size() const {
        return model_ ? model_->CountPorts(Model::kInputs) : 0;
    }

    size_t outputs_size() const {
        return model_ ? model_->CountPorts(Model::kOutputs) : 0;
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

  private:
    // An input or an output, with storage for the arrays that its tensor points to.
    struct Port {
        TfLiteTensor tensor;
        TfLiteAffineQuantization affine;
        alignas(TfLiteIntArray) char dims[sizeof(int) * (1 + MIDGE_MAX_RANK)];
        alignas(TfLiteIntArray) char zero_points[sizeof(int) * 2];
        alignas(TfLiteFloatArray) char scales[sizeof(int) + sizeof(float)];
    };

    static void Describe(const midge_tensor &from, Port &port) {
        TfLiteTensor &tensor = port.tensor;
        tensor = TfLiteTensor();
        tensor.type = TypeOf(from.type);
        tensor.data.data = from.data;
        tensor.dims = Fill<TfLiteIntArray>(port.dims, from.shape.dims, from.shape.rank);
        tensor.params = {from.scale, from.zero_point};
        tensor.allocation_type = kTfLiteArenaRw;
        tensor.bytes = from.bytes;
        tensor.name = from.name;
        if (from.scale > 0) {
            port.affine = {Fill<TfLiteFloatArray>(port.scales, &from.scale, 1),
                           Fill<TfLiteIntArray>(port.zero_points, &from.zero_point, 1), 0};
            tensor.quantization = {kTfLiteAffineQuantization, &port.affine};
        }
    }

    template <typename Array, typename T>
    static Array *Fill(void *place, const T *items, int count) {
        auto *array = static_cast<Array *>(place);
        array->size = count;
        for (int i = 0; i < count; i++)
            array->data[i] = items[i];
        return array;
    }

    // midge_type and TfLiteType number the types alike, except for the position of float16.
    static TfLiteType TypeOf(midge_type type) {
        if (type == MIDGE_FLOAT16)
            return kTfLiteFloat16;
        return static_cast<TfLiteType>(type > MIDGE_FLOAT16 && type <= MIDGE_INT8 ? type - 1
                                                                                  : type);
    }

    template <typename T> static T *DataIfOfType(TfLiteTensor *tensor) {
        return tensor && tensor->type == typeToTfLiteType<T>() ? GetTensorData<T>(tensor) : nullptr;
    }

    void Log(const midge_error &error) const {
        if (error.bytes_needed)
            MicroPrintf("the arena has %lu bytes, and needs %s%lu",
                        static_cast<unsigned long>(allocator_->size_),
                        error.bytes_are_exact ? "" : "at least ",
                        static_cast<unsigned long>(allocator_->used_ + error.bytes_needed));
        else if (error.message[0])
            MicroPrintf("%s", error.message);
        else
            MicroPrintf("midge_status %d at node %d", static_cast<int>(error.status),
                        static_cast<int>(error.node));
    }

    bool Allocate() {
        const size_t port_count = inputs_size() + outputs_size();
        const bool has_room = port_count <= allocator_->room() / sizeof(Port);
        ports_ = static_cast<Port *>(
            has_room ? allocator_->AllocatePersistentBuffer(port_count * sizeof(Port)) : nullptr);
        if (!ports_) {
            MicroPrintf("the arena has no room even for the model's inputs and outputs");
            return false;
        }
        size_t bytes = allocator_->room();
        if (!Plan(&bytes))
            return false;
        // Activations go at the end of the buffer. If the arena is shared, plan again in just the
        // bytes needed, so that the rest stays free.
        if (allocator_ != &own_allocator_ && !Plan(&bytes))
            return false;
        allocator_->used_ += bytes;
        return true;
    }

    // Plans in the next `*bytes` of the arena, then sets `*bytes` to the number that were needed.
    bool Plan(size_t *bytes) {
        midge_options options = MIDGE_OPTIONS_INIT;
        options.operators = resolver_.rows_;
        options.operator_count = resolver_.row_count_;
        options.overwrite_inputs = true;
        // GetModel is not told the file's size, so assume the largest possible.
        const uintptr_t to_last_address = UINTPTR_MAX - reinterpret_cast<uintptr_t>(model_);
        const size_t model_size = to_last_address < UINT32_MAX ? to_last_address : UINT32_MAX;
        midge_error error;
        if (midge_interpreter_create_in(allocator_->arena_ + allocator_->used_, *bytes, model_,
                                        model_size, &options, &net_, &error) != MIDGE_OK) {
            Log(error);
            return false;
        }
        *bytes = error.bytes_needed;
        return true;
    }

    const Model *model_;
    const MicroOpResolver &resolver_;
    MicroAllocator own_allocator_;
    MicroAllocator *allocator_;
    MicroResourceVariables *variables_;
    MicroResourceVariables::User user_ = {};
    midge_interpreter *net_ = nullptr;
    Port *ports_ = nullptr; // The inputs, and then the outputs.
};

} // namespace tflite

#endif
