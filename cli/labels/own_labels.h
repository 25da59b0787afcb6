// The labels in the ZIP archive that ends a model's file.

#ifndef MIDGE_CLI_LABELS_OWN_LABELS_H
#define MIDGE_CLI_LABELS_OWN_LABELS_H

#include "labels/labels.h"
#include "session.h"

typedef struct own_labels {
    struct zip *archive;
    size_t bytes_left; // Of MAX_LABEL_BYTES, which all the lists share.
    size_t output_count;
    label_file *by_output; // Those that the metadata names.
    label_file common;     // Without metadata, those that the archive seems to hold.
} own_labels;

// A fault is reported, and leaves those labels out: the model is still of use without them.
void own_labels_unpack(const cli_session *session, own_labels *self);
void own_labels_free(own_labels *self); // Accepts a cleared one, as does own_labels_of.

// Empty if the output has none.
label_file *own_labels_of(own_labels *self, size_t output);

#endif
