// A compiled model: its header, its constants, and its plan as data for the run loop.

#ifndef MIDGE_CODEGEN_COMPILED_H
#define MIDGE_CODEGEN_COMPILED_H

#include "codegen/writer.h"

midge_status midge_write_compiled(midge_writer *out);

#endif
