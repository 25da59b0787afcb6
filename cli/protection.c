#include "protection.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/sort.h"
#include "bundle.h"
#include "input/pixels.h"
#include "os/os.h"

typedef struct {
    dev_t device;
    ino_t inode;
} file_id;

static struct {
    file_id *items;
    size_t count;
    bool is_sorted;
} sources;

static int by_id(const void *left, const void *right) {
    const file_id *a = left;
    const file_id *b = right;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return MIDGE_COMPARE(a->inode, b->inode);
}

void protection_add(const char *path) {
    struct stat facts;
    if (!path || (strcmp(path, "-") != 0 ? stat(path, &facts) : fstat(STDIN_FILENO, &facts)) != 0 ||
        !S_ISREG(facts.st_mode))
        return;
    sources.items = make_room(sources.items, sources.count, sizeof *sources.items);
    sources.items[sources.count++] = (file_id){facts.st_dev, facts.st_ino};
    sources.is_sorted = false;
}

bool protection_covers(const char *path) {
    struct stat facts;
    if (sources.count == 0 || stat(path, &facts) != 0)
        return false;
    if (!sources.is_sorted)
        qsort(sources.items, sources.count, sizeof *sources.items, by_id);
    sources.is_sorted = true;
    return bsearch(&(file_id){facts.st_dev, facts.st_ino}, sources.items, sources.count,
                   sizeof *sources.items, by_id) != NULL;
}

void protection_end(void) {
    free(sources.items);
}

static bool has_at(midge_mapping file, size_t offset, const char *signature) {
    return file.size >= offset + strlen(signature) &&
           !memcmp((const char *)file.bytes + offset, signature, strlen(signature));
}

static bool is_earlier_drawing(midge_mapping file) {
    for (size_t offset = 0; offset < file.size; offset++) {
        if (has_at(file, offset, PIXELS_DRAWING_MARK))
            return true;
    }
    return false;
}

// Describes an existing file that the option could not have written, such as "a model", or returns
// NULL. This catches `--draw *.jpg`, where the shell makes the first photo the option's value.
static const char *find_foreign_kind(const char *path, bool is_drawing) {
    midge_mapping file;
    if (midge_os_map(path, &file, NULL))
        return NULL;
    const image_format image = pixels_format(file);
    const char *kind = NULL;
    if (has_at(file, 4, "TFL3"))
        kind = "a model";
    else if (has_at(file, 0, "\x93NUMPY") || has_at(file, 0, "PK\3\4") || is_bundle(path))
        kind = "tensors or an archive";
    else if (has_at(file, 8, "WAVE") || has_at(file, 0, "fLaC") || has_at(file, 0, "OggS") ||
             has_at(file, 0, "ID3") || has_at(file, 8, "AIF"))
        kind = "a sound";
    else if (image.is_enabled &&
             !(is_drawing && !strcmp(image.name, "PNG") && is_earlier_drawing(file)))
        kind = "an image";
    midge_os_unmap(file);
    return kind;
}

static void protect_model(const char *path) {
    char *bundle = path ? bundle_in_path(path) : NULL;
    protection_add(bundle ? bundle : path);
    free(bundle);
}

cli_status protection_start(const cli_options *options) {
    protect_model(options->model);
    protect_model(options->against);
    const char *const read[] = {options->labels, options->custom_operators, options->delegate};
    for (size_t i = 0; i < MIDGE_COUNT(read); i++)
        protection_add(read[i]);
    for (size_t i = 0; i < options->input_count; i++)
        protection_add(options->inputs[i]);

    const char *const written[] = {options->draw, options->output, options->trace,
                                   options->benchmark.profiling_output_csv_file};
    for (size_t i = 0; i < MIDGE_COUNT(written); i++) {
        if (!written[i])
            continue;
        if (protection_covers(written[i]))
            return fail_usage("writing %s would replace a file that is read", written[i]);
        const char *kind = find_foreign_kind(written[i], i == 0);
        if (kind)
            return fail_usage(
                "writing %s would replace %s: choose another name, or remove it first", written[i],
                kind);
    }
    return CLI_OK;
}
