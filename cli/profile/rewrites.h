// What the passes have done to a model, for `midge info`.

#ifndef MIDGE_CLI_PROFILE_REWRITES_H
#define MIDGE_CLI_PROFILE_REWRITES_H

#include "json.h"

// An object from the name of each pass to the numbers of the nodes that it has changed or removed.
json_t *rewrites_json(const midge_interpreter *interpreter, uint32_t node_count);

// Prints a line for each pass with its count of nodes, and their numbers too if `lists_nodes`.
void rewrites_print(const midge_interpreter *interpreter, uint32_t node_count, bool lists_nodes);

#endif
