// Tensors as the command shows them, and their elements as the real numbers they stand for.

#ifndef MIDGE_CLI_TENSOR_H
#define MIDGE_CLI_TENSOR_H

#include "base/type.h"
#include "json.h"

enum {
    INTEGER_TYPES = MIDGE_SET_SIGNED | MIDGE_SET(MIDGE_UINT8) | MIDGE_SET(MIDGE_UINT16) |
                    MIDGE_SET(MIDGE_UINT32) | MIDGE_SET(MIDGE_UINT64),
    REAL_TYPES = INTEGER_TYPES | MIDGE_SET(MIDGE_BOOL) | MIDGE_SET_REAL,
};

// Converters leave scales on some float tensors, where they mean nothing.
static inline bool tensor_is_quantized(const midge_tensor *tensor) {
    return midge_type_in(tensor->type, INTEGER_TYPES) && tensor->scale > 0;
}

static inline bool tensor_is_plain_integer(const midge_tensor *tensor) {
    return midge_type_in(tensor->type, INTEGER_TYPES) && !tensor_is_quantized(tensor);
}

typedef struct real_range {
    double min;
    double max;
} real_range;

// Returns an integer type's range, limited to 32 bits so that both ends are exact as doubles.
real_range integer_range(midge_type type);

// An element of a tensor with one of the REAL_TYPES, dequantised.
double tensor_real(const midge_tensor *tensor, size_t index);

// Stores a real value in an element, with quantising, rounding and saturation.
void tensor_set_real(const midge_tensor *tensor, size_t index, double real);

// These two do the same for `count` elements from `first` on, and are faster.
enum { TENSOR_BLOCK = 1024 }; // A good count.
void tensor_reals(const midge_tensor *tensor, size_t first, size_t count, double *reals);
void tensor_set_reals(const midge_tensor *tensor, size_t first, size_t count, const double *reals);

// The reals that a quantised tensor can hold, widened at each end. For any other, all reals.
real_range tensor_real_range(const midge_tensor *tensor, int extra_steps);

// Whether equal bytes in the two tensors stand for equal numbers.
static inline bool tensor_has_same_format(const midge_tensor *a, const midge_tensor *b) {
    return a->type == b->type && (midge_type_in(a->type, MIDGE_SET_REAL) ||
                                  (a->scale == b->scale && a->zero_point == b->zero_point));
}

// Gives `to` the values of `from`, which has the same shape. They must have the same format, or
// REAL_TYPES. Returns how many values were more than a step outside the range of a quantised `to`.
size_t tensor_convert(const midge_tensor *from, const midge_tensor *to);

// Fills a tensor of one of the REAL_TYPES with uniform random values, the same ones each time.
// `range` is of stored values, not dequantised ones.
void tensor_randomize(const midge_tensor *tensor, real_range range);

// Prints a line such as "output 0  scores  int8 [1, 10]  scale 0.00390625, zero point -128".
void tensor_print(const char *role, size_t position, const midge_tensor *tensor);

// Returns a JSON object with the facts that tensor_print shows, for the caller to add to.
json_t *tensor_json(const midge_tensor *tensor);

#endif
