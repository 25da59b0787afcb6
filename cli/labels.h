// A label file: the name of one class on each line that is not blank.

#ifndef MIDGE_CLI_LABELS_H
#define MIDGE_CLI_LABELS_H

#include "status.h"

typedef struct label_list {
    char *text; // What the names point into.
    const char **names;
    size_t count;
} label_list;

// Takes a cleared list. Call labels_free even if it fails.
cli_status labels_read(const char *path, label_list *labels);
void labels_free(label_list *labels);

#endif
