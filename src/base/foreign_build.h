// Included first in sources that users build with their own compiler flags.

#ifndef MIDGE_BASE_FOREIGN_BUILD_H
#define MIDGE_BASE_FOREIGN_BUILD_H

// Turn off fused multiply-add. It rounds differently, and even some integer results are computed
// through floats.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("fp-contract=off")
#else
#pragma STDC FP_CONTRACT OFF
#endif

// -ffast-math, which -Ofast turns on, also changes rounding, and assumes that there is no NaN or
// infinity. GCC can turn it off from here, but Clang cannot on every target.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("no-fast-math")
#elif defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "Midge gives wrong results with -ffast-math or -Ofast: build its files without them"
#endif

// With Helium, the assembler of binutils 2.40 mistakes a conditional VCVT for another instruction.
#if defined(__GNUC__) && !defined(__clang__) && defined(__ARM_FEATURE_MVE)
#pragma GCC optimize("no-if-conversion2")
#endif

// For a Cortex-M0 or M23, GCC 12 may free a function's stack by popping it into spare registers,
// while the caller assumes that the function leaves those registers alone.
#if defined(__GNUC__) && !defined(__clang__) && defined(__thumb__) && !defined(__thumb2__)
#pragma GCC optimize("no-ipa-ra")
#endif

#endif
