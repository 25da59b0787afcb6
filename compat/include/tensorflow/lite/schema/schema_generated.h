// As much of the schema's classes as a program needs to hand a model to a MicroInterpreter.

#ifndef TENSORFLOW_LITE_SCHEMA_SCHEMA_GENERATED_H_
#define TENSORFLOW_LITE_SCHEMA_SCHEMA_GENERATED_H_

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "tensorflow/lite/schema/builtin_operator.h"

namespace tflite {

// Model has no data members: a Model pointer is the address of the file.
class Model {
  public:
    Model() = delete;
    Model(const Model &) = delete;

    // Returns 0 if the bytes are not a .tflite file, as with erased flash.
    uint32_t version() const {
        const uint8_t *field = Field(Root(), kVersion);
        return field ? Load<uint32_t>(field) : 0;
    }

  private:
    friend class MicroInterpreter;

    enum Slot { kVersion = 0, kSubgraphs = 2, kInputs = 1, kOutputs = 2 };

    size_t CountPorts(Slot side) const {
        const uint8_t *subgraphs = Follow(Field(Root(), kSubgraphs));
        if (!subgraphs || !Load<uint32_t>(subgraphs))
            return 0;
        const uint8_t *ports = Follow(Field(Follow(subgraphs + 4), side));
        return ports ? Load<uint32_t>(ports) : 0;
    }

    const uint8_t *Root() const {
        const auto *file = reinterpret_cast<const uint8_t *>(this);
        return memcmp(file + 4, "TFL3", 4) == 0 ? Follow(file) : nullptr;
    }

    static const uint8_t *Field(const uint8_t *table, size_t slot) {
        if (!table)
            return nullptr;
        const uint8_t *vtable = table - Load<int32_t>(table);
        const size_t entry = 4 + 2 * slot;
        const size_t offset = entry < Load<uint16_t>(vtable) ? Load<uint16_t>(vtable + entry) : 0;
        return offset ? table + offset : nullptr;
    }

    static const uint8_t *Follow(const uint8_t *offset) {
        return offset ? offset + Load<uint32_t>(offset) : nullptr;
    }

    template <typename T> static T Load(const uint8_t *at) {
        T value;
        memcpy(&value, at, sizeof value);
        return value;
    }
};

inline const Model *GetModel(const void *file) {
    return static_cast<const Model *>(file);
}

} // namespace tflite

#endif
