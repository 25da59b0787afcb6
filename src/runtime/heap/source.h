// The files of a model, which another program may overwrite at any time. They form a list: the
// model's own file, and then any that hold its external weights.
//
// A small file is read into memory. In a large file, only the large buffers stay mapped and the
// rest is copied, so it is always safe to describe the model. Code that reads the weights must
// check the file first.

#ifndef MIDGE_RUNTIME_HEAP_SOURCE_H
#define MIDGE_RUNTIME_HEAP_SOURCE_H

#include <stdatomic.h>

#include "format/tflite.h"
#include "os/os.h"

typedef struct midge_source {
    // The file, or the part of it that was opened. A model in the caller's memory uses only
    // `bytes`, `size` and `next`.
    const void *bytes;
    size_t size;
    struct midge_source *next;
    void *copy;            // The contents of a small file.
    midge_mapping mapping; // This and the next four members are for a large file.
    midge_file_status first_status;
    uint64_t sample_hash;
    atomic_uint harmless_change; // A hash of the last `changed` time that was found harmless.
    atomic_bool has_changed;
    char path[MIDGE_PATH_IN_MESSAGE + 1];
} midge_source;

typedef struct midge_file_part {
    uint64_t offset;
    uint64_t size;
} midge_file_part;

// Opens a part of a file into a zeroed source, and checks the model. A NULL `part` is the whole
// file. Close the source even if this fails.
midge_status midge_source_open(midge_source *source, const char *path, const midge_file_part *part,
                               midge_file *file, midge_error *error);

// Opens a file of weights, and adds it to the list.
midge_status midge_source_add(midge_source *source, const char *path, midge_source **added,
                              midge_error *error);

void midge_source_close_added(midge_source *source);

// The functions below work on all the files in the list.

void midge_source_close(midge_source *source); // Accepts a zeroed source.

// Whether an address lies in one of the files.
bool midge_source_holds(const midge_source *source, const void *address);

// Gives back the memory of the mapped pages that have been read.
void midge_source_evict(const midge_source *source);

// Fails if a mapped file has changed. It costs one system call for each such file. Any thread may
// call it.
midge_status midge_source_check(midge_source *source, midge_error *error);

#endif
