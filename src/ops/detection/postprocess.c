// TFLite_Detection_PostProcess: decodes boxes from their offsets against anchors, and keeps the
// best of those that overlap.

#include <math.h>

#include "ops/custom.h"
#include "ops/quantized.h"
#include "steps/detection/detection.h"

enum { OFFSETS, SCORES, ANCHORS };
enum { OUTPUT_BOXES, OUTPUT_CLASSES, OUTPUT_SCORES, OUTPUT_COUNT };

static midge_status read_count(midge_node *node, const char *key, int32_t least, uint32_t *count) {
    int32_t value;
    MIDGE_TRY(midge_custom_integer_in(node, key, least, INT32_MAX, &value));
    *count = (uint32_t)value;
    return MIDGE_OK;
}

static midge_status read_counts(midge_node *node, midge_detection_params *params) {
    MIDGE_TRY(read_count(node, "num_classes", 1, &params->class_count));
    MIDGE_TRY(read_count(node, "max_detections", 0, &params->max_detections));
    MIDGE_TRY(read_count(node, "max_classes_per_detection", 1, &params->rows_per_box));
    if (!midge_custom_integer_or(node, "use_regular_nms", false))
        return MIDGE_OK;
    uint32_t per_class = 100;
    if (midge_custom_option(node, "detections_per_class").type)
        MIDGE_TRY(read_count(node, "detections_per_class", 1, &per_class));
    params->max_per_class = MIDGE_MIN(per_class, params->max_detections);
    return MIDGE_OK;
}

static midge_status read_reals(midge_node *node, midge_detection_params *params) {
    static const char keys[][sizeof "y_scale"] = {"y_scale", "x_scale", "h_scale", "w_scale"};
    for (size_t i = 0; i < MIDGE_COUNT(keys); i++) {
        MIDGE_TRY(midge_custom_float(node, keys[i], &params->offset_divisors[i]));
        if (!isnormal(params->offset_divisors[i]))
            return midge_invalid(node, "has a %s that is zero or not finite", keys[i]);
    }
    params->min_score = midge_custom_float_or(node, "nms_score_threshold", 0.0f);
    MIDGE_TRY(midge_custom_float(node, "nms_iou_threshold", &params->max_overlap));
    if (!(params->max_overlap > 0.0f && params->max_overlap <= 1.0f))
        return midge_invalid(node, "has an nms_iou_threshold that is not above 0 and at most 1");
    return MIDGE_OK;
}

// The anchors have the shape [rows, length], and the other inputs [1, rows, length].
static midge_status read_rows(midge_node *node, uint32_t position, uint32_t min_length,
                              uint32_t max_length, midge_anchor_rows *rows) {
    const midge_detection_params *params = node->options;
    const midge_tensor input = midge_node_input(node, position);
    MIDGE_TRY(midge_expect_rank(node, &input, position == ANCHORS ? 2 : 3));
    MIDGE_TRY(input.type == MIDGE_UINT8 ? midge_expect_quantized(node, &input)
                                        : midge_expect_type(node, &input, MIDGE_FLOAT32));
    if (midge_shape_from_end(&input.shape, 2) != 1)
        return midge_unsupported_tensor(node, &input, "has shape %p, expected a batch of 1",
                                        midge_as_text(&input.shape));

    // Extra anchors are allowed.
    const uint32_t count = (uint32_t)midge_shape_from_end(&input.shape, 1);
    const uint32_t length = (uint32_t)midge_shape_from_end(&input.shape, 0);
    const bool has_rows =
        position == ANCHORS ? count >= params->anchor_count : count == params->anchor_count;
    if (!has_rows || length < min_length || length > max_length)
        return midge_invalid_tensor(node, &input, "has shape %p, expected %u rows of %u",
                                    midge_as_text(&input.shape), (unsigned)params->anchor_count,
                                    (unsigned)min_length);
    *rows = (midge_anchor_rows){(int32_t)input.type, length, input.scale, input.zero_point};
    return MIDGE_OK;
}

static midge_status prepare_postprocess(midge_node *node) {
    midge_detection_params *params = node->options;
    MIDGE_TRY(read_counts(node, params));
    MIDGE_TRY(read_reals(node, params));

    // Key points may follow a box's offsets, and the background's score may precede the others.
    const midge_shape offsets = midge_node_input_shape(node, OFFSETS);
    const uint32_t corners = MIDGE_BOX_COORDINATES;
    params->anchor_count = (uint32_t)midge_shape_from_end(&offsets, 1);
    MIDGE_TRY(read_rows(node, OFFSETS, corners, UINT32_MAX, &params->offsets));
    MIDGE_TRY(
        read_rows(node, SCORES, params->class_count, params->class_count + 1, &params->scores));
    MIDGE_TRY(read_rows(node, ANCHORS, corners, corners, &params->anchors));

    const int32_t rows = midge_saturate((int64_t)params->max_detections * params->rows_per_box);
    const midge_shape boxes = {3, {1, rows, MIDGE_BOX_COORDINATES}};
    const midge_shape list = {2, {1, rows}};
    MIDGE_TRY(midge_node_set_output(node, OUTPUT_BOXES, MIDGE_FLOAT32, &boxes));
    MIDGE_TRY(midge_node_set_output(node, OUTPUT_CLASSES, MIDGE_FLOAT32, &list));
    MIDGE_TRY(midge_node_set_output(node, OUTPUT_SCORES, MIDGE_FLOAT32, &list));
    return midge_node_set_output(node, OUTPUT_COUNT, MIDGE_FLOAT32, &(midge_shape){1, {1}});
}

static midge_status lower_postprocess(midge_node *node) {
    const midge_detection_params *params = node->options;
    const uint64_t ranked =
        params->max_detections ? MIDGE_MAX(params->anchor_count, params->rows_per_box) : 0;
    midge_operand operands[MIDGE_DETECT_OPERANDS];
    for (uint32_t i = OFFSETS; i <= ANCHORS; i++)
        operands[MIDGE_DETECT_OFFSETS + i] = midge_input_operand(node, i);
    for (uint32_t i = OUTPUT_BOXES; i <= OUTPUT_COUNT; i++)
        operands[MIDGE_DETECT_OUTPUT_BOXES + i] = midge_output_operand(node, i);
    operands[MIDGE_DETECT_ANCHOR_SCORES] =
        midge_scratch(node, (uint64_t)params->anchor_count * sizeof(float));
    operands[MIDGE_DETECT_RANKING] = midge_scratch(node, ranked * sizeof(uint32_t));
    operands[MIDGE_DETECT_BEST] =
        midge_scratch(node, (uint64_t)params->max_detections * sizeof(midge_detection));
    operands[MIDGE_DETECT_BEST_OF_CLASS] =
        midge_scratch(node, (uint64_t)params->max_per_class * sizeof(midge_detection));
    return midge_emit(node, &midge_step_detect, params, sizeof *params, operands);
}

// Limits of TFLite_Detection_PostProcess: the batch is 1.
static const midge_op_def postprocess = {TFL_OP_CUSTOM,
                                         {3, 3, 4},
                                         .is_costly = true,
                                         .options_size = sizeof(midge_detection_params),
                                         .custom_name = "TFLite_Detection_PostProcess",
                                         .prepare = prepare_postprocess};

const midge_operator midge_op_tflite_detection_postprocess = {
    &postprocess, MIDGE_SET_F32 | MIDGE_SET(MIDGE_UINT8), .lower = lower_postprocess};
