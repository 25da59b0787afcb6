// The files of a model, which another program may overwrite at any time. They form a list: the
// model's own file, and then any that hold its external weights.
//
// A small file is read into memory. Of a large one only the large buffers stay mapped, so it is
// always safe to describe the model. Code that reads its weights checks the file first.

#ifndef MIDGE_RUNTIME_HEAP_SOURCE_H
#define MIDGE_RUNTIME_HEAP_SOURCE_H

#include <stdatomic.h>

#include "format/tflite.h"
#include "os/os.h"

typedef struct midge_source {
    const void *bytes; // All of the file. A model in the caller's memory has only these three.
    size_t size;
    struct midge_source *next;
    void *copy;            // All of a small file.
    midge_mapping mapping; // The rest is for a large one.
    midge_file_status first_status;
    uint64_t sample_hash;
    atomic_uint harmless_change; // A hash of the last `changed` time that was found harmless.
    atomic_bool has_changed;
    char path[MIDGE_PATH_IN_MESSAGE + 1];
} midge_source;

// Takes a cleared source, and checks the model in the file. Close the source even if this fails.
midge_status midge_source_open(midge_source *source, const char *path, midge_file *file,
                               midge_error *error);

// Opens a file of weights, and adds it to the list.
midge_status midge_source_add(midge_source *source, const char *path, midge_source **added,
                              midge_error *error);

void midge_source_close_added(midge_source *source);

// The rest work on all the files of the list.

void midge_source_close(midge_source *source); // Accepts a cleared one.

// Whether an address lies in one of them.
bool midge_source_holds(const midge_source *source, const void *address);

// Gives back the memory of the mapped pages that have been read.
void midge_source_evict(const midge_source *source);

// Fails if a mapped file has changed, at one system call for each. Any thread may call it.
midge_status midge_source_check(midge_source *source, midge_error *error);

#endif
