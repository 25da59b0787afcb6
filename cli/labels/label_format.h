// Telling a label file's format, from its name and from how it starts.

#ifndef MIDGE_CLI_LABELS_LABEL_FORMAT_H
#define MIDGE_CLI_LABELS_LABEL_FORMAT_H

#include "labels/span.h"
#include "status.h"

typedef enum label_format {
    FORMAT_TEXT, // A list, or a table that can be recognised only from its content.
    FORMAT_TABLE,
    FORMAT_JSON,
    // Starts with [ or {. Python's printed lists and dictionaries parse as YAML.
    FORMAT_JSON_OR_YAML,
    FORMAT_YAML,
    FORMAT_UNREAD,
} label_format;

// For FORMAT_UNREAD, `description` is set to a phrase such as "XML or HTML".
label_format label_format_of(const char *path, span text, const char **description);

#endif
