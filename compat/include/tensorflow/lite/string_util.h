// Reading and writing tensors of strings.
//
// Such a tensor holds 32-bit integers and then text: the number of strings, the offset of each, the
// offset of their end, and the strings without terminators.

#ifndef TENSORFLOW_LITE_STRING_UTIL_H_
#define TENSORFLOW_LITE_STRING_UTIL_H_

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "tensorflow/lite/core/c/common.h"
#include "tensorflow/lite/string_type.h"

namespace tflite {

struct StringRef {
    const char *str;
    size_t len;
};

namespace internal {

inline int32_t WordAt(const void *buffer, int position) {
    int32_t word;
    std::memcpy(&word,
                static_cast<const char *>(buffer) + sizeof word * static_cast<size_t>(position),
                sizeof word);
    return word;
}

} // namespace internal

// 0 for a tensor that has not been written.
inline int GetStringCount(const void *buffer) {
    return buffer ? internal::WordAt(buffer, 0) : 0;
}

inline int GetStringCount(const TfLiteTensor *tensor) {
    return GetStringCount(tensor->data.raw_const);
}

// Gives an empty string for a position that is out of range.
inline StringRef GetString(const void *buffer, int position) {
    if (position < 0 || position >= GetStringCount(buffer))
        return {"", 0};
    const int32_t start = internal::WordAt(buffer, 1 + position);
    return {static_cast<const char *>(buffer) + start,
            static_cast<size_t>(internal::WordAt(buffer, 2 + position) - start)};
}

inline StringRef GetString(const TfLiteTensor *tensor, int position) {
    return GetString(tensor->data.raw_const, position);
}

// Collects strings, and then writes them to a tensor.
class DynamicBuffer {
  public:
    // Fails if the tensor would reach 2 GiB.
    TfLiteStatus AddString(const char *text, size_t length) {
        if (length > INT32_MAX || Bytes() + sizeof(int32_t) + length > INT32_MAX)
            return kTfLiteError;
        text_.append(text, length);
        ends_.push_back(text_.size());
        return kTfLiteOk;
    }

    TfLiteStatus AddString(const StringRef &text) {
        return AddString(text.str, text.len);
    }

    TfLiteStatus AddJoinedString(const std::vector<StringRef> &parts, StringRef separator) {
        std::string joined;
        for (size_t i = 0; i < parts.size(); i++)
            joined.append(separator.str, i ? separator.len : 0).append(parts[i].str, parts[i].len);
        return AddString(joined.data(), joined.size());
    }

    TfLiteStatus AddJoinedString(const std::vector<StringRef> &parts, char separator) {
        return AddJoinedString(parts, StringRef{&separator, 1});
    }

    // The tensor takes `dims`, or keeps its shape if that is null. This fails if the tensor is not
    // one of strings that the caller may write, or if memory runs out.
    TfLiteStatus WriteToTensor(TfLiteTensor *tensor, TfLiteIntArray *dims) const {
        if (!tensor || tensor->type != kTfLiteString || tensor->allocation_type != kTfLiteDynamic ||
            TfLiteTensorRealloc(Bytes(), tensor) != kTfLiteOk) {
            if (!tensor || dims != tensor->dims)
                TfLiteIntArrayFree(dims);
            return kTfLiteError;
        }
        std::vector<int32_t> header = {static_cast<int32_t>(ends_.size()),
                                       static_cast<int32_t>(HeaderBytes())};
        for (const size_t end : ends_)
            header.push_back(static_cast<int32_t>(HeaderBytes() + end));
        std::memcpy(tensor->data.raw, header.data(), HeaderBytes());
        text_.copy(tensor->data.raw + HeaderBytes(), text_.size());
        if (dims && dims != tensor->dims) {
            TfLiteIntArrayFree(tensor->dims);
            tensor->dims = dims;
        }
        return kTfLiteOk;
    }

    TfLiteStatus WriteToTensorAsVector(TfLiteTensor *tensor) const {
        TfLiteIntArray *dims = TfLiteIntArrayCreate(1);
        if (!dims)
            return kTfLiteError;
        dims->data[0] = static_cast<int>(ends_.size());
        return WriteToTensor(tensor, dims);
    }

  private:
    size_t HeaderBytes() const {
        return sizeof(int32_t) * (ends_.size() + 2);
    }

    size_t Bytes() const {
        return HeaderBytes() + text_.size();
    }

    std::string text_;
    std::vector<size_t> ends_; // Where each string ends in `text_`.
};

} // namespace tflite

#endif
