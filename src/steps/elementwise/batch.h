// Loads and stores integers of any type as int32, a batch at a time. A step that supports many
// types then needs only one arithmetic loop, with no test of the type inside it.

#ifndef MIDGE_STEPS_ELEMENTWISE_BATCH_H
#define MIDGE_STEPS_ELEMENTWISE_BATCH_H

#include "base/type.h"

enum { MIDGE_BATCH = 32 };

// Elements `first` to `first + count` of an array, whose type's values all fit int32.
typedef struct midge_batch {
    size_t first;
    size_t count; // 0 past the last batch.
} midge_batch;

// for (midge_batch at = midge_batch_from(0, end); at.count; at = midge_batch_after(at, end))
static inline midge_batch midge_batch_from(size_t first, size_t end) {
    return (midge_batch){first, MIDGE_MIN(end - first, MIDGE_BATCH)};
}

static inline midge_batch midge_batch_after(midge_batch batch, size_t end) {
    return midge_batch_from(batch.first + batch.count, end);
}

void midge_batch_load(midge_batch batch, midge_type type, const void *array, int32_t *values);

// Saturates to the type. Elements smaller than a byte must be stored in order.
void midge_batch_store(midge_batch batch, midge_type type, void *array, const int32_t *values);

#endif
