#include "labels/own_labels.h"

#include <stdlib.h>

#include "detectors/ultralytics.h"
#include "input/archive.h"
#include "text.h"

static void unpack(own_labels *self, const char *path, const char *name, label_origin origin,
                   label_file *labels) {
    midge_mapping file;
    if (archive_extract(self->archive, path, name, self->bytes_left, &file) == CLI_OK)
        (void)labels_parse(file, name, origin, labels);
    self->bytes_left -= file.size;
    free(file.bytes);
}

// macOS adds a file such as "__MACOSX/._labels.txt" for each that it zips.
static bool is_label_file(const char *name) {
    const bool is_text = text_has(name, ".txt") || text_has(name, ".csv") ||
                         text_has(name, ".json") || text_has(name, ".yaml");
    return is_text && text_has(name, "label") && !text_has(name, "__macosx/");
}

static void unpack_unexplained(own_labels *self, const char *path) {
    const char *chosen = NULL;
    const char *name;
    for (zip_uint64_t i = 0; (name = zip_get_name(self->archive, i, 0)); i++) {
        const bool is_better = !chosen || (text_has(name, ".txt") && !text_has(chosen, ".txt"));
        chosen = is_label_file(name) && is_better ? name : chosen;
    }
    if (chosen)
        unpack(self, path, chosen, LABELS_IN_ARCHIVE, &self->common);
    else if (zip_name_locate(self->archive, "metadata.json", 0) >= 0)
        unpack(self, path, "metadata.json", LABELS_IN_SETTINGS, &self->common);
}

void own_labels_unpack(const cli_session *session, own_labels *self) {
    const char *path = session->options->model;
    const size_t count = session->entry.outputs.count;
    *self = (own_labels){
        .archive = archive_of_model(session->model),
        .bytes_left = MAX_LABEL_BYTES,
        .output_count = count,
        .by_output = allocate(count, sizeof *self->by_output),
    };
    if (self->archive && !session->metadata.subgraphs.count)
        unpack_unexplained(self, path);
    if (self->archive && session->decoding.family && !self->common.readings[0].count &&
        ultralytics_file(self->archive))
        unpack(self, path, ultralytics_file(self->archive), LABELS_IN_SETTINGS, &self->common);
    for (size_t i = 0; i < count; i++) {
        const char *name =
            midge_metadata_of(&session->metadata, &session->entry, session->input_count + i).labels;
        if (name && self->archive)
            unpack(self, path, name, LABELS_IN_METADATA, &self->by_output[i]);
        else if (name)
            complain("%s: going on without %s: the archive after the model is missing or damaged",
                     path, name);
    }
}

void own_labels_free(own_labels *self) {
    for (size_t i = 0; i < self->output_count; i++)
        labels_free(&self->by_output[i]);
    free(self->by_output);
    labels_free(&self->common);
    if (self->archive)
        zip_discard(self->archive);
}

label_file *own_labels_of(own_labels *self, size_t output) {
    const bool has_own = output < self->output_count && self->by_output[output].readings[0].count;
    return has_own ? &self->by_output[output] : &self->common;
}
