// The functions of LiteRT that Midge lacks. Each ignores its arguments, prints a message and
// returns kLiteRtStatusErrorUnsupported. The public headers leave them out, so that a program which
// needs one finds out when it is compiled.

#ifndef MIDGE_LITERT_UNSUPPORTED_H
#define MIDGE_LITERT_UNSUPPORTED_H

#include "litert/c/litert_common.h"

#define UNSUPPORTED(name) LITERT_CAPI_EXPORT LiteRtStatus name(void);
#include "unsupported.def"
#undef UNSUPPORTED

#endif
