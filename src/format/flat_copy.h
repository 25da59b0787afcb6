// Copying a table of one FlatBuffer, and all that it refers to, into another.

#ifndef MIDGE_FORMAT_FLAT_COPY_H
#define MIDGE_FORMAT_FLAT_COPY_H

#include "format/flat_writer.h"

typedef struct midge_flat_copy {
    const midge_schema *schema;
    uint32_t kind;     // The table's number in the schema.
    midge_table table; // Already verified. If it is absent, the copy has only the changes.
    // These take the place of the table's own fields.
    const midge_flat_value *changes;
    size_t change_count;
} midge_flat_copy;

// Fields that are newer than the schema are left out.
midge_flat_ref midge_flat_copy_table(midge_flat_writer *out, const midge_flat_copy *copy);

#endif
