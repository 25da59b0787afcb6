// The back end that runs every operator, in plain C. Its registrations are defined beside the
// operators.

#ifndef MIDGE_BACKENDS_REFERENCE_REFERENCE_H
#define MIDGE_BACKENDS_REFERENCE_REFERENCE_H

#include "plan/backend.h"

extern const midge_backend midge_reference_backend;

#endif
