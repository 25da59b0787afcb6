// Labels in a JSON or YAML document.

#ifndef MIDGE_CLI_LABELS_LABEL_TREE_H
#define MIDGE_CLI_LABELS_LABEL_TREE_H

#include "json.h"
#include "labels/label_list.h"

// Whether the document keeps its labels under a key, such as "names" or "id2label".
bool label_tree_has_key(json_t *root);

// Reads the list or map under such a key, or else the whole document.
cli_status label_tree_read(json_t *root, label_list *labels);

#endif
