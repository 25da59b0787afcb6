// A pool of threads for parallel loops. Between loops its workers spin briefly, and then sleep.

#ifndef MIDGE_OS_POOL_H
#define MIDGE_OS_POOL_H

#include "base/parallel.h"
#include "midge/midge.h"

// `threads` includes the thread that will call parallel->run.
midge_status midge_pool_create(uint32_t threads, midge_parallel **parallel, midge_error *error);

void midge_pool_free(midge_parallel *parallel); // Accepts NULL.

#endif
