// A checked .tflite file, from which InterpreterBuilder makes interpreters.

#ifndef TENSORFLOW_LITE_CORE_MODEL_BUILDER_H_
#define TENSORFLOW_LITE_CORE_MODEL_BUILDER_H_

#include <climits>
#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "tensorflow/lite/allocation.h"
#include "tensorflow/lite/core/api/verifier.h"
#include "tensorflow/lite/core/c/c_api_for_cxx.h"
#include "tensorflow/lite/schema/schema_generated.h"
#include "tensorflow/lite/stderr_reporter.h"

namespace tflite {

// Each Build function checks the whole file. On failure it reports why, and returns null. The
// reporter, and any bytes that the caller supplies, must outlive the model's interpreters.
class FlatBufferModel {
  public:
    using Ptr = std::unique_ptr<FlatBufferModel>;

    static Ptr BuildFromFile(const char *path, ErrorReporter *reporter = nullptr) {
        reporter = internal::OrDefault(reporter);
        return Adopt(TfLiteModelCreateFromFileWithErrorReporter(path, internal::ReportTo, reporter),
                     reporter);
    }

    static Ptr BuildFromBuffer(const char *bytes, size_t size, ErrorReporter *reporter = nullptr) {
        reporter = internal::OrDefault(reporter);
        return Adopt(TfLiteModelCreateWithErrorReporter(bytes, size, internal::ReportTo, reporter),
                     reporter);
    }

    // This one is given no size, so it cannot notice that a file is cut short.
    static Ptr BuildFromModel(const Model *model, ErrorReporter *reporter = nullptr) {
        const uintptr_t to_last_address = UINTPTR_MAX - reinterpret_cast<uintptr_t>(model);
        return BuildFromBuffer(reinterpret_cast<const char *>(model),
                               to_last_address < UINT32_MAX ? to_last_address : UINT32_MAX,
                               reporter);
    }

    static Ptr VerifyAndBuildFromFile(const char *path, TfLiteVerifier *verifier = nullptr,
                                      ErrorReporter *reporter = nullptr) {
        return Verified(BuildFromFile(path, reporter), verifier);
    }

    static Ptr VerifyAndBuildFromBuffer(const char *bytes, size_t size,
                                        TfLiteVerifier *verifier = nullptr,
                                        ErrorReporter *reporter = nullptr) {
        return Verified(BuildFromBuffer(bytes, size, reporter), verifier);
    }

    // These are true of every model that was built.
    bool initialized() const {
        return true;
    }

    bool CheckModelIdentifier() const {
        return true;
    }

    const Model *GetModel() const {
        return ::tflite::GetModel(allocation_.base());
    }

    const Model *operator->() const {
        return GetModel();
    }

    const Allocation *allocation() const {
        return &allocation_;
    }

    ErrorReporter *error_reporter() const {
        return reporter_;
    }

    std::map<std::string, std::string> ReadAllMetadata() const {
        std::map<std::string, std::string> entries;
        const char *bytes;
        size_t size, position = 0;
        while (const char *name = TfLiteCxxModelMetadata(handle_.get(), position++, &bytes, &size))
            entries[name].assign(bytes, size);
        return entries;
    }

    // The oldest TensorFlow that runs the model, such as "2.3.0". Empty if the file does not say.
    std::string GetMinimumRuntime() const {
        const std::string padded = ReadAllMetadata()["min_runtime_version"];
        return padded.substr(0, padded.find('\0'));
    }

  private:
    friend class InterpreterBuilder;

    using Handle = std::unique_ptr<TfLiteModel, void (*)(TfLiteModel *)>;

    FlatBufferModel(Handle handle, Allocation allocation, ErrorReporter *reporter)
        : handle_(std::move(handle)), allocation_(allocation), reporter_(reporter) {
    }

    static Ptr Adopt(TfLiteModel *model, ErrorReporter *reporter) {
        if (!model)
            return nullptr;
        Handle handle(model, TfLiteModelDelete);
        size_t size;
        const void *bytes = TfLiteCxxModelBytes(model, &size);
        return Ptr(new FlatBufferModel(std::move(handle), Allocation(bytes, size), reporter));
    }

    static Ptr Verified(Ptr model, TfLiteVerifier *verifier) {
        if (!model || !verifier)
            return model;
        const Allocation &file = model->allocation_;
        if (file.bytes() > INT_MAX) {
            model->reporter_->Report("a TfLiteVerifier cannot check a file of 2 GiB or more");
            return nullptr;
        }
        if (!verifier->Verify(static_cast<const char *>(file.base()),
                              static_cast<int>(file.bytes()), model->reporter_))
            return nullptr;
        return model;
    }

    Handle handle_;
    Allocation allocation_;
    ErrorReporter *reporter_;
};

} // namespace tflite

#endif
