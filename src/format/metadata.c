// The slots and enumerators are those of metadata_schema.fbs, in TensorFlow Lite Support.

#include "format/metadata.h"

#include <string.h>

#include "base/error.h"

enum {
    MODEL_METADATA,
    SUBGRAPH_METADATA,
    TENSOR_METADATA,
    CONTENT,
    BOX,
    AUDIO,
    UNIT,
    SCALING,
    THRESHOLD,
    ATTACHMENT,
    UNREAD
};
enum { CONTENT_UNION, UNIT_UNION };
enum { AXIS_LABELS = 2, VALUE_LABELS = 3, PIXEL_COORDINATES = 1 };

enum {
    MODEL_NAME = MIDGE_FIELD(MODEL_METADATA, 0, 0, 0),
    MODEL_DESCRIPTION = MIDGE_FIELD(MODEL_METADATA, 1, 0, 0),
    MODEL_VERSION = MIDGE_FIELD(MODEL_METADATA, 2, 0, 0),
    MODEL_SUBGRAPHS = MIDGE_FIELD(MODEL_METADATA, 3, 0, 0),
    MODEL_AUTHOR = MIDGE_FIELD(MODEL_METADATA, 4, 0, 0),
    MODEL_LICENSE = MIDGE_FIELD(MODEL_METADATA, 5, 0, 0),
    SUBGRAPH_INPUTS = MIDGE_FIELD(SUBGRAPH_METADATA, 2, 0, 0),
    SUBGRAPH_OUTPUTS = MIDGE_FIELD(SUBGRAPH_METADATA, 3, 0, 0),
    TENSOR_NAME = MIDGE_FIELD(TENSOR_METADATA, 0, 0, 0),
    TENSOR_DESCRIPTION = MIDGE_FIELD(TENSOR_METADATA, 1, 0, 0),
    TENSOR_CONTENT = MIDGE_FIELD(TENSOR_METADATA, 3, 0, 0),
    TENSOR_UNITS = MIDGE_FIELD(TENSOR_METADATA, 4, 0, 0),
    TENSOR_ATTACHMENTS = MIDGE_FIELD(TENSOR_METADATA, 6, 0, 0),
    CONTENT_PROPERTIES = MIDGE_FIELD(CONTENT, 1, 0, 0),
    BOX_PLACES = MIDGE_FIELD(BOX, 0, 0, 0),
    BOX_FORM = MIDGE_FIELD(BOX, 1, MIDGE_INT8, 0),
    BOX_COORDINATES = MIDGE_FIELD(BOX, 2, MIDGE_INT8, 0),
    AUDIO_SAMPLE_RATE = MIDGE_FIELD(AUDIO, 0, MIDGE_UINT32, 0),
    AUDIO_CHANNELS = MIDGE_FIELD(AUDIO, 1, MIDGE_UINT32, 0),
    UNIT_OPTIONS = MIDGE_FIELD(UNIT, 1, 0, 0),
    SCALING_MEAN = MIDGE_FIELD(SCALING, 0, 0, 0),
    SCALING_STD = MIDGE_FIELD(SCALING, 1, 0, 0),
    THRESHOLD_SCORE = MIDGE_FIELD(THRESHOLD, 0, MIDGE_FLOAT32, 0),
    ATTACHMENT_NAME = MIDGE_FIELD(ATTACHMENT, 0, 0, 0),
    ATTACHMENT_KIND = MIDGE_FIELD(ATTACHMENT, 2, MIDGE_INT8, 0),
};

// Only what is read below is verified.
// clang-format off
static const midge_field_layout metadata_layouts[] = {
    /* MODEL */      {MIDGE_LAYOUT_STRING}, {MIDGE_LAYOUT_STRING}, {MIDGE_LAYOUT_STRING},
                     {MIDGE_LAYOUT_TABLES, SUBGRAPH_METADATA}, {MIDGE_LAYOUT_STRING}, {MIDGE_LAYOUT_STRING},
    /* SUBGRAPH */   {0}, {0}, {MIDGE_LAYOUT_TABLES, TENSOR_METADATA}, {MIDGE_LAYOUT_TABLES, TENSOR_METADATA},
    /* TENSOR */     {MIDGE_LAYOUT_STRING}, {MIDGE_LAYOUT_STRING}, {0}, {MIDGE_LAYOUT_TABLE, CONTENT},
                     {MIDGE_LAYOUT_TABLES, UNIT}, {0}, {MIDGE_LAYOUT_TABLES, ATTACHMENT},
    /* CONTENT */    {MIDGE_LAYOUT_SCALAR, 1}, {MIDGE_LAYOUT_UNION, CONTENT_UNION},
    /* BOX */        {MIDGE_LAYOUT_VECTOR, 4}, {MIDGE_LAYOUT_SCALAR, 1}, {MIDGE_LAYOUT_SCALAR, 1},
    /* AUDIO */      {MIDGE_LAYOUT_SCALAR, 4}, {MIDGE_LAYOUT_SCALAR, 4},
    /* UNIT */       {MIDGE_LAYOUT_SCALAR, 1}, {MIDGE_LAYOUT_UNION, UNIT_UNION},
    /* SCALING */    {MIDGE_LAYOUT_VECTOR, 4}, {MIDGE_LAYOUT_VECTOR, 4},
    /* THRESHOLD */  {MIDGE_LAYOUT_SCALAR, 4},
    /* ATTACHMENT */ {MIDGE_LAYOUT_STRING}, {0}, {MIDGE_LAYOUT_SCALAR, 1},
};
// clang-format on
static const uint16_t metadata_table_starts[] = {0, 6, 10, 17, 19, 22, 24, 26, 28, 29, 32, 32};
static const uint8_t metadata_union_members[] = {UNREAD,  UNREAD, BOX,      AUDIO,
                                                 SCALING, UNREAD, THRESHOLD};
