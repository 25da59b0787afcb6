// Runs one of Midge's operators on a test's tensors, as a model of one node.

#ifndef TENSORFLOW_LITE_MICRO_TESTING_OPERATOR_RUN_H_
#define TENSORFLOW_LITE_MICRO_TESTING_OPERATOR_RUN_H_

#include "midge/operators.h"
#include "tensorflow/lite/micro/micro_context.h"
#include "tensorflow/lite/micro/mock_micro_graph.h"
#include "tensorflow/lite/micro/testing/builtin_options.h"

namespace midge_micro {

// The model has a tensor for each position of the node: its inputs, then its outputs, then its
// intermediates.
class OperatorRun {
  public:
    OperatorRun(const midge_operator *const *rows, TfLiteTensor *tensors, const TfLiteNode *node)
        : tensors_(tensors), node_(node) {
        for (; rows && rows[row_count_]; row_count_++)
            rows_[row_count_] = rows[row_count_];
        rows_[row_count_++] = &midge_op_requantize;
        rows_[row_count_++] = &midge_op_custom;
    }

    // A test need not mark as constant a tensor that decides a shape, but Midge must know its
    // values to plan. So if the operator is unsupported, more inputs are tried as constants.
    TfLiteStatus Prepare(uint8_t *memory, size_t size) {
        memory_ = memory;
        size_ = size;
        if (position_count() > kMostTensors) {
            MicroPrintf("a KernelRunner takes at most %d tensors", int{kMostTensors});
            return kTfLiteError;
        }
        midge_status status = Plan(kMarked);
        if (status == MIDGE_ERROR_UNSUPPORTED)
            status = Plan(kAll);
        return status == MIDGE_OK ? TakeShapes() : Report(status);
    }

    TfLiteStatus Invoke() {
        if (net_ && HasStaleConstant())
            TF_LITE_ENSURE_STATUS(Prepare(memory_, size_));
        if (!net_) {
            MicroPrintf("InitAndPrepare must succeed before Invoke");
            return kTfLiteError;
        }
        for (size_t i = 0; i < midge_input_count(net_); i++) {
            const midge_tensor input = midge_input(net_, i);
            Copy(input.data, TensorAt(input.index)->data.data, input.bytes);
        }
        const midge_status status = midge_invoke(net_, &error_);
        if (status != MIDGE_OK && status != MIDGE_ERROR_CANCELLED)
            return Report(status);
        for (int position = 0; position < input_count() + output_count(); position++) {
            const TfLiteTensor *own = TensorAt(position);
            const midge_tensor result = midge_tensor_at(net_, position);
            if (own && (own->is_variable || position >= input_count()))
                Copy(own->data.data, result.data, result.bytes);
        }
        return status == MIDGE_OK ? kTfLiteOk : tflite::kTfLiteAbort;
    }

    void Reset() {
        midge_reset(net_);
    }

    tflite::MockMicroGraph *graph() {
        return &graph_;
    }

  private:
    // Which inputs are constants: those that the test marks and the weights, or all but variables.
    enum Constants { kMarked, kAll };
    enum { kMostTensors = 64, kMostRows = 8 };

    // Positions -----------------------------------------------------------------------------------

    static int SizeOf(const TfLiteIntArray *list) {
        return list ? list->size : 0;
    }

    int input_count() const {
        return SizeOf(node_->inputs);
    }

    int output_count() const {
        return SizeOf(node_->outputs);
    }

    int position_count() const {
        return input_count() + output_count() + SizeOf(node_->intermediates);
    }

    // Null if it is omitted. An input without data counts as omitted, unless it has no elements.
    TfLiteTensor *TensorAt(int position) const {
        const int output = position - input_count(), intermediate = output - output_count();
        const int index = output < 0         ? node_->inputs->data[position]
                          : intermediate < 0 ? node_->outputs->data[output]
                                             : node_->intermediates->data[intermediate];
        TfLiteTensor *tensor = index < 0 ? nullptr : &tensors_[index];
        return tensor && output < 0 && !tensor->data.data && tensor->bytes ? nullptr : tensor;
    }

    bool Is(const char *name) const {
        return strcmp(midge_operator_name(rows_[0]), name) == 0;
    }

