// A TfLiteRegistration as one of Midge's custom operators.

#ifndef MIDGE_COMPAT_C_API_OPERATORS_H
#define MIDGE_COMPAT_C_API_OPERATORS_H

#include "c_api/options.h"
#include "format/tflite.h"
#include "midge/custom.h"

// Makes a list for the options of one TfLiteInterpreter, which ends with NULL and has those of the
// file's operators that the caller has registered. Returns NULL or the reason for a failure. Free
// the list either way, after the interpreters.
const char *tflite_resolve_operators(midge_file file, const TfLiteInterpreterOptions *options,
                                     const midge_custom_operator ***list);
void tflite_free_operators(const midge_custom_operator **list);

#endif
