// Views of a FlatBuffer's tables and vectors, at any address. None has data members: a pointer to
// a view is the address of the bytes. They check no offset, so the file must be sound.

#ifndef TENSORFLOW_LITE_SCHEMA_FLAT_TABLE_H_
#define TENSORFLOW_LITE_SCHEMA_FLAT_TABLE_H_

#include <stddef.h>
#include <stdint.h>
#include <string.h>

namespace tflite {
namespace flat {

template <typename T> T Load(const uint8_t *at) {
    T value;
    memcpy(&value, at, sizeof value);
    return value;
}

// How a vector stores a T: a number in place, or a pointer as an offset.
template <typename T> struct Item {
    static constexpr size_t kBytes = sizeof(T);
    static T Read(const uint8_t *at) {
        return Load<T>(at);
    }
};

template <typename T> struct Item<const T *> {
    static constexpr size_t kBytes = sizeof(uint32_t);
    static const T *Read(const uint8_t *at) {
        return reinterpret_cast<const T *>(at + Load<uint32_t>(at));
    }
};

template <typename T> class Vector {
  public:
    class Iterator {
      public:
        explicit Iterator(const uint8_t *at) : at_(at) {
        }
        T operator*() const {
            return Item<T>::Read(at_);
        }
        Iterator &operator++() {
            at_ += Item<T>::kBytes;
            return *this;
        }
        bool operator!=(const Iterator &other) const {
            return at_ != other.at_;
        }

      private:
        const uint8_t *at_;
    };

    Vector() = delete;
    Vector(const Vector &) = delete;

    uint32_t size() const {
        return Load<uint32_t>(reinterpret_cast<const uint8_t *>(this));
    }
    uint32_t Length() const {
        return size();
    }
    T Get(size_t index) const {
        return Item<T>::Read(Data() + index * Item<T>::kBytes);
    }
    T operator[](size_t index) const {
        return Get(index);
    }
    const uint8_t *Data() const {
        return reinterpret_cast<const uint8_t *>(this) + sizeof(uint32_t);
    }
    const T *data() const {
        return reinterpret_cast<const T *>(Data());
    }
    Iterator begin() const {
        return Iterator(Data());
    }
    Iterator end() const {
        return Iterator(Data() + size() * Item<T>::kBytes);
    }
};

// A vector that the file leaves out counts as empty.
template <typename T> size_t SizeOf(const Vector<T> *vector) {
    return vector ? vector->size() : 0;
}

class String : public Vector<char> {
  public:
    const char *c_str() const {
        return data();
    }
};

class Table {
  public:
    Table() = delete;
    Table(const Table &) = delete;

    // These read the field in a slot, which is its position in the schema's table.
    template <typename T> T Number(size_t slot, T absent = T()) const {
        const uint8_t *field = Field(slot);
        return field ? Load<T>(field) : absent;
    }

    template <typename T> const T *Pointer(size_t slot) const {
        const uint8_t *field = Field(slot);
        return field ? Item<const T *>::Read(field) : nullptr;
    }

  private:
    const uint8_t *Field(size_t slot) const {
        const auto *table = reinterpret_cast<const uint8_t *>(this);
        const uint8_t *vtable = table - Load<int32_t>(table);
        const size_t entry = 4 + 2 * slot;
        const size_t offset = entry < Load<uint16_t>(vtable) ? Load<uint16_t>(vtable + entry) : 0;
        return offset ? table + offset : nullptr;
    }
};

} // namespace flat
} // namespace tflite

#endif
