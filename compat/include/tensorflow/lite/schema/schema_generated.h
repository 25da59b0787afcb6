// The schema's classes for reading a model's graph, tensors and metadata. An accessor returns null
// for a field that the file leaves out. The tables of builtin options are not here.

#ifndef TENSORFLOW_LITE_SCHEMA_SCHEMA_GENERATED_H_
#define TENSORFLOW_LITE_SCHEMA_SCHEMA_GENERATED_H_

#include "tensorflow/lite/schema/builtin_operator.h"
#include "tensorflow/lite/schema/flat_table.h"

namespace tflite {

enum TensorType : int8_t {
    TensorType_FLOAT32,
    TensorType_FLOAT16,
    TensorType_INT32,
    TensorType_UINT8,
    TensorType_INT64,
    TensorType_STRING,
    TensorType_BOOL,
    TensorType_INT16,
    TensorType_COMPLEX64,
    TensorType_INT8,
    TensorType_FLOAT64,
    TensorType_COMPLEX128,
    TensorType_UINT64,
    TensorType_RESOURCE,
    TensorType_VARIANT,
    TensorType_UINT32,
    TensorType_UINT16,
    TensorType_INT4,
    TensorType_BFLOAT16,
    TensorType_INT2,
    TensorType_UINT4,
    TensorType_FLOAT8_E4M3FN,
    TensorType_FLOAT8_E5M2,
};

// clang-format off
struct QuantizationParameters : private flat::Table {
    const flat::Vector<float> *scale() const { return Pointer<flat::Vector<float>>(2); }
    const flat::Vector<int64_t> *zero_point() const { return Pointer<flat::Vector<int64_t>>(3); }
    int32_t quantized_dimension() const { return Number<int32_t>(6); }
};

struct Tensor : private flat::Table {
    const flat::Vector<int32_t> *shape() const { return Pointer<flat::Vector<int32_t>>(0); }
    TensorType type() const { return Number<TensorType>(1); }
    uint32_t buffer() const { return Number<uint32_t>(2); }
    const flat::String *name() const { return Pointer<flat::String>(3); }
    const QuantizationParameters *quantization() const { return Pointer<QuantizationParameters>(4); }
    bool is_variable() const { return Number<uint8_t>(5) != 0; }
    const flat::Table *sparsity() const { return Pointer<flat::Table>(6); }
    const flat::Vector<int32_t> *shape_signature() const { return Pointer<flat::Vector<int32_t>>(7); }
};

struct OperatorCode : private flat::Table {
    int8_t deprecated_builtin_code() const { return Number<int8_t>(0); }
    const flat::String *custom_code() const { return Pointer<flat::String>(1); }
    int32_t version() const { return Number<int32_t>(2, 1); }
    BuiltinOperator builtin_code() const { return Number<BuiltinOperator>(3); }
};

struct Operator : private flat::Table {
    uint32_t opcode_index() const { return Number<uint32_t>(0); }
    const flat::Vector<int32_t> *inputs() const { return Pointer<flat::Vector<int32_t>>(1); }
    const flat::Vector<int32_t> *outputs() const { return Pointer<flat::Vector<int32_t>>(2); }
    const flat::Vector<uint8_t> *custom_options() const { return Pointer<flat::Vector<uint8_t>>(5); }
    const flat::Vector<int32_t> *intermediates() const { return Pointer<flat::Vector<int32_t>>(8); }
    uint64_t large_custom_options_offset() const { return Number<uint64_t>(9); }
    uint64_t large_custom_options_size() const { return Number<uint64_t>(10); }
};

struct SubGraph : private flat::Table {
    using Tensors = flat::Vector<const Tensor *>;
    using Operators = flat::Vector<const Operator *>;
    const Tensors *tensors() const { return Pointer<Tensors>(0); }
    const flat::Vector<int32_t> *inputs() const { return Pointer<flat::Vector<int32_t>>(1); }
    const flat::Vector<int32_t> *outputs() const { return Pointer<flat::Vector<int32_t>>(2); }
    const Operators *operators() const { return Pointer<Operators>(3); }
    const flat::String *name() const { return Pointer<flat::String>(4); }
};

struct Buffer : private flat::Table {
    const flat::Vector<uint8_t> *data() const { return Pointer<flat::Vector<uint8_t>>(0); }
    uint64_t offset() const { return Number<uint64_t>(1); }
    uint64_t size() const { return Number<uint64_t>(2); }
};

struct Metadata : private flat::Table {
    const flat::String *name() const { return Pointer<flat::String>(0); }
    uint32_t buffer() const { return Number<uint32_t>(1); }
};
// clang-format on

inline bool ModelBufferHasIdentifier(const void *file) {
    return memcmp(static_cast<const char *>(file) + 4, "TFL3", 4) == 0;
}

// A Model pointer is the address of the file. If the bytes are not a .tflite file, as with erased
// flash, the version is 0 and every other field is null.
class Model {
  public:
    using OperatorCodes = flat::Vector<const OperatorCode *>;
    using SubGraphs = flat::Vector<const SubGraph *>;
    using Buffers = flat::Vector<const Buffer *>;
    using MetadataList = flat::Vector<const Metadata *>;

    Model() = delete;
    Model(const Model &) = delete;

    uint32_t version() const {
        return ModelBufferHasIdentifier(this) ? Root()->Number<uint32_t>(0) : 0;
    }

    // clang-format off
    const OperatorCodes *operator_codes() const { return Pointer<OperatorCodes>(1); }
    const SubGraphs *subgraphs() const { return Pointer<SubGraphs>(2); }
    const flat::String *description() const { return Pointer<flat::String>(3); }
    const Buffers *buffers() const { return Pointer<Buffers>(4); }
    const MetadataList *metadata() const { return Pointer<MetadataList>(6); }
    // clang-format on

  private:
    const flat::Table *Root() const {
        return flat::Item<const flat::Table *>::Read(reinterpret_cast<const uint8_t *>(this));
    }

    template <typename T> const T *Pointer(size_t slot) const {
        return ModelBufferHasIdentifier(this) ? Root()->Pointer<T>(slot) : nullptr;
    }
};

inline const Model *GetModel(const void *file) {
    return static_cast<const Model *>(file);
}

} // namespace tflite

#endif
