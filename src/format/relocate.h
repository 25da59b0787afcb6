// A relocated model is a copy in memory whose buffers point to the data of another model.
//
// A .tflite buffer may lie outside the FlatBuffer, at a 64-bit offset from the model's start. In a
// relocated model, that offset is the distance to the other model's data. It wraps around if the
// data is at a lower address.

#ifndef MIDGE_FORMAT_RELOCATE_H
#define MIDGE_FORMAT_RELOCATE_H

#include "base/memory.h"
#include "format/flat_writer.h"
#include "format/tflite.h"

// Writes a table for each buffer of `file`, and always the empty buffer 0. The new model's address
// is not known yet, so each table holds an address, which midge_write_relocated turns into an
// offset.
midge_flat_list midge_write_buffer_addresses(midge_flat_writer *out, midge_file file);

// Adds one more such buffer.
void midge_append_buffer_address(midge_flat_writer *out, midge_flat_list *buffers,
                                 const uint8_t *bytes, uint64_t size);

typedef struct midge_relocation {
    // Writes the model's root table. It is called again with more room if `out` gets full.
    midge_status (*write)(void *argument, midge_flat_writer *out, midge_flat_ref *root);
    void *argument;
    uint64_t first_room;
    size_t old_bytes;     // The size of the old model, which bounds that of the new one.
    midge_memory *memory; // The new model goes in its lasting stack.
} midge_relocation;

// Writes and checks a relocated model. Fails with MIDGE_ERROR_UNSUPPORTED if it is too large.
midge_status midge_write_relocated(const midge_relocation *relocation, midge_file *file,
                                   midge_error *error);

// Whether a copy of an operator would lose a field of its options that is newer than Midge.
bool midge_has_newer_options(midge_table node);

#endif
