// A tensor's shape as a value, and arithmetic on shapes.

#ifndef TENSORFLOW_LITE_KERNELS_INTERNAL_RUNTIME_SHAPE_H_
#define TENSORFLOW_LITE_KERNELS_INTERNAL_RUNTIME_SHAPE_H_

#include <stdint.h>

// Firmware may have no C++ library.
#if __has_include(<initializer_list>)
#include <initializer_list>
#endif

#include "tensorflow/lite/kernels/internal/compatibility.h"

namespace tflite {

class RuntimeShape {
  public:
    static constexpr int kMaxSmallSize = 8; // No tensor in Midge has more axes.

    RuntimeShape() = default;

    explicit RuntimeShape(int rank) {
        Resize(rank);
    }

    RuntimeShape(int rank, int32_t extent) : RuntimeShape(rank) {
        for (int axis = 0; axis < rank; axis++)
            dims_[axis] = extent;
    }

    template <typename T> RuntimeShape(int rank, const T *dims) {
        ReplaceWith(rank, dims);
    }

#if __has_include(<initializer_list>)
    RuntimeShape(std::initializer_list<int> dims) {
        ReplaceWith(static_cast<int>(dims.size()), dims.begin());
    }
#endif

    // Puts axes of 1 in front of the shape, until it has this rank.
    static RuntimeShape ExtendedShape(int rank, const RuntimeShape &shape) {
        TFLITE_CHECK_GE(rank, shape.rank_);
        RuntimeShape extended(rank, int32_t{1});
        for (int axis = 0; axis < shape.rank_; axis++)
            extended.dims_[rank - shape.rank_ + axis] = shape.dims_[axis];
        return extended;
    }

    int32_t DimensionsCount() const {
        return rank_;
    }

    int32_t Dims(int axis) const {
        TFLITE_DCHECK(axis >= 0 && axis < rank_);
        return dims_[axis];
    }

    void SetDim(int axis, int32_t extent) {
        TFLITE_DCHECK(axis >= 0 && axis < rank_);
        dims_[axis] = extent;
    }

    int32_t *DimsData() {
        return dims_;
    }

    const int32_t *DimsData() const {
        return dims_;
    }

    void Resize(int rank) {
        TFLITE_CHECK(rank >= 0 && rank <= kMaxSmallSize);
        rank_ = rank;
    }

    template <typename T> void ReplaceWith(int rank, const T *dims) {
        Resize(rank);
        for (int axis = 0; axis < rank; axis++)
            dims_[axis] = dims[axis];
    }

    // The number of elements.
    int FlatSize() const {
        int count = 1;
        for (int axis = 0; axis < rank_; axis++)
            count *= dims_[axis];
        return count;
    }

    bool operator==(const RuntimeShape &other) const {
        bool is_equal = rank_ == other.rank_;
        for (int axis = 0; is_equal && axis < rank_; axis++)
            is_equal = dims_[axis] == other.dims_[axis];
        return is_equal;
    }

    bool operator!=(const RuntimeShape &other) const {
        return !(*this == other);
    }

  private:
    int32_t rank_ = 0;
    int32_t dims_[kMaxSmallSize] = {};
};

// The position of an element in row-major order, for shapes of 4 and 5 axes.
inline int Offset(const RuntimeShape &shape, int i0, int i1, int i2, int i3) {
    const int32_t *dims = shape.DimsData();
    return ((i0 * dims[1] + i1) * dims[2] + i2) * dims[3] + i3;
}

inline int Offset(const RuntimeShape &shape, int i0, int i1, int i2, int i3, int i4) {
    return Offset(shape, i0, i1, i2, i3) * shape.DimsData()[4] + i4;
}

// The number of elements, without one axis.
inline int FlatSizeSkipDim(const RuntimeShape &shape, int skipped_axis) {
    RuntimeShape rest = shape;
    rest.SetDim(skipped_axis, 1);
    return rest.FlatSize();
}

// Each of these returns a size that its arguments must agree on.
inline int MatchingDim(const RuntimeShape &shape, int axis) {
    return shape.Dims(axis);
}

template <typename... Rest>
int MatchingDim(const RuntimeShape &shape, int axis, const Rest &...rest) {
    TFLITE_DCHECK_EQ(shape.Dims(axis), MatchingDim(rest...));
    return shape.Dims(axis);
}

inline int MatchingFlatSize(const RuntimeShape &shape) {
    return shape.FlatSize();
}

template <typename... Rest> int MatchingFlatSize(const RuntimeShape &shape, const Rest &...rest) {
    TFLITE_DCHECK_EQ(shape.FlatSize(), MatchingFlatSize(rest...));
    return shape.FlatSize();
}

template <typename... Shapes> int MatchingElementsSize(const Shapes &...shapes) {
    return MatchingFlatSize(shapes...);
}

} // namespace tflite

#endif
