#include "profile/description.h"

#include "input/archive.h"
#include "text.h"

// The model ---------------------------------------------------------------------------------------

static bool print_field(const char *heading, const char *text) {
    if (!text)
        return false;
    printf("%-13s", heading);
    text_print(stdout, text);
    putchar('\n');
    return true;
}

void description_print(const midge_metadata *metadata) {
    bool has_any = print_field("name", metadata->name);
    has_any |= print_field("description", metadata->description);
    has_any |= print_field("version", metadata->version);
    has_any |= print_field("author", metadata->author);
    has_any |= print_field("licence", metadata->license);
    if (has_any)
        putchar('\n');
}

json_t *description_json(const midge_metadata *metadata) {
    return json_pack("{s:o, s:o, s:o, s:o, s:o}", "name", json_from_text(metadata->name),
                     "description", json_from_text(metadata->description), "version",
                     json_from_text(metadata->version), "author", json_from_text(metadata->author),
                     "license", json_from_text(metadata->license));
}

// Inputs and outputs ------------------------------------------------------------------------------

static void print_floats(const char *before, midge_vector floats) {
    for (uint32_t i = 0; i < floats.count; i++)
        printf("%s%g", i ? "," : before, (double)midge_vector_float(floats, i));
}

void description_print_port(const midge_tensor_metadata *port) {
    if (port->name || port->description) {
        printf("  ");
        text_print(stdout, port->name ? port->name : "");
        printf("%s", port->name && port->description ? ": " : "");
        text_print(stdout, port->description ? port->description : "");
        putchar('\n');
    }
    if (port->mean.count || port->std.count) {
        printf("  normalised with");
        print_floats(" mean ", port->mean);
        print_floats(" std ", port->std);
        putchar('\n');
    }
    if (port->sample_rate)
        printf("  sampled at %u Hz\n", port->sample_rate);
    if (port->channels)
        printf("  %u channel%s of sound\n", port->channels, text_plural(port->channels));
    print_field("  labels are in ", port->labels);
}

static json_t *floats_json(midge_vector floats) {
    json_t *list = floats.count ? json_array() : json_null();
    for (uint32_t i = 0; i < floats.count; i++)
        json_array_append_new(list, json_from_real((double)midge_vector_float(floats, i)));
    return list;
}

static json_t *count_json(uint32_t count) {
    return count ? json_integer(count) : json_null();
}

json_t *description_port_json(const midge_tensor_metadata *port) {
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "name", json_from_text(port->name),
                     "description", json_from_text(port->description), "mean",
                     floats_json(port->mean), "std", floats_json(port->std), "sample_rate",
                     count_json(port->sample_rate), "channels", count_json(port->channels),
                     "labels_file", json_from_text(port->labels));
}

// Packed files ------------------------------------------------------------------------------------

json_t *description_files_json(const midge_model *model) {
    json_t *files = json_array();
    zip_t *archive = archive_of_model(model);
    if (!archive)
        return files;
    zip_stat_t entry;
    for (zip_uint64_t i = 0; !zip_stat_index(archive, i, 0, &entry); i++)
        json_array_append_new(files, json_pack("{s:o, s:I}", "name", json_from_text(entry.name),
                                               "bytes", (json_int_t)entry.size));
    zip_discard(archive);
    return files;
}

void description_print_files(const midge_model *model) {
    json_t *files = description_files_json(model);
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *file = json_array_get(files, i);
        printf("%s  %10" JSON_INTEGER_FORMAT "  ", i ? "" : "\npacked files, in bytes\n",
               json_integer_value(json_object_get(file, "bytes")));
        text_print(stdout, json_string_value(json_object_get(file, "name")));
        putchar('\n');
    }
    json_decref(files);
}
