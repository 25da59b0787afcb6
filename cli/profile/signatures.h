// A model's signatures: the key of each, and the names of its inputs and outputs.

#ifndef MIDGE_CLI_PROFILE_SIGNATURES_H
#define MIDGE_CLI_PROFILE_SIGNATURES_H

#include "format/tflite.h"
#include "json.h"

// Prints nothing if there are none.
void signatures_print(midge_file file);

json_t *signatures_json(midge_file file);

#endif
