#include "steps/detection/suppression.h"

#include "base/error.h"
#include "numeric/portable_math.h"
#include "steps/detection/box.h"
#include "steps/search/search.h"

typedef struct {
    const midge_box *boxes;
    float overlap_limit;
    float score_limit;
    float decay; // An overlap multiplies a score by exp(decay * overlap^2).
    int32_t *chosen;
    uint32_t chosen_count;
} nms_state;

static midge_box upright(midge_box box) {
    return (midge_box){MIDGE_MIN(box.top, box.bottom), MIDGE_MIN(box.left, box.right),
                       MIDGE_MAX(box.top, box.bottom), MIDGE_MAX(box.left, box.right)};
}

// Returns a box's score after suppression by the chosen boxes, newest first. The first `seen`
// chosen boxes have already been applied, and are skipped.
static float score_after_rivals(const nms_state *self, uint32_t box, float score, uint32_t seen) {
    const midge_box own = upright(self->boxes[box]);
    for (uint32_t i = self->chosen_count; i > seen && score > self->score_limit; i--) {
        const float overlap = midge_box_overlap(own, upright(self->boxes[self->chosen[i - 1]]));
        if (overlap >= self->overlap_limit)
            return self->score_limit;
        if (self->decay < 0.0f && overlap > 0.0f)
            score *= (float)midge_portable_exp((double)(self->decay * overlap * overlap));
    }
    return score;
}

static float scalar(const midge_call *call, size_t position) {
    const float *value = midge_call_operand(call, position);
    return value ? *value : 0.0f;
}

static midge_status run_suppress(const midge_call *call) {
    const midge_suppression_params params = *(const midge_suppression_params *)call->params;
    const float sigma = scalar(call, MIDGE_SUPPRESS_SIGMA);
    if (sigma < 0.0f)
        return midge_fail(call->context->error, MIDGE_ERROR_MODEL, "the sigma is negative");
    nms_state self = {
        .boxes = midge_call_operand(call, MIDGE_SUPPRESS_BOXES),
        .overlap_limit = scalar(call, MIDGE_SUPPRESS_OVERLAP_LIMIT),
        .score_limit = scalar(call, MIDGE_SUPPRESS_SCORE_LIMIT),
        .decay = sigma > 0.0f ? -0.5f / sigma : 0.0f,
        .chosen = midge_call_operand(call, MIDGE_SUPPRESS_OUTPUT_INDICES),
    };
    const float *first_scores = midge_call_operand(call, MIDGE_SUPPRESS_SCORES);
    float *chosen_scores = midge_call_operand(call, MIDGE_SUPPRESS_OUTPUT_SCORES);
    float *scores = midge_call_operand(call, MIDGE_SUPPRESS_CURRENT_SCORES);
    uint32_t *seen = midge_call_operand(call, MIDGE_SUPPRESS_RIVALS_SEEN);
    midge_queue queue = {.items = midge_call_operand(call, MIDGE_SUPPRESS_QUEUE),
                         .compare = midge_descending_f32,
                         .argument = scores};
    for (uint32_t box = 0; box < params.box_count; box++) {
        scores[box] = first_scores[box];
        seen[box] = 0;
        if (scores[box] > self.score_limit)
            queue.items[queue.count++] = box;
    }

    // Scores are updated lazily, when their box reaches the head of the queue.
    const uint32_t wanted = MIDGE_MIN(params.wanted, queue.count);
    for (midge_queue_start(&queue);
         queue.count && self.chosen_count < wanted && midge_should_continue(call);) {
        const uint32_t box = queue.items[0];
        const float before = scores[box];
        scores[box] = score_after_rivals(&self, box, before, seen[box]);
        seen[box] = self.chosen_count;
        if (scores[box] == before) {
            if (chosen_scores)
                chosen_scores[self.chosen_count] = before;
            self.chosen[self.chosen_count++] = (int32_t)box;
            midge_queue_pop(&queue);
        } else if (scores[box] > self.score_limit) {
            midge_queue_settle(&queue);
        } else {
            midge_queue_pop(&queue);
        }
    }

    for (uint32_t i = self.chosen_count; i < params.wanted; i++) {
        self.chosen[i] = 0;
        if (chosen_scores)
            chosen_scores[i] = 0.0f;
    }
    *(int32_t *)midge_call_operand(call, MIDGE_SUPPRESS_OUTPUT_COUNT) = (int32_t)self.chosen_count;
    return MIDGE_OK;
}

const midge_step_kind midge_step_suppress = {
    .run = run_suppress, .name = "suppress", .operand_count = MIDGE_SUPPRESS_OPERANDS};
