#include "results/boxes.h"

#include <math.h>
#include <string.h>

#include "base/shape.h"
#include "midge/flexbuffer.h"
#include "tensor.h"
#include "text.h"

static const double default_threshold = 0.5;

// The box format of TFLite_Detection_PostProcess, and of TensorFlow's detectors in general.
static const midge_box_format top_left_bottom_right = {MIDGE_BOX_EDGES, {1, 0, 3, 2}, false};

// Which output is which ---------------------------------------------------------------------------

// This operator's outputs have a fixed order, even when a converter shuffles the model's outputs.
static bool is_post_processing(const producer *source) {
    return producer_is(source, TFL_OP_CUSTOM) && source->position < PARTS &&
           !strcmp(source->opcode.custom_name, "TFLite_Detection_PostProcess");
}

static size_t count_classes(const midge_subgraph *subgraph, const producer *source) {
    if (!is_post_processing(source))
        return 0;
    const midge_file_node node = midge_file_node_at(subgraph, source->node);
    const midge_vector bytes = midge_file_custom_options(subgraph->file, &node);
    const midge_flex options =
        midge_flex_root((midge_string){(const char *)bytes.items, bytes.count});
    int64_t count;
    return midge_flex_integer(midge_flex_find(options, "num_classes"), &count) ? (size_t)count : 0;
}

static detector_part part_by_name(const char *name) {
    static const struct {
        const char *word;
        detector_part part;
    } words[] = {{"num", PART_COUNT},       {"score", PART_SCORES},   {"class", PART_CLASSES},
                 {"categor", PART_CLASSES}, {"location", PART_BOXES}, {"box", PART_BOXES}};
    for (size_t i = 0; i < MIDGE_COUNT(words); i++) {
        if (text_has(name, words[i].word))
            return words[i].part;
    }
    return PARTS;
}

static midge_tensor_metadata metadata_of(const cli_session *session, size_t output) {
    return midge_metadata_of(&session->metadata, &session->entry, session->input_count + output);
}

static detector_part part_of(const cli_session *session, const producer *producers,
                             size_t position) {
    const midge_tensor output = midge_output(session->interpreter, position);
    const midge_tensor_metadata said = metadata_of(session, position);
    if (!midge_type_in(output.type, REAL_TYPES))
        return PARTS;
    if (said.box.form)
        return PART_BOXES;
    const producer *source = &producers[output.index];
    return is_post_processing(source) ? (detector_part)source->position
                                      : part_by_name(said.name ? said.name : output.name);
}

static detector assign_parts(const cli_session *session, const producer *producers) {
    detector found = {{SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX}};
    for (size_t i = midge_output_count(session->interpreter); i-- > 0;) {
        const detector_part part = part_of(session, producers, i);
        if (part != PARTS)
            found.outputs[part] = i;
        if (part == PART_CLASSES)
            found.class_count = count_classes(
                &session->entry.subgraph, &producers[midge_output(session->interpreter, i).index]);
    }
    return found;
}

static size_t element_count(const midge_tensor *tensor) {
    return tensor->type == MIDGE_TYPE_NONE ? 0 : (size_t)midge_shape_count(&tensor->shape);
}

static void get_parts(const cli_session *session, const detector *model, midge_tensor *parts) {
    for (size_t part = 0; part < PARTS; part++)
        parts[part] = midge_output(session->interpreter, model->outputs[part]);
}

// Returns whether the coordinates look like fractions of the image, and not pixels.
static bool has_only_fractions(const midge_tensor *boxes) {
    for (size_t i = 0; i < element_count(boxes); i++) {
        if (tensor_real(boxes, i) > MAX_FRACTION)
            return false;
    }
    return true;
}

bool boxes_find_detector(const cli_session *session, const producer *producers, detector *found) {
    *found = assign_parts(session, producers);
    midge_tensor parts[PARTS];
    get_parts(session, found, parts);
    const size_t count = element_count(&parts[PART_SCORES]);
    const midge_shape *boxes = &parts[PART_BOXES].shape;
    if (!parts[PART_SCORES].type || !parts[PART_CLASSES].type ||
        midge_shape_from_end(boxes, 0) != EDGES ||
        (size_t)midge_shape_from_end(boxes, 1) != count ||
        element_count(&parts[PART_BOXES]) != count * EDGES ||
        element_count(&parts[PART_CLASSES]) != count)
        return false;

    const midge_box_format format = metadata_of(session, found->outputs[PART_BOXES]).box;
    // Without metadata, boxes in pixels cannot be read: such detectors differ in their edge order.
    if (!format.form && !is_post_processing(&producers[parts[PART_BOXES].index]) &&
        !has_only_fractions(&parts[PART_BOXES]))
        return false;
    const double said = (double)metadata_of(session, found->outputs[PART_SCORES]).score_threshold;
    const double asked = session->options->threshold;
    found->format = format.form ? format : top_left_bottom_right;
    found->threshold = asked >= 0 ? asked : said > 0 ? said : default_threshold;
    // Pixels mean nothing without an image to measure them against.
    return !format.is_in_pixels || session_find_input(session, INPUT_IMAGE);
}

// Reading them ------------------------------------------------------------------------------------

static void read_box(const midge_tensor *boxes, size_t index, const midge_box_format *format,
                     const double units[2], double box[EDGES]) {
    for (size_t axis = 0; axis < 2; axis++) {
        double low = tensor_real(boxes, index * EDGES + format->places[axis]);
        double high = tensor_real(boxes, index * EDGES + format->places[axis + 2]);
        if (format->form == MIDGE_BOX_CENTER)
            low -= high / 2;
        if (format->form != MIDGE_BOX_EDGES)
            high += low;
        box[LEFT + axis] = fmin(fmax(low / units[axis], 0), 1);
        box[RIGHT + axis] = fmin(fmax(high / units[axis], box[LEFT + axis]), 1);
    }
}

void boxes_find(const cli_session *session, const detector *model, size_t top, answer *result) {
    midge_tensor parts[PARTS];
    get_parts(session, model, parts);
    size_t count = element_count(&parts[PART_SCORES]);
    if (element_count(&parts[PART_COUNT]) == 1)
        count = (size_t)fmin(fmax(tensor_real(&parts[PART_COUNT], 0), 0), (double)count);
    double units[2] = {1, 1};
    if (model->format.is_in_pixels) {
        const cli_image *image = &session_find_input(session, INPUT_IMAGE)->image;
        units[0] = image->input_width;
        units[1] = image->input_height;
    }

    result->kind = ANSWER_BOXES;
    result->threshold = model->threshold;
    result->findings = allocate(count, sizeof *result->findings);
    for (size_t i = 0; i < count; i++) {
        const double score = tensor_real(&parts[PART_SCORES], i);
        const double class_number = round(tensor_real(&parts[PART_CLASSES], i));
        if (score >= model->threshold && class_number >= 0 && class_number <= INT32_MAX) {
            finding *object = &result->findings[result->count++];
            *object = (finding){0, (size_t)class_number, score};
            read_box(&parts[PART_BOXES], i, &model->format, units, object->box);
        }
    }
    answer_keep_best(result, 0, top);
}
