// Reading YAML, through LibYAML, into the values that Jansson gives for JSON.

#ifndef MIDGE_CLI_LABELS_YAML_TREE_H
#define MIDGE_CLI_LABELS_YAML_TREE_H

#include "json.h"
#include "labels/span.h"

// A scalar becomes an integer if it is written as one, and otherwise a string, so that a class
// called "no" keeps its name. An alias becomes null. The caller frees `root`, even on failure.
cli_status yaml_tree_read(span text, const char *path, json_t **root);

#endif
