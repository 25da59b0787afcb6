// Comes first in sources that are built with flags other than ours.

#ifndef MIDGE_BASE_FOREIGN_BUILD_H
#define MIDGE_BASE_FOREIGN_BUILD_H

// A fused multiply-add rounds differently, and some integer results pass through floats.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("fp-contract=off")
#else
#pragma STDC FP_CONTRACT OFF
#endif

// With Helium, the assembler of binutils 2.40 takes a conditional VCVT for another instruction.
#if defined(__GNUC__) && !defined(__clang__) && defined(__ARM_FEATURE_MVE)
#pragma GCC optimize("no-if-conversion2")
#endif

#endif