    // Weights count as constants, as in a real model, so that the test runs the same kernels.
    bool IsConstant(int position) const {
        const TfLiteTensor *tensor = position < input_count() ? TensorAt(position) : nullptr;
        if (!tensor || tensor->is_variable)
            return false;
        const bool is_weight =
            position > 0 && (Is("CONV_2D") || Is("DEPTHWISE_CONV_2D") || Is("FULLY_CONNECTED"));
        return constants_ == kAll || is_weight || tensor->allocation_type == kTfLiteMmapRo;
    }

    // The model -----------------------------------------------------------------------------------

    static void AddTensor(midge_builder *builder, const TfLiteTensor *from, bool is_constant) {
        midge_raw_tensor tensor = {MIDGE_FLOAT32, {}, nullptr, false, 0, nullptr, nullptr, 0};
        int zero_point = 0;
        if (from) {
            tensor.type = TypeOf(from->type);
            tensor.shape = ShapeOf(from->dims);
            for (int32_t &extent : tensor.shape.dims)
                extent = extent < 0 ? 0 : extent;
            tensor.data = is_constant ? from->data.data : nullptr;
            tensor.is_variable = from->is_variable;
            zero_point = from->params.zero_point;
            tensor.scale_count = from->params.scale > 0;
            tensor.scales = &from->params.scale;
            tensor.zero_points = &zero_point;
            TakeChannels(*from, tensor);
        }
        midge_builder_raw_tensor(builder, &tensor);
    }

    // A tensor has its scale in two places. `params` wins, unless the other has several.
    static void TakeChannels(const TfLiteTensor &from, midge_raw_tensor &tensor) {
        const auto *affine =
            static_cast<const TfLiteAffineQuantization *>(from.quantization.params);
        if (!affine || !affine->scale ||
            affine->scale->size <= static_cast<int>(tensor.scale_count))
            return;
        const bool has_all_points = SizeOf(affine->zero_point) >= affine->scale->size;
        tensor.scale_count = static_cast<size_t>(affine->scale->size);
        tensor.scales = affine->scale->data;
        tensor.zero_points = has_all_points ? affine->zero_point->data : nullptr;
        tensor.axis = affine->quantized_dimension;
    }

    // TFLite Micro never reads the first input of TRANSPOSE_CONV, so tests leave it empty.
    bool LacksOutputShape() const {
        return Is("TRANSPOSE_CONV") && output_count() && TensorAt(0) && !TensorAt(0)->bytes;
    }

    void AddOutputShape(midge_builder *builder) const {
        const midge_shape shape = ShapeOf(TensorAt(input_count())->dims);
        midge_raw_tensor tensor = {MIDGE_INT32, {1, {4}}, shape.dims, false,
                                   0,           nullptr,  nullptr,    0};
        midge_builder_raw_tensor(builder, &tensor);
    }

    static midge_test_list List(const int32_t *items, int count) {
        return {items, static_cast<size_t>(count)};
    }

    // `numbers` has each position's tensor number, or -1.
    void AddFirstSubgraph(midge_builder *builder, const int32_t *numbers) const {
        int32_t given[kMostTensors];
        int given_count = 0;
        for (int position = 0; position < position_count(); position++) {
            if (position == 0 && LacksOutputShape()) {
                AddOutputShape(builder);
                continue;
            }
            AddTensor(builder, TensorAt(position), IsConstant(position));
            if (position < input_count() && numbers[position] >= 0 && !IsConstant(position))
                given[given_count++] = position;
        }
        const char *name = midge_operator_name(rows_[0]);
        const BuiltinOptions options(name, node_->builtin_data);
        const midge_test_node node = {name, List(numbers, input_count()),
                                      List(numbers + input_count(), output_count()),
                                      options.options(), options.table()};
        midge_builder_raw_node(
            builder, &node,
            List(numbers + input_count() + output_count(), SizeOf(node_->intermediates)),
            {static_cast<const char *>(node_->custom_initial_data),
             static_cast<size_t>(node_->custom_initial_data_size)});
        midge_builder_end_subgraph(builder, List(given, given_count), node.outputs);
    }

    // It takes the node's inputs after the first, which is the condition of an IF.
    void AddMockSubgraph(midge_builder *builder, const int32_t *numbers) const {
        for (int position = 0; position < position_count(); position++)
            AddTensor(builder, TensorAt(position), false);
        const midge_test_node node = {
            graph_.operators()[0]->name, List(numbers + 1, input_count() ? input_count() - 1 : 0),
            List(numbers + input_count(), output_count()), nullptr, nullptr};
        midge_builder_node(builder, &node);
        midge_builder_end_subgraph(builder, node.inputs, node.outputs);
    }

