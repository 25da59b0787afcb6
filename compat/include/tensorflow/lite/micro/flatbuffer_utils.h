// Reading a kernel's options, which are usually a FlexBuffer map. The classes have the names of the
// FlatBuffers library's reader, in a namespace of their own. What is missing or damaged reads as 0.

#ifndef TENSORFLOW_LITE_MICRO_FLATBUFFER_UTILS_H_
#define TENSORFLOW_LITE_MICRO_FLATBUFFER_UTILS_H_

#include "midge/flexbuffer.h"

namespace midge_micro {
namespace flex {

// One class serves as a value, a vector, a map, a string and a blob.
class Reference {
  public:
    explicit Reference(midge_flex value) : value_(value) {
    }

    int64_t AsInt64() const {
        int64_t integer = 0;
        midge_flex_integer(value_, &integer);
        return integer;
    }

    double AsDouble() const {
        double real = 0;
        midge_flex_real(value_, &real);
        return real;
    }

    // clang-format off
    bool IsNull() const { return !value_.type; }
    bool AsBool() const { return AsInt64() != 0; }
    int8_t AsInt8() const { return static_cast<int8_t>(AsInt64()); }
    int16_t AsInt16() const { return static_cast<int16_t>(AsInt64()); }
    int32_t AsInt32() const { return static_cast<int32_t>(AsInt64()); }
    uint8_t AsUInt8() const { return static_cast<uint8_t>(AsInt64()); }
    uint16_t AsUInt16() const { return static_cast<uint16_t>(AsInt64()); }
    uint32_t AsUInt32() const { return static_cast<uint32_t>(AsInt64()); }
    uint64_t AsUInt64() const { return static_cast<uint64_t>(AsInt64()); }
    float AsFloat() const { return static_cast<float>(AsDouble()); }

    Reference AsMap() const { return *this; }
    Reference AsVector() const { return *this; }
    Reference AsTypedVector() const { return *this; }
    Reference AsFixedTypedVector() const { return *this; }
    Reference AsString() const { return *this; }
    Reference AsBlob() const { return *this; }
    Reference Values() const { return *this; }
    // clang-format on

    // A map's values are in the order of their keys.
    template <typename Integer> Reference operator[](Integer position) const {
        return Reference(midge_flex_at(value_, static_cast<uint32_t>(position)));
    }

    Reference operator[](const char *key) const {
        return Reference(midge_flex_find(value_, key));
    }

    // The number of values, or of bytes.
    size_t size() const {
        return midge_flex_count(value_) + midge_flex_bytes(value_).size;
    }

    size_t length() const {
        return size();
    }

    const uint8_t *data() const {
        return reinterpret_cast<const uint8_t *>(midge_flex_bytes(value_).bytes);
    }

    // "" unless the buffer has the string's terminator.
    const char *c_str() const {
        const midge_string text = midge_flex_bytes(value_);
        const char *end = value_.buffer.bytes + value_.buffer.size;
        return text.bytes && text.bytes + text.size < end && !text.bytes[text.size] ? text.bytes
                                                                                    : "";
    }

  private:
    midge_flex value_;
};

using Map = Reference;
using Vector = Reference;
using TypedVector = Reference;
using FixedTypedVector = Reference;
using String = Reference;
using Blob = Reference;

inline Reference GetRoot(const uint8_t *bytes, size_t size) {
    return Reference(midge_flex_root({reinterpret_cast<const char *>(bytes), bytes ? size : 0}));
}

} // namespace flex
} // namespace midge_micro

namespace tflite {

// Reads a map's values by their position.
class FlexbufferWrapper : public midge_micro::flex::Reference {
  public:
    FlexbufferWrapper(const uint8_t *bytes, size_t size)
        : Reference(midge_micro::flex::GetRoot(bytes, size)) {
    }

    // clang-format off
    bool ElementAsBool(size_t i) const { return (*this)[i].AsBool(); }
    int32_t ElementAsInt32(size_t i) const { return (*this)[i].AsInt32(); }
    int64_t ElementAsInt64(size_t i) const { return (*this)[i].AsInt64(); }
    uint64_t ElementAsUInt64(size_t i) const { return (*this)[i].AsUInt64(); }
    float ElementAsFloat(size_t i) const { return (*this)[i].AsFloat(); }
    double ElementAsDouble(size_t i) const { return (*this)[i].AsDouble(); }
    // clang-format on
};

} // namespace tflite

#endif
