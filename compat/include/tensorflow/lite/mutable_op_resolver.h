// A resolver that has the operators which were added to it.

#ifndef TENSORFLOW_LITE_MUTABLE_OP_RESOLVER_H_
#define TENSORFLOW_LITE_MUTABLE_OP_RESOLVER_H_

#include <list>
#include <string>

#include "tensorflow/lite/core/api/op_resolver.h"

namespace tflite {

// Registrations and names are copied. Of two for the same operator and version, the later counts.
class MutableOpResolver : public OpResolver {
  public:
    const TfLiteRegistration *FindOp(BuiltinOperator code, int version) const override {
        return Find(code, "", version);
    }

    const TfLiteRegistration *FindOp(const char *name, int version) const override {
        return name ? Find(BuiltinOperator_CUSTOM, name, version) : nullptr;
    }

    void AddBuiltin(BuiltinOperator code, const TfLiteRegistration *registration, int version = 1) {
        AddBuiltin(code, registration, version, version);
    }

    void AddBuiltin(BuiltinOperator code, const TfLiteRegistration *registration, int min_version,
                    int max_version) {
        Add(code, "", registration, min_version, max_version);
    }

    void AddCustom(const char *name, const TfLiteRegistration *registration, int version = 1) {
        AddCustom(name, registration, version, version);
    }

    void AddCustom(const char *name, const TfLiteRegistration *registration, int min_version,
                   int max_version) {
        Add(BuiltinOperator_CUSTOM, name, registration, min_version, max_version);
    }

    void AddAll(const MutableOpResolver &other) {
        entries_.insert(entries_.begin(), other.entries_.begin(), other.entries_.end());
    }

  protected:
    // FindOp asks `other` for what this resolver lacks. It must outlive this resolver.
    void ChainOpResolver(const OpResolver *other) {
        chained_.push_back(other);
    }

  private:
    struct Entry {
        BuiltinOperator code;
        std::string name;
        int min_version;
        int max_version;
        TfLiteRegistration registration;
    };

    void Add(BuiltinOperator code, const char *name, const TfLiteRegistration *registration,
             int min_version, int max_version) {
        if (name && registration)
            entries_.push_front({code, name, min_version, max_version, *registration});
    }

    const TfLiteRegistration *Find(BuiltinOperator code, const char *name, int version) const {
        for (const Entry &entry : entries_) {
            if (entry.code == code && entry.name == name && entry.min_version <= version &&
                version <= entry.max_version)
                return &entry.registration;
        }
        for (const OpResolver *other : chained_) {
            if (const TfLiteRegistration *found = code == BuiltinOperator_CUSTOM
                                                      ? other->FindOp(name, version)
                                                      : other->FindOp(code, version))
                return found;
        }
        return nullptr;
    }

    std::list<Entry> entries_; // The newest first.
    std::list<const OpResolver *> chained_;
};

} // namespace tflite

#endif
