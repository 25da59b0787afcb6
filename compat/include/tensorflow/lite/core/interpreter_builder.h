// Makes interpreters for a model.

#ifndef TENSORFLOW_LITE_CORE_INTERPRETER_BUILDER_H_
#define TENSORFLOW_LITE_CORE_INTERPRETER_BUILDER_H_

#include <memory>
#include <vector>

#include "tensorflow/lite/core/api/op_resolver.h"
#include "tensorflow/lite/core/interpreter.h"
#include "tensorflow/lite/core/model_builder.h"
#include "tensorflow/lite/mutable_op_resolver.h"

namespace tflite {

// The model and the resolver must outlive the builder, but need not outlive its interpreters.
class InterpreterBuilder {
  public:
    InterpreterBuilder(const FlatBufferModel &model, const OpResolver &resolver,
                       const InterpreterOptions *options = nullptr)
        : model_(&model), resolver_(resolver), reporter_(model.error_reporter()),
          options_(options ? *options : InterpreterOptions()) {
    }

    // As in FlatBufferModel::BuildFromModel, the bytes must outlive the interpreters.
    InterpreterBuilder(const Model *model, const OpResolver &resolver,
                       ErrorReporter *reporter = nullptr,
                       const InterpreterOptions *options = nullptr)
        : own_model_(FlatBufferModel::BuildFromModel(model, reporter)), model_(own_model_.get()),
          resolver_(resolver), reporter_(internal::OrDefault(reporter)),
          options_(options ? *options : InterpreterOptions()) {
    }

    InterpreterBuilder(const InterpreterBuilder &) = delete;
    InterpreterBuilder &operator=(const InterpreterBuilder &) = delete;

    TfLiteStatus SetNumThreads(int threads) {
        TF_LITE_ENSURE_STATUS(Interpreter::CheckThreads(threads, reporter_));
        threads_ = threads;
        return kTfLiteOk;
    }

    // The delegate must outlive the interpreters.
    void AddDelegate(TfLiteDelegate *delegate) {
        if (delegate)
            delegates_.push_back(delegate);
        else
            reporter_->Report("a delegate is null, and is left out");
    }

    // On failure, these report why and set `*interpreter` to null.
    TfLiteStatus operator()(std::unique_ptr<Interpreter> *interpreter) {
        return (*this)(interpreter, threads_);
    }

    TfLiteStatus operator()(std::unique_ptr<Interpreter> *interpreter, int threads) {
        if (!interpreter) {
            reporter_->Report("the place for the interpreter is null");
            return kTfLiteError;
        }
        interpreter->reset();
        TF_LITE_ENSURE_STATUS(SetNumThreads(threads));
        Interpreter::Handle handle = CreateHandle();
        if (!handle || lacks_builtin_)
            return kTfLiteError;
        std::unique_ptr<Interpreter> made(new Interpreter(std::move(handle), reporter_));
        made->ApplyOptions(&options_);
        // It has all the delegates already. This does the rest of ModifyGraphWithDelegate.
        for (TfLiteDelegate *delegate : delegates_)
            TF_LITE_ENSURE_STATUS(made->AllocateFor(*delegate));
        *interpreter = std::move(made);
        return kTfLiteOk;
    }

  private:
    Interpreter::Handle CreateHandle() {
        const std::unique_ptr<TfLiteInterpreterOptions, void (*)(TfLiteInterpreterOptions *)> owner(
            TfLiteInterpreterOptionsCreate(), TfLiteInterpreterOptionsDelete);
        TfLiteInterpreterOptions *options = owner.get();
        TfLiteInterpreterOptionsSetNumThreads(options, threads_);
        TfLiteInterpreterOptionsEnableCancellation(options, true);
        TfLiteInterpreterOptionsSetErrorReporter(options, internal::ReportTo, reporter_);
        TfLiteInterpreterOptionsSetOpResolver(options, FindBuiltin, FindCustom, this);
        for (TfLiteDelegate *delegate : delegates_)
            TfLiteInterpreterOptionsAddDelegate(options, delegate);
        lacks_builtin_ = false;
        return {options && model_ ? TfLiteInterpreterCreate(model_->handle_.get(), options)
                                  : nullptr,
                TfLiteInterpreterDelete};
    }

    // The library runs its own operator wherever these two return null.
    static const TfLiteRegistration *FindBuiltin(void *builder, TfLiteBuiltinOperator number,
                                                 int version) {
        auto *self = static_cast<InterpreterBuilder *>(builder);
        const auto code = static_cast<BuiltinOperator>(number);
        const TfLiteRegistration *found = self->resolver_.FindOp(code, version);
        if (!found) {
            self->reporter_->Report("the resolver lacks version %d of the builtin operator %d %s",
                                    version, static_cast<int>(code), EnumNameBuiltinOperator(code));
            self->lacks_builtin_ = true;
        }
        return UnlessOwn(found);
    }

    static const TfLiteRegistration *FindCustom(void *builder, const char *name, int version) {
        return UnlessOwn(
            static_cast<InterpreterBuilder *>(builder)->resolver_.FindOp(name, version));
    }

    static const TfLiteRegistration *UnlessOwn(const TfLiteRegistration *registration) {
        return registration && !internal::IsOwnOperator(*registration) ? registration : nullptr;
    }

    FlatBufferModel::Ptr own_model_;
    const FlatBufferModel *model_; // Null if `own_model_` could not be built.
    const OpResolver &resolver_;
    ErrorReporter *reporter_;
    InterpreterOptions options_;
    int threads_ = -1;
    std::vector<TfLiteDelegate *> delegates_;
    bool lacks_builtin_ = false;
};

} // namespace tflite

#endif
