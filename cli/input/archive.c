#include "input/archive.h"

#include <string.h>

#include "runtime/heap/inspect.h"

// The records that end an archive: their sizes, and where their fields are.
enum { END_SIZE = 22, END_DIRECTORY_SIZE = 12, END_DIRECTORY_OFFSET = 16, MAX_COMMENT = 65535 };
enum { END64_SIZE = 56, LOCATOR_SIZE = 20, LOCATOR_END64_OFFSET = 8 };

static uint64_t little_endian(const uint8_t *bytes, size_t count) {
    uint64_t value = 0;
    while (count--)
        value = value << 8 | bytes[count];
    return value;
}

// Computes the archive's origin from one record's real `position` and its stated `offset`.
static size_t origin_from(size_t position, uint64_t offset) {
    return offset <= position ? position - (size_t)offset : 0;
}

// Finds the byte from which the archive counts its offsets, since libzip assumes byte 0. After `cat
// model.tflite labels.zip`, that is the first byte after the model.
static size_t find_origin(const uint8_t *bytes, size_t size) {
    for (size_t tail = END_SIZE; tail <= MIDGE_MIN(size, END_SIZE + MAX_COMMENT); tail++) {
        const size_t end = size - tail;
        if (memcmp(bytes + end, "PK\5\6", 4) != 0)
            continue;
        if (end >= END64_SIZE + LOCATOR_SIZE && !memcmp(bytes + end - LOCATOR_SIZE, "PK\6\7", 4))
            return origin_from(end - LOCATOR_SIZE - END64_SIZE,
                               little_endian(bytes + end - LOCATOR_SIZE + LOCATOR_END64_OFFSET, 8));
        return origin_from(end, little_endian(bytes + end + END_DIRECTORY_OFFSET, 4) +
                                    little_endian(bytes + end + END_DIRECTORY_SIZE, 4));
    }
    return 0;
}

zip_t *archive_open(const void *bytes, size_t size) {
    zip_source_t *source = zip_source_buffer_create(bytes, size, 0, NULL);
    zip_t *archive = source ? zip_open_from_source(source, ZIP_RDONLY, NULL) : NULL;
    if (!archive)
        zip_source_free(source);
    return archive;
}

zip_t *archive_of_model(const midge_model *model) {
    const uint8_t *bytes = midge_model_bytes(model);
    const size_t size = midge_model_size(model);
    const size_t origin = find_origin(bytes, size);
    return archive_open(bytes + origin, size - origin);
}

cli_status archive_extract(zip_t *archive, const char *path, const char *name, size_t max_size,
                           midge_mapping *content) {
    *content = (midge_mapping){NULL, 0};
    zip_stat_t facts;
    zip_file_t *file = zip_stat(archive, name, 0, &facts) ? NULL : zip_fopen(archive, name, 0);
    if (!file)
        return fail("%s: cannot extract %s: %s", path, name, zip_strerror(archive));

    cli_status status = CLI_OK;
    if (facts.size > max_size) {
        status = fail("%s: %s is past the limit of %zu bytes", path, name, max_size);
    } else {
        *content = (midge_mapping){allocate(facts.size, 1), facts.size};
        // libzip checks the CRC only when a read reaches the end, so try to read one more byte.
        if (zip_fread(file, content->bytes, facts.size) != (zip_int64_t)facts.size ||
            zip_fread(file, &(char){0}, 1) != 0)
            status = fail("%s: %s is damaged (%s)", path, name, zip_file_strerror(file));
    }
    zip_fclose(file);
    return status;
}

cli_status archive_extract_from_model(const midge_model *model, const char *path, const char *name,
                                      size_t max_size, midge_mapping *content) {
    *content = (midge_mapping){NULL, 0};
    zip_t *archive = archive_of_model(model);
    if (!archive)
        return CLI_OK;
    const bool is_there = zip_name_locate(archive, name, 0) >= 0;
    const cli_status status =
        is_there ? archive_extract(archive, path, name, max_size, content) : CLI_OK;
    zip_discard(archive);
    return status;
}
