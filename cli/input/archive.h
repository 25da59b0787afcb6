// ZIP archives, through libzip: a .npz file, a bundle, or the files that follow a model.

#ifndef MIDGE_CLI_INPUT_ARCHIVE_H
#define MIDGE_CLI_INPUT_ARCHIVE_H

#include <zip.h>

#include "os/os.h"
#include "status.h"

// Returns NULL unless the bytes end in a complete archive. The bytes must outlive the result, which
// is closed with zip_discard.
zip_t *archive_open(const void *bytes, size_t size);

// Like archive_open, for the archive appended to a model's file.
zip_t *archive_of_model(const midge_model *model);

// `path` is the archive's, for messages. The caller frees `content->bytes`, even on failure.
cli_status archive_extract(zip_t *archive, const char *path, const char *name, size_t max_size,
                           midge_mapping *content);

// Extracts one file, such as "metadata.json", from a model's archive. If the model has no such
// file, it succeeds and `content->bytes` is NULL.
cli_status archive_extract_from_model(const midge_model *model, const char *path, const char *name,
                                      size_t max_size, midge_mapping *content);

#endif
