#include "steps/detection/detection.h"

#include <math.h>

#include "steps/search/search.h"

static const void *row_at(const midge_anchor_rows *rows, const void *elements, uint32_t anchor,
                          uint32_t column) {
    const size_t size = rows->type == MIDGE_UINT8 ? sizeof(uint8_t) : sizeof(float);
    return (const uint8_t *)elements + ((size_t)anchor * rows->length + column) * size;
}

static float dequantize(const midge_anchor_rows *rows, uint8_t element) {
    return (float)(element - rows->zero_point) * rows->scale;
}

static float anchor_value(const midge_anchor_rows *rows, const void *row, uint32_t column) {
    if (rows->type == MIDGE_UINT8)
        return dequantize(rows, ((const uint8_t *)row)[column]);
    return ((const float *)row)[column];
}

static const void *class_scores(const midge_detection_params *params, const void *scores,
                                uint32_t anchor) {
    return row_at(&params->scores, scores, anchor, params->scores.length - params->class_count);
}

static midge_box decode_box(const midge_call *call, uint32_t anchor) {
    const midge_detection_params *params = call->params;
    const void *offsets =
        row_at(&params->offsets, midge_call_operand(call, MIDGE_DETECT_OFFSETS), anchor, 0);
    const void *prior =
        row_at(&params->anchors, midge_call_operand(call, MIDGE_DETECT_ANCHORS), anchor, 0);

    double offset[MIDGE_BOX_COORDINATES];
    for (uint32_t i = 0; i < MIDGE_BOX_COORDINATES; i++)
        offset[i] =
            (double)anchor_value(&params->offsets, offsets, i) / (double)params->offset_divisors[i];
    float centre[2], reach[2];
    for (uint32_t axis = 0; axis < 2; axis++) {
        const double size = (double)anchor_value(&params->anchors, prior, axis + 2);
        centre[axis] =
            (float)(offset[axis] * size + (double)anchor_value(&params->anchors, prior, axis));
        reach[axis] = (float)(exp(offset[axis + 2]) * size / 2);
    }
    return (midge_box){centre[0] - reach[0], centre[1] - reach[1], centre[0] + reach[0],
                       centre[1] + reach[1]};
}

// Non-maximum suppression: keeps the best anchors that no better kept box overlaps too much, and
// returns their number. A priority queue yields anchors one at a time, so the many that are never
// reached are neither sorted nor decoded.
static uint32_t suppress(const midge_call *call, float min_score, uint32_t wanted,
                         midge_detection *kept) {
    const midge_detection_params *params = call->params;
    const float *scores = midge_call_operand(call, MIDGE_DETECT_ANCHOR_SCORES);
    midge_queue queue = {.items = midge_call_operand(call, MIDGE_DETECT_RANKING),
                         .compare = midge_descending_f32,
                         .argument = scores};
    for (uint32_t anchor = 0; anchor < params->anchor_count; anchor++) {
        if (scores[anchor] >= min_score)
            queue.items[queue.count++] = anchor;
    }

    uint32_t count = 0;
    for (midge_queue_start(&queue); queue.count && count < wanted && midge_should_continue(call);
         midge_queue_pop(&queue)) {
        const uint32_t anchor = queue.items[0];
        const midge_box box = decode_box(call, anchor);
        bool is_hidden = false;
        for (uint32_t i = 0; i < count && !is_hidden; i++)
            is_hidden = midge_box_overlap(kept[i].box, box) > params->max_overlap;
        if (!is_hidden)
            kept[count++] = (midge_detection){box, scores[anchor], anchor};
    }
    return count;
}

static void write_row(const midge_call *call, uint32_t row, midge_box box, uint32_t label,
                      float score) {
    ((midge_box *)midge_call_operand(call, MIDGE_DETECT_OUTPUT_BOXES))[row] = box;
    ((float *)midge_call_operand(call, MIDGE_DETECT_OUTPUT_CLASSES))[row] = (float)label;
    ((float *)midge_call_operand(call, MIDGE_DETECT_OUTPUT_SCORES))[row] = score;
}

// All classes together ----------------------------------------------------------------------------

// A compiler may not reorder float comparisons, so it needs four independent maxima to vectorise.
static float greatest_score(const float *values, size_t count) {
    float lanes[] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
    size_t i = 0;
    for (; i + MIDGE_COUNT(lanes) <= count; i += MIDGE_COUNT(lanes)) {
        for (size_t lane = 0; lane < MIDGE_COUNT(lanes); lane++)
            lanes[lane] = MIDGE_MAX(values[i + lane], lanes[lane]);
    }
    for (; i < count; i++)
        lanes[0] = MIDGE_MAX(values[i], lanes[0]);
    for (size_t lane = 1; lane < MIDGE_COUNT(lanes); lane++)
        lanes[0] = MIDGE_MAX(lanes[lane], lanes[0]);
    return lanes[0];
}

