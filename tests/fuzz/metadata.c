// Any bytes as the TFLITE_METADATA of a sound model.

#include "format/metadata.h"

#include <string.h>

#include "format/tflite_writer.h"
#include "fuzz.h"

enum { PORTS_PER_SIDE = 3, MODEL_BYTES = 4096 };

// The metadata is written first, which puts it at the end of the buffer.
static midge_vector write_model(void *buffer, size_t room, const uint8_t *bytes, size_t size) {
    midge_file_writer out = midge_start_writing(buffer, room);
    midge_write_metadata(&out, "TFLITE_METADATA", midge_flat_vector(&out.flat, bytes, size, 1));
    int32_t tensors[PORTS_PER_SIDE];
    for (size_t i = 0; i < PORTS_PER_SIDE; i++)
        tensors[i] = midge_write_tensor(&out, &(midge_tensor_parts){MIDGE_FLOAT32});
    const midge_flat_ref ports =
        midge_flat_vector(&out.flat, tensors, PORTS_PER_SIDE, sizeof *tensors);
    midge_end_subgraph(&out, ports, ports);
    return midge_finish_writing(&out);
}

static void read_text(const char *text) {
    touch(text, text ? strlen(text) : 0);
}

static void read_port(const midge_tensor_metadata *port) {
    read_text(port->name);
    read_text(port->description);
    read_text(port->labels);
    touch(port->mean.items, port->mean.count * sizeof(float));
    touch(port->std.items, port->std.count * sizeof(float));
    for (size_t i = 0; i < MIDGE_COUNT(port->box.places); i++)
        require(port->box.places[i] < 4, "a box has no number %d", port->box.places[i]);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const size_t room = midge_round_up(size, MIDGE_FLAT_ALIGNMENT) + MODEL_BYTES;
    void *buffer = malloc(room);
    require(buffer, "there is no memory for a model");
    const midge_vector written = write_model(buffer, room, bytes, size);
    midge_file file;
    midge_error error;
    require(!midge_file_read(written.items, written.count, &file, &error), "%s", error.message);

    midge_metadata metadata;
    midge_metadata_read(file, &metadata, &error);
    read_text(metadata.name);
    read_text(metadata.description);
    read_text(metadata.version);
    read_text(metadata.author);
    read_text(metadata.license);
    const midge_entry entry = midge_file_entry(file, MIDGE_NO_SIGNATURE);
    for (size_t port = 0; port < (size_t)2 * PORTS_PER_SIDE; port++) {
        const midge_tensor_metadata found = midge_metadata_of(&metadata, &entry, port);
        read_port(&found);
    }
    free(buffer);
    return 0;
}
