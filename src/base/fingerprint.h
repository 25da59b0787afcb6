// FarmHash's Fingerprint64, whose value for given bytes is fixed for ever.

#ifndef MIDGE_BASE_FINGERPRINT_H
#define MIDGE_BASE_FINGERPRINT_H

#include "base/common.h"

// Keys of fewer than four bytes have a formula of their own, which nothing here needs.
uint64_t midge_fingerprint(const uint8_t *key, size_t size);

#endif
