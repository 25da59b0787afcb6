// ZIP archives, through libzip: a .npz file, or the files that follow a model.

#ifndef MIDGE_CLI_INPUT_ARCHIVE_H
#define MIDGE_CLI_INPUT_ARCHIVE_H

#include <zip.h>

#include "os/os.h"
#include "status.h"

// NULL if the bytes do not end in a whole archive. They must outlive it. Close it with zip_discard.
zip_t *archive_open(const void *bytes, size_t size);

// Opens the archive that ends a model's file, in the same way.
zip_t *archive_of_model(const midge_model *model);

// `path` is the archive's, for messages. The caller frees `content->bytes`, even on failure.
cli_status archive_extract(zip_t *archive, const char *path, const char *name, size_t max_size,
                           midge_mapping *content);

// Extracts one file, such as "metadata.json", from a model's archive. If the model has no such
// file, it succeeds and `content->bytes` is NULL.
cli_status archive_extract_from_model(const midge_model *model, const char *path, const char *name,
                                      size_t max_size, midge_mapping *content);

#endif
