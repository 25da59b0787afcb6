// The labels in the ZIP archive that ends a model's file.

#ifndef MIDGE_CLI_LABELS_OWN_LABELS_H
#define MIDGE_CLI_LABELS_OWN_LABELS_H

#include "labels/labels.h"
#include "session.h"

typedef struct own_labels {
    struct zip *archive;
    size_t bytes_left; // What remains of MAX_LABEL_BYTES, which all the lists share.
    size_t output_count;
    label_file *by_output; // For each output, the labels that the metadata names.
    label_file common;     // For a model without metadata, the labels found in the archive.
} own_labels;

// Reports any error and skips those labels, since the model is still useful without them.
void own_labels_unpack(const cli_session *session, own_labels *self);
void own_labels_free(own_labels *self); // Accepts a zeroed struct, as does own_labels_of.

// Empty if the output has none.
label_file *own_labels_of(own_labels *self, size_t output);

#endif
