// Writes what an interpreter on a device needs for one model: the file, and options that list only
// the registrations that the model uses.

#ifndef MIDGE_CODEGEN_INTERPRETED_H
#define MIDGE_CODEGEN_INTERPRETED_H

#include "codegen/writer.h"

midge_status midge_write_for_interpreter(midge_writer *out);

#endif
