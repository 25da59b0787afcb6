// Prints a step's parameters: as named fields for the commonest kinds of step, and as uint32_t
// words for the rest.

#ifndef MIDGE_CODEGEN_PARAMS_H
#define MIDGE_CODEGEN_PARAMS_H

#include "codegen/writer.h"

// Declares the member `params`.
void midge_declare_params(const midge_writer *out, const midge_step_kind *kind, size_t bytes);

// Prints the initialiser of `params`, without the braces.
void midge_print_params(const midge_writer *out, const midge_step *step, size_t bytes);

#endif
