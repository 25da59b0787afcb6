// Reads a node of a checked file into the structs that a kernel sees, in an arena.

#ifndef TENSORFLOW_LITE_MICRO_KERNEL_NODES_H_
#define TENSORFLOW_LITE_MICRO_KERNEL_NODES_H_

#include "tensorflow/lite/micro/micro_context.h"
#include "tensorflow/lite/schema/schema_generated.h"

namespace midge_micro {

class NodeReader {
  public:
    NodeReader(const tflite::Model *model, const tflite::SubGraph *subgraph,
               tflite::MicroAllocator *allocator)
        : model_(model), subgraph_(subgraph), allocator_(allocator) {
    }

    // Returns false if the arena has no room.
    bool Read(const tflite::Operator *from, KernelNode &own) {
        TfLiteNode &node = own.node;
        const midge_string options =
            Bytes(from->custom_options(), from->large_custom_options_offset(),
                  from->large_custom_options_size());
        node.custom_initial_data = options.bytes;
        node.custom_initial_data_size = static_cast<int>(options.size);
        node.inputs = Copy<TfLiteIntArray, int>(from->inputs());
        node.outputs = Copy<TfLiteIntArray, int>(from->outputs());
        node.intermediates = Copy<TfLiteIntArray, int>(from->intermediates());
        if (is_full_)
            return false;

        const TfLiteIntArray *const lists[] = {node.inputs, node.outputs, node.intermediates};
        const int count = lists[0]->size + lists[1]->size + lists[2]->size;
        own.tensors = Make<KernelTensor>(static_cast<size_t>(count));
        for (const TfLiteIntArray *list : lists) {
            for (int i = 0; !is_full_ && i < list->size; i++)
                ReadTensor(list->data[i], own.tensors[own.tensor_count++]);
        }
        return !is_full_;
    }

  private:
    template <typename T> T *Make(size_t count) {
        T *items = allocator_->AllocateZeroed<T>(count);
        is_full_ |= !items;
        return items;
    }

    // The file's vectors are copied, since the file may be at any address.
    template <typename Array, typename Item, typename T>
    Array *Copy(const tflite::flat::Vector<T> *vector) {
        const size_t count = tflite::flat::SizeOf(vector);
        auto *array = reinterpret_cast<Array *>(Make<Item>(1 + count));
        if (!array)
            return nullptr;
        array->size = static_cast<int>(count);
        for (size_t i = 0; i < count; i++)
            array->data[i] = static_cast<Item>(vector->Get(i));
        return array;
    }

    // A table's bytes are in a vector, or else at an offset above 1 in the file.
    midge_string Bytes(const tflite::flat::Vector<uint8_t> *vector, uint64_t offset,
                       uint64_t size) const {
        if (tflite::flat::SizeOf(vector))
            return {reinterpret_cast<const char *>(vector->Data()), vector->size()};
        if (offset <= 1)
            return {nullptr, 0};
        return {reinterpret_cast<const char *>(model_) + offset, static_cast<size_t>(size)};
    }

    void ReadTensor(int index, KernelTensor &own) {
        own.index = index;
        if (index < 0)
            return;
        const tflite::Tensor *from = subgraph_->tensors()->Get(static_cast<size_t>(index));
        TfLiteTensor &tensor = own.full;
        tensor.type = TypeOf(static_cast<midge_type>(from->type() + 1));
        tensor.dims = Copy<TfLiteIntArray, int>(from->shape());
        tensor.bytes = BytesOf(tensor.type, tensor.dims);
        tensor.name = from->name() ? from->name()->c_str() : "";
        tensor.is_variable = from->is_variable();
        if (from->buffer() && !tensor.is_variable && !from->sparsity()) {
            const tflite::Buffer *buffer = model_->buffers()->Get(from->buffer());
            const midge_string data = Bytes(buffer->data(), buffer->offset(), buffer->size());
            tensor.data.raw_const = data.size >= tensor.bytes ? data.bytes : nullptr;
        }
        tensor.allocation_type = tensor.data.data ? kTfLiteMmapRo : kTfLiteArenaRw;
        if (from->quantization() && tflite::flat::SizeOf(from->quantization()->scale()))
            ReadScales(from->quantization(), tensor);
        own.eval = {tensor.data, tensor.dims, tensor.type};
    }

    // The file may give one zero point for all the scales, or none.
    void ReadScales(const tflite::QuantizationParameters *from, TfLiteTensor &tensor) {
        const size_t count = from->scale()->size();
        auto *affine = Make<TfLiteAffineQuantization>(1);
        auto *scales = Copy<TfLiteFloatArray, float>(from->scale());
        auto *points = reinterpret_cast<TfLiteIntArray *>(Make<int>(1 + count));
        if (!affine || !scales || !points)
            return;
        const size_t given = tflite::flat::SizeOf(from->zero_point());
        points->size = scales->size;
        for (size_t i = 0; given && i < count; i++)
            points->data[i] = static_cast<int>(from->zero_point()->Get(i < given ? i : 0));
        *affine = {scales, points, from->quantized_dimension()};
        tensor.params = {scales->data[0], points->data[0]};
        tensor.quantization = {kTfLiteAffineQuantization, affine};
    }

    const tflite::Model *model_;
    const tflite::SubGraph *subgraph_;
    tflite::MicroAllocator *allocator_;
    bool is_full_ = false;
};

} // namespace midge_micro

#endif
