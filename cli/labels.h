// A label file: the name of one class on each line that is not blank, perhaps after its index.

#ifndef MIDGE_CLI_LABELS_H
#define MIDGE_CLI_LABELS_H

#include "os/os.h"
#include "status.h"

enum { MAX_LABEL_BYTES = 64 << 20 };

typedef struct label_list {
    char *text;         // What the names point into.
    const char **names; // NULL for an index that the file skips.
    size_t count;
    const char *source; // The file's name.
} label_list;

// These take a cleared list. Call labels_free even if they fail.
cli_status labels_read(const char *path, label_list *labels);
cli_status labels_parse(midge_mapping file, const char *source, label_list *labels);

// Takes the "names" of an object such as {"names": {"0": "cat"}}, which Ultralytics writes. Without
// them the list stays empty.
cli_status labels_parse_json(midge_mapping file, const char *source, label_list *labels);

void labels_free(label_list *labels);

// NULL if the class has no name.
static inline const char *labels_name(const label_list *labels, size_t index) {
    return index < labels->count ? labels->names[index] : NULL;
}

#endif
