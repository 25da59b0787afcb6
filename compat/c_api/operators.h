// Wraps a TfLiteRegistration or a TfLiteOperator as a Midge custom operator.

#ifndef MIDGE_COMPAT_C_API_OPERATORS_H
#define MIDGE_COMPAT_C_API_OPERATORS_H

#include "c_api/options.h"
#include "format/tflite.h"
#include "midge/custom.h"

// Builds the NULL-terminated `custom_operators` list for one TfLiteInterpreter: the file's
// operators that the caller has registered in `options`. Returns NULL, or the reason for a failure.
// In both cases, free the list after the interpreters that use it.
const char *tflite_resolve_operators(midge_file file, const TfLiteInterpreterOptions *options,
                                     const midge_custom_operator ***list);
void tflite_free_operators(const midge_custom_operator **list);

#endif