static const uint16_t metadata_union_starts[] = {0, 4, 7};
static const midge_schema schema = {metadata_layouts, metadata_table_starts, metadata_union_members,
                                    metadata_union_starts};

static const char *text_or_null(midge_table table, midge_field field) {
    const char *text = midge_table_string(table, field);
    return *text ? text : NULL;
}

midge_status midge_metadata_read(midge_file file, midge_metadata *metadata, midge_error *error) {
    *metadata = (midge_metadata){{NULL, 0}};
    const midge_vector bytes = midge_file_metadata(file, "TFLITE_METADATA");
    if (bytes.count == 0)
        return MIDGE_OK;
    if (bytes.count < 8 || memcmp(bytes.items + 4, "M001", 4) != 0 ||
        midge_flatbuffer_verify(bytes.items, bytes.count, &schema, MODEL_METADATA, NULL))
        return midge_fail(error, MIDGE_ERROR_MODEL, "TFLITE_METADATA is damaged, or is not M001");
    const midge_table root = midge_flatbuffer_root(bytes.items);
    *metadata = (midge_metadata){
        .subgraphs = midge_table_vector(root, MODEL_SUBGRAPHS),
        .name = text_or_null(root, MODEL_NAME),
        .description = text_or_null(root, MODEL_DESCRIPTION),
        .version = text_or_null(root, MODEL_VERSION),
        .author = text_or_null(root, MODEL_AUTHOR),
        .license = text_or_null(root, MODEL_LICENSE),
    };
    return MIDGE_OK;
}

// Descriptions come in the subgraph's order, which a signature need not keep.
static midge_table find_tensor(const midge_metadata *metadata, const midge_entry *entry,
                               size_t port) {
    const midge_subgraph *subgraph = &entry->subgraph;
    if (subgraph->index >= metadata->subgraphs.count)
        return (midge_table){NULL};
    const bool is_input = port < entry->inputs.count;
    const midge_vector numbers = is_input ? subgraph->inputs : subgraph->outputs;
    const midge_vector tables =
        midge_table_vector(midge_vector_table(metadata->subgraphs, subgraph->index),
                           is_input ? SUBGRAPH_INPUTS : SUBGRAPH_OUTPUTS);
    const int32_t wanted = midge_entry_port(entry, port).tensor;
    for (uint32_t i = 0; i < MIDGE_MIN(numbers.count, tables.count); i++) {
        if (midge_vector_int32(numbers, i) == wanted)
            return midge_vector_table(tables, i);
    }
    return (midge_table){NULL};
}

static midge_box_format read_box(midge_table table) {
    const int64_t form = midge_table_integer(table, BOX_FORM);
    const midge_vector places = midge_table_vector(table, BOX_PLACES);
    if (form < MIDGE_BOX_EDGES || form > MIDGE_BOX_CENTER || (places.count && places.count != 4))
        return (midge_box_format){MIDGE_BOX_NONE};
    midge_box_format box = {(midge_box_form)form,
                            {0, 1, 2, 3},
                            midge_table_integer(table, BOX_COORDINATES) == PIXEL_COORDINATES};
    for (uint32_t i = 0; i < places.count; i++) {
        const int32_t place = midge_vector_int32(places, i);
        if (place < 0 || place > 3)
            return (midge_box_format){MIDGE_BOX_NONE};
        box.places[i] = (uint8_t)place;
    }
    return box;
}

static midge_table find_unit(midge_table tensor, midge_field wanted) {
    const midge_vector units = midge_table_vector(tensor, TENSOR_UNITS);
    midge_table found = {NULL};
    for (uint32_t i = 0; i < units.count && !found.start; i++)
        found = midge_table_member(midge_vector_table(units, i), UNIT_OPTIONS, &schema, wanted);
    return found;
}

// Returns the name of the first labels file. Any later ones are translations.
static const char *find_labels(midge_table tensor) {
    const midge_vector attachments = midge_table_vector(tensor, TENSOR_ATTACHMENTS);
    for (uint32_t i = 0; i < attachments.count; i++) {
        const midge_table attachment = midge_vector_table(attachments, i);
        const int64_t kind = midge_table_integer(attachment, ATTACHMENT_KIND);
        if (kind == AXIS_LABELS || kind == VALUE_LABELS)
            return midge_table_string(attachment, ATTACHMENT_NAME);
    }
    return NULL;
}

midge_tensor_metadata midge_metadata_of(const midge_metadata *metadata, const midge_entry *entry,
                                        size_t port) {
    const midge_table tensor = find_tensor(metadata, entry, port);
    const midge_table content = midge_table_child(tensor, TENSOR_CONTENT);
    const midge_table audio =
        midge_table_member(content, CONTENT_PROPERTIES, &schema, AUDIO_SAMPLE_RATE);
    const midge_table scaling = find_unit(tensor, SCALING_MEAN);
    return (midge_tensor_metadata){
        .name = text_or_null(tensor, TENSOR_NAME),
        .description = text_or_null(tensor, TENSOR_DESCRIPTION),
        .labels = find_labels(tensor),
        .mean = midge_table_vector(scaling, SCALING_MEAN),
        .std = midge_table_vector(scaling, SCALING_STD),
        .sample_rate = (uint32_t)midge_table_integer(audio, AUDIO_SAMPLE_RATE),
        .channels = (uint32_t)midge_table_integer(audio, AUDIO_CHANNELS),
        .score_threshold = midge_table_float(find_unit(tensor, THRESHOLD_SCORE), THRESHOLD_SCORE),
        .box = read_box(midge_table_member(content, CONTENT_PROPERTIES, &schema, BOX_FORM)),
    };
}
