// An output that does not depend on some inputs must keep its value when they become outliers.

#ifndef MIDGE_TESTS_FUZZ_LOCALITY_H
#define MIDGE_TESTS_FUZZ_LOCALITY_H

#include "subject.h"

// The reference shows which outputs NaN reaches, so no node may turn floats into integers. It
// resets the state of both.
void check_locality(subject *reference, subject *cpu, uint64_t seed, int milliseconds);

#endif
