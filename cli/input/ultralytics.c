#include "input/ultralytics.h"

#include <stdlib.h>

#include "input/archive.h"
#include "text.h"

enum { MAX_DESCRIPTION_BYTES = 64 << 20 };

// The exporter's description of the model gives its own name as the author.
static bool names_ultralytics(zip_t *archive, const char *path, const char *name) {
    midge_mapping file;
    const cli_status status = archive_extract(archive, path, name, MAX_DESCRIPTION_BYTES, &file);
    char *text = reallocate(file.bytes, file.size + 1, 1);
    text[file.size] = '\0';
    const bool is_named = status == CLI_OK && text_has(text, "ultralytics");
    free(text);
    return is_named;
}

// Earlier exports have a Python dictionary in temp_meta.txt, where later ones have JSON.
bool ultralytics_made(const midge_model *model, const char *path) {
    zip_t *archive = archive_of_model(model);
    if (!archive)
        return false;
    const char *name;
    zip_uint64_t i = 0;
    while ((name = zip_get_name(archive, i, 0)) && !text_has(name, "metadata.json") &&
           !text_has(name, "temp_meta.txt"))
        i++;
    const bool is_theirs = name && names_ultralytics(archive, path, name);
    zip_discard(archive);
    return is_theirs;
}
