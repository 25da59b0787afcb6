#include "own_labels.h"

#include <stdlib.h>

#include "archive.h"
#include "text.h"

typedef cli_status label_parser(midge_mapping file, const char *source, label_list *labels);

static void unpack(own_labels *self, const char *path, const char *name, label_parser *parse,
                   label_list *labels) {
    midge_mapping file;
    if (archive_extract(self->archive, path, name, self->bytes_left, &file) == CLI_OK)
        (void)parse(file, name, labels);
    self->bytes_left -= file.size;
    free(file.bytes);
}

static void unpack_unexplained(own_labels *self, const char *path) {
    const char *name;
    for (zip_uint64_t i = 0; (name = zip_get_name(self->archive, i, 0)); i++) {
        if (text_has(name, "label") && text_has(name, ".txt")) {
            unpack(self, path, name, labels_parse, &self->common);
            return;
        }
    }
    if (zip_name_locate(self->archive, "metadata.json", 0) >= 0)
        unpack(self, path, "metadata.json", labels_parse_json, &self->common);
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
    for (size_t i = 0; i < count; i++) {
        const char *name =
            midge_metadata_of(&session->metadata, &session->entry, session->input_count + i).labels;
        if (name && self->archive)
            unpack(self, path, name, labels_parse, &self->by_output[i]);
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

const label_list *own_labels_of(const own_labels *self, size_t output) {
    const bool has_own = output < self->output_count && self->by_output[output].count;
    return has_own ? &self->by_output[output] : &self->common;
}
