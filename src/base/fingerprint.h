// FarmHash's Fingerprint64, whose value for given bytes is fixed for ever.

#ifndef MIDGE_BASE_FINGERPRINT_H
#define MIDGE_BASE_FINGERPRINT_H

#include "base/common.h"

// `size` must be at least 4. FarmHash has another formula for shorter keys, which Midge does not
// need.
uint64_t midge_fingerprint(const uint8_t *key, size_t size);

#endif