    midge_status Plan(Constants constants) {
        constants_ = constants;
        net_ = nullptr;
        int32_t numbers[kMostTensors];
        for (int position = 0; position < position_count(); position++)
            numbers[position] = TensorAt(position) ? position : -1;
        midge_builder *builder = midge_builder_start(memory_, size_);
        AddFirstSubgraph(builder, numbers);
        for (int i = 1; (Is("IF") || Is("CALL_ONCE")) && i < graph_.kSubgraphs; i++)
            AddMockSubgraph(builder, numbers);
        midge_string file;
        const midge_status status = midge_builder_finish(builder, &file, &error_);
        if (status != MIDGE_OK)
            return status;

        midge_options options = MIDGE_OPTIONS_INIT;
        options.operators = rows_;
        options.operator_count = row_count_;
        options.custom_operators = graph_.operators();
        // The file lies at the end of the memory, so the interpreter can have all that is before
        // it.
        const auto room = static_cast<size_t>(file.bytes - reinterpret_cast<char *>(memory_));
        return midge_interpreter_create_in(memory_, room, file.bytes, file.size, &options, &net_,
                                           &error_);
    }

    // Between the model and the test --------------------------------------------------------------

    static bool IsSame(const midge_shape &a, const midge_shape &b) {
        return a.rank == b.rank &&
               !memcmp(a.dims, b.dims, sizeof(int32_t) * static_cast<size_t>(a.rank));
    }

    // In TFLite Micro these refuse a wrong output shape. For other operators its tests often
    // declare one, or leave it for the kernel to fill in.
    bool ChecksOutputShape() const {
        return Is("EXPAND_DIMS") || Is("FILL");
    }

    // Gives each output the shape that Midge has inferred. The test's own dims are left as they
    // are.
    TfLiteStatus TakeShapes() {
        for (int i = 0; i < output_count(); i++) {
            const midge_tensor result = midge_output(net_, static_cast<size_t>(i));
            TfLiteTensor *output = TensorAt(input_count() + i);
            const midge_shape declared = ShapeOf(output->dims);
            if (result.type != TypeOf(output->type)) {
                MicroPrintf("output %d would be %s", i, midge_type_name(result.type));
                net_ = nullptr;
                return kTfLiteError;
            }
            if (IsSame(declared, result.shape))
                continue;
            if (ChecksOutputShape()) {
                MicroPrintf("output %d has another shape than its inputs and options give", i);
                net_ = nullptr;
                return kTfLiteError;
            }
            // Static, since a test may look at the shapes after its runner is gone.
            static int dims[kMostTensors][1 + MIDGE_MAX_RANK];
            output->dims = Fill<TfLiteIntArray>(dims[i], &result.shape.dims[0], result.shape.rank);
            output->bytes = result.bytes;
        }
        return kTfLiteOk;
    }

    // Whether the test has changed a tensor that is in the model's file.
    bool HasStaleConstant() const {
        for (int position = 0; position < input_count(); position++) {
            const midge_tensor planned = midge_tensor_at(net_, position);
            if (IsConstant(position) && planned.data && TensorAt(position)->bytes &&
                memcmp(planned.data, TensorAt(position)->data.data, planned.bytes) != 0)
                return true;
        }
        return false;
    }

    static void Copy(void *to, const void *from, size_t bytes) {
        if (to && from)
            memcpy(to, from, bytes);
    }

    TfLiteStatus Report(midge_status status) const {
        MicroPrintf("midge_status %d: %s", static_cast<int>(status), error_.message);
        if (status == MIDGE_ERROR_MEMORY)
            MicroPrintf("define MIDGE_MICRO_RUNNER_BYTES to give a KernelRunner more memory");
        return kTfLiteError;
    }

    TfLiteTensor *tensors_;
    const TfLiteNode *node_;
    const midge_operator *rows_[kMostRows] = {};
    size_t row_count_ = 0;
    tflite::MockMicroGraph graph_;
    Constants constants_ = kMarked;
    uint8_t *memory_ = nullptr;
    size_t size_ = 0;
    midge_interpreter *net_ = nullptr;
    midge_error error_ = {};
};

} // namespace midge_micro

#endif
