#include "archive.h"

zip_t *archive_open(const void *bytes, size_t size) {
    zip_source_t *source = zip_source_buffer_create(bytes, size, 0, NULL);
    zip_t *archive = source ? zip_open_from_source(source, ZIP_RDONLY, NULL) : NULL;
    if (!archive)
        zip_source_free(source);
    return archive;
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
        // Only a read that meets the end checks the CRC.
        if (zip_fread(file, content->bytes, facts.size) != (zip_int64_t)facts.size ||
            zip_fread(file, &(char){0}, 1) != 0)
            status = fail("%s: %s is damaged (%s)", path, name, zip_file_strerror(file));
    }
    zip_fclose(file);
    return status;
}
