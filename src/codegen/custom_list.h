// The list of custom operators that firmware is planned with and built with. It is the user's own,
// or for a model from Vela it may be one with just Midge's Ethos-U operator.

#ifndef MIDGE_CODEGEN_CUSTOM_LIST_H
#define MIDGE_CODEGEN_CUSTOM_LIST_H

#include "codegen/writer.h"

// Whether the firmware has Midge's list, and so needs midge/ethos_u.h.
bool midge_lists_ethos_u(const midge_firmware *firmware);

// Prints the list if it is Midge's. Returns the name of the list.
const char *midge_print_custom_list(const midge_writer *out);

#endif
