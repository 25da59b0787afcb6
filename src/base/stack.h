// Planning must fit the stack of a small task, which tests/firmware/test_start.py checks.

#ifndef MIDGE_BASE_STACK_H
#define MIDGE_BASE_STACK_H

// Keeps a function out of its caller, so that its locals are off the stack during the caller's
// other calls.
#if defined(__GNUC__)
#define MIDGE_OWN_FRAME __attribute__((noinline))
#else
#define MIDGE_OWN_FRAME
#endif

#endif
