#include "bundle.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "input/archive.h"
#include "json.h"
#include "paths.h"
#include "text.h"

enum { MOST_DEPTH = 4, MOST_MODELS = 256, MOST_UNPACKED_BYTES = 1 << 30 };

// Recognising -------------------------------------------------------------------------------------

// MediaPipe aligns each entry's data by putting up to four zeros before its header.
static size_t count_padding(const uint8_t *bytes, size_t size) {
    size_t zeros = 0;
    while (zeros < MIDGE_MIN(size, 4) && bytes[zeros] == 0)
        zeros++;
    return zeros;
}

static bool starts_as_archive(const char *path) {
    uint8_t start[8];
    return midge_read_part(path, 0, sizeof start, start, NULL, NULL) == MIDGE_OK &&
           !memcmp(start + count_padding(start, sizeof start), "PK\3\4", 4);
}

// The archive's offsets may or may not count the first padding. Any other origin would be that of
// an archive inside it, which is what a file that is cut short ends with.
static zip_t *open_padded(midge_mapping file) {
    const uint8_t *bytes = file.bytes;
    const size_t padding = count_padding(bytes, file.size);
    zip_t *archive = archive_open(bytes, file.size);
    return archive || !padding ? archive : archive_open(bytes + padding, file.size - padding);
}

bool is_bundle(const char *path) {
    midge_mapping file;
    if (!starts_as_archive(path) || midge_os_map(path, &file, NULL))
        return false;
    zip_t *archive = open_padded(file);
    const bool is_language_model =
        archive && zip_name_locate(archive, "TF_LITE_PREFILL_DECODE", ZIP_FL_NOCASE) >= 0;
    if (archive)
        zip_discard(archive);
    midge_os_unmap(file);
    return !is_language_model;
}

char *bundle_in_path(const char *path) {
    char *file = text_copy(path);
    struct stat facts;
    while (stat(file, &facts) != 0 && errno == ENOTDIR && strchr(file, '/'))
        *strrchr(file, '/') = '\0';
    if (is_bundle(file))
        return file;
    free(file);
    return NULL;
}

// Searching ---------------------------------------------------------------------------------------

typedef struct {
    char *path; // It starts with the bundle's.
    uint64_t bytes;
} bundled_model;

typedef struct {
    const char *wanted; // The path of a model to extract, or NULL.
    midge_mapping *content;
    size_t bytes_left; // What may still be unpacked.
    bundled_model models[MOST_MODELS];
    size_t count;
} bundle_search;

static bool has_extension(const char *name, const char *extension) {
    const char *dot = strrchr(name, '.');
    return dot && !strcasecmp(dot, extension);
}

static cli_status unpack(bundle_search *self, zip_t *archive, const char *path, const char *name,
                         midge_mapping *content) {
    const cli_status status = archive_extract(archive, path, name, self->bytes_left, content);
    self->bytes_left -= content->size;
    return status;
}

static cli_status add_model(bundle_search *self, zip_t *archive, const char *path,
                            const zip_stat_t *entry) {
    if (self->count == MOST_MODELS)
        return fail("%s: a bundle is limited to %d models", path, MOST_MODELS);
    bundled_model *model = &self->models[self->count++];
    *model = (bundled_model){paths_join(path, entry->name), entry->size};
    if (!self->wanted || self->content->bytes || strcmp(model->path, self->wanted) != 0)
        return CLI_OK;
    return unpack(self, archive, path, entry->name, self->content);
}

// NOLINTNEXTLINE(misc-no-recursion): MOST_DEPTH bounds it.
static cli_status search_archive(bundle_search *self, midge_mapping file, const char *path,
                                 int depth) {
    if (depth > MOST_DEPTH)
        return fail("%s: bundles may nest only %d deep", path, MOST_DEPTH);
    zip_t *archive = open_padded(file);
    if (!archive)
        return fail("%s: the zip archive is cut short, or its directory is damaged", path);
    cli_status status = CLI_OK;
    zip_stat_t entry;
    for (zip_uint64_t i = 0; status == CLI_OK && !zip_stat_index(archive, i, 0, &entry); i++) {
        if (has_extension(entry.name, ".tflite"))
            status = add_model(self, archive, path, &entry);
        if (!has_extension(entry.name, ".task"))
            continue;
        midge_mapping inner;
        char *inner_path = paths_join(path, entry.name);
        status = unpack(self, archive, path, entry.name, &inner);
        if (status == CLI_OK)
            status = search_archive(self, inner, inner_path, depth + 1);
        free(inner_path);
        free(inner.bytes);
    }
    zip_discard(archive);
    return status;
}

static cli_status search_bundle(bundle_search *self, const char *bundle) {
    midge_mapping file;
    midge_error error;
    if (midge_os_map(bundle, &file, &error))
        return fail_with(&error);
    self->bytes_left = MOST_UNPACKED_BYTES;
    const cli_status status = search_archive(self, file, bundle, 1);
    midge_os_unmap(file);
    CLI_TRY(status);
    return self->count ? CLI_OK : fail("%s is a zip archive, but holds no .tflite model", bundle);
}

static void end_search(const bundle_search *self) {
    for (size_t i = 0; i < self->count; i++)
        free(self->models[i].path);
}

// Showing -----------------------------------------------------------------------------------------

static void print_models(const bundle_search *found, const char *bundle) {
    text_print(stdout, bundle);
    printf(": a bundle of %zu model%s\n\n%12s  model\n", found->count, text_plural(found->count),
           "bytes");
    for (size_t i = 0; i < found->count; i++) {
        printf("%12llu  ", (unsigned long long)found->models[i].bytes);
        text_print(stdout, found->models[i].path);
        putchar('\n');
    }
    printf("\nEvery command takes one of these paths as its MODEL.\n");
}

static json_t *bundle_json(const bundle_search *found, const char *bundle) {
    json_t *models = json_array();
    for (const bundled_model *model = found->models; model < found->models + found->count; model++)
        json_array_append_new(models, json_pack("{s:o, s:I}", "model", json_from_text(model->path),
                                                "file_bytes", (json_int_t)model->bytes));
    return json_pack("{s:o, s:o}", "model", json_from_text(bundle), "models", models);
}

cli_status bundle_info(const char *bundle, bool as_json) {
    bundle_search found = {0};
    const cli_status status = search_bundle(&found, bundle);
    if (status == CLI_OK && as_json)
        json_print(bundle_json(&found, bundle));
    else if (status == CLI_OK)
        print_models(&found, bundle);
    end_search(&found);
    return status;
}

static cli_status refuse_path(const bundle_search *found, const char *bundle) {
    char *list = NULL;
    size_t size;
    FILE *stream = open_memstream(&list, &size);
    for (size_t i = 0; stream && i < found->count; i++)
        fprintf(stream, "%s%s", i ? ", " : "", found->models[i].path);
    if (!stream || fclose(stream) != 0)
        exit_out_of_memory();
    const cli_status status =
        fail_usage("%s is %s: choose one of %s", found->wanted,
                   strcmp(found->wanted, bundle) ? "not a model of its bundle" : "a bundle", list);
    free(list);
    return status;
}

cli_status bundle_extract(const char *bundle, const char *path, midge_mapping *content) {
    *content = (midge_mapping){NULL, 0};
    bundle_search found = {path, content};
    cli_status status = search_bundle(&found, bundle);
    if (status == CLI_OK && !content->bytes)
        status = refuse_path(&found, bundle);
    end_search(&found);
    return status;
}
