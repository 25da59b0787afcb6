// A view of a node that also reads the options of builtins, by their names in the schema.

#ifndef MIDGE_BACKENDS_FOREIGN_BUILTIN_OPTIONS_H
#define MIDGE_BACKENDS_FOREIGN_BUILTIN_OPTIONS_H

#include "backends/foreign/operation.h"

midge_node_view midge_view_with_builtin_options(const midge_graph *graph, uint32_t index,
                                                midge_node *node);

#endif