static float best_score(const midge_detection_params *params, const void *row) {
    if (params->scores.type == MIDGE_FLOAT32)
        return greatest_score(row, params->class_count);
    uint8_t best = 0;
    for (size_t i = 0; i < params->class_count; i++)
        best = MIDGE_MAX(((const uint8_t *)row)[i], best);
    return dequantize(&params->scores, best);
}

static uint32_t detect_together(const midge_call *call) {
    const midge_detection_params *params = call->params;
    const void *scores = midge_call_operand(call, MIDGE_DETECT_SCORES);
    float *anchor_scores = midge_call_operand(call, MIDGE_DETECT_ANCHOR_SCORES);
    for (uint32_t anchor = 0; anchor < params->anchor_count; anchor++)
        anchor_scores[anchor] = best_score(params, class_scores(params, scores, anchor));

    midge_detection *best = midge_call_operand(call, MIDGE_DETECT_BEST);
    const uint32_t count = suppress(call, params->min_score, params->max_detections, best);

    uint32_t *labels = midge_call_operand(call, MIDGE_DETECT_RANKING);
    const uint32_t label_count = MIDGE_MIN(params->rows_per_box, params->class_count);
    for (uint32_t i = 0; i < count; i++) {
        const void *row = class_scores(params, scores, best[i].origin);
        midge_rank_greatest(labels, label_count, (midge_type)params->scores.type, row,
                            params->class_count);
        for (uint32_t rank = 0; rank < label_count; rank++)
            write_row(call, i * params->rows_per_box + rank, best[i].box, labels[rank],
                      anchor_value(&params->scores, row, labels[rank]));
    }
    return count;
}

// Each class apart --------------------------------------------------------------------------------

// Merges one class's detections into the `count` best so far, and returns the new count.
static uint32_t merge(midge_detection *best, uint32_t count, uint32_t capacity,
                      const midge_detection *added, uint32_t added_count, uint32_t label) {
    const uint32_t total = count + added_count;
    for (uint32_t end = total; added_count; end--) {
        const bool takes_old = count && best[count - 1].score < added[added_count - 1].score;
        midge_detection last = takes_old ? best[--count] : added[--added_count];
        last.origin = takes_old ? last.origin : label;
        if (end <= capacity)
            best[end - 1] = last;
    }
    return MIDGE_MIN(total, capacity);
}

static uint32_t detect_apart(const midge_call *call) {
    const midge_detection_params *params = call->params;
    const void *scores = midge_call_operand(call, MIDGE_DETECT_SCORES);
    float *anchor_scores = midge_call_operand(call, MIDGE_DETECT_ANCHOR_SCORES);
    midge_detection *best = midge_call_operand(call, MIDGE_DETECT_BEST);
    midge_detection *best_of_class = midge_call_operand(call, MIDGE_DETECT_BEST_OF_CLASS);

    uint32_t count = 0;
    for (uint32_t label = 0; label < params->class_count && midge_should_continue(call); label++) {
        for (uint32_t anchor = 0; anchor < params->anchor_count; anchor++)
            anchor_scores[anchor] =
                anchor_value(&params->scores, class_scores(params, scores, anchor), label);
        // Once the list is full, only scores above its last entry matter.
        const float min_score = count == params->max_detections
                                    ? nextafterf(best[count - 1].score, INFINITY)
                                    : params->min_score;
        const uint32_t found = suppress(call, min_score, params->max_per_class, best_of_class);
        count = merge(best, count, params->max_detections, best_of_class, found, label);
    }
    for (uint32_t i = 0; i < count; i++)
        write_row(call, i, best[i].box, best[i].origin, best[i].score);
    return count;
}

static midge_status run_detect(const midge_call *call) {
    const midge_detection_params *params = call->params;
    for (uint32_t row = 0; row < params->max_detections * params->rows_per_box; row++)
        write_row(call, row, (midge_box){0}, 0, 0.0f);
    uint32_t count = 0;
    if (params->anchor_count && params->max_detections)
        count = params->max_per_class ? detect_apart(call) : detect_together(call);
    *(float *)midge_call_operand(call, MIDGE_DETECT_OUTPUT_COUNT) = (float)count;
    return MIDGE_OK;
}

const midge_step_kind midge_step_detect = {
    .run = run_detect, .name = "detect", .operand_count = MIDGE_DETECT_OPERANDS};
