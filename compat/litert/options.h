// What a LiteRtOptions holds.

#ifndef MIDGE_LITERT_OPTIONS_H
#define MIDGE_LITERT_OPTIONS_H

#include "litert/c/litert_options.h"

struct LiteRtOptionsT {
    LiteRtHwAcceleratorSet accelerators;
    LiteRtOpaqueOptions opaque;
    // LiteRT's C++ wrappers do not call a function to set weight loaders and some custom operators.
    // They write to the later members of LiteRT's own struct, of 168 bytes, which land here.
    uintptr_t written_by_wrappers[32];
};

// Fails if the wrappers have set any of those, since Midge has none of them.
LiteRtStatus lrt_check_wrapper_options(LiteRtOptions options);

#endif
