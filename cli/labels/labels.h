// A label file in any of its formats, and whether its names fit a model's classes.

#ifndef MIDGE_CLI_LABELS_LABELS_H
#define MIDGE_CLI_LABELS_LABELS_H

#include "labels/label_list.h"
#include "os/os.h"

enum { MAX_LABEL_BYTES = 64 << 20 };

typedef enum label_origin {
    LABELS_FROM_USER,
    LABELS_IN_METADATA, // A file that the model's metadata names.
    LABELS_IN_ARCHIVE,  // A list in the model's archive that no metadata refers to.
    LABELS_IN_SETTINGS, // A document in the model's archive, which need not have any labels.
} label_origin;

typedef struct label_file {
    // Two interpretations of the file. The second, unless empty, leaves out lines that look like
    // titles or comments. The model's number of classes decides between them.
    label_list readings[2];
    bool is_by_line; // Line n is class n, even if it is blank.
} label_file;

// `file` must be zeroed, and is left empty on failure. `bytes` holds at most MAX_LABEL_BYTES.
cli_status labels_read(const char *path, label_file *file);
cli_status labels_parse(midge_mapping bytes, const char *source, label_origin origin,
                        label_file *file);

void labels_free(label_file *file);

// Returns the reading that has exactly one name for each class, or NULL.
const label_list *labels_fitting(const label_file *file, size_t classes);

// Reports that no reading fits this many classes, and what may be the cause.
cli_status labels_refuse_count(const label_file *file, size_t classes);

// For a model that does not say how many classes it has. Fails if the file has an ambiguity that
// only the number of classes could resolve.
cli_status labels_check_certain(const label_file *file);

#endif
