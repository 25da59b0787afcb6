#include "steps/signal/stream.h"

#include <string.h>

#include "base/error.h"

static midge_status run_delay(const midge_call *call) {
    const midge_delay_params params = *(const midge_delay_params *)call->params;
    const int16_t *input = midge_call_operand(call, 0);
    int16_t *output = midge_call_operand(call, 1), *ring = midge_call_operand(call, 3);
    uint32_t *oldest = midge_call_operand(call, 2);

    for (uint32_t row = 0; row < params.rows; row++, ring += params.delay) {
        for (uint32_t i = 0, at = *oldest; i < params.width; i++) {
            const int16_t sample = *input++;
            *output++ = ring[at];
            ring[at] = sample;
            at = at + 1 < params.delay ? at + 1 : 0;
        }
    }
    *oldest = (*oldest + params.width) % params.delay;
    return MIDGE_OK;
}

// Overwrites the hop that starts at `at`.
static void push(const midge_slide_params *params, uint8_t *ring, size_t at, const uint8_t *hop) {
    const size_t before_wrap = MIDGE_MIN(params->hop_bytes, params->ring_bytes - at);
    memcpy(ring + at, hop, before_wrap);
    memcpy(ring, hop + before_wrap, params->hop_bytes - before_wrap);
}

static void peek(const midge_slide_params *params, const uint8_t *ring, size_t at, uint8_t *frame) {
    const size_t before_wrap = MIDGE_MIN(params->frame_bytes, params->ring_bytes - at);
    memcpy(frame, ring + at, before_wrap);
    memcpy(frame + before_wrap, ring, params->frame_bytes - before_wrap);
}

static midge_status run_slide(const midge_call *call) {
    const midge_slide_params *params = call->params;
    const uint8_t *input = midge_call_operand(call, 0);
    uint8_t *output = midge_call_operand(call, 1), *all_due = midge_call_operand(call, 2);
    midge_slide_state *state = midge_call_operand(call, 3);
    uint8_t *rings = midge_call_operand(call, 4);

    bool is_complete = true;
    for (size_t hop = 0; hop < params->hops; hop++) {
        const bool fills = params->repeats_first && !state->has_begun;
        const uint32_t wait = state->has_begun ? state->wait : params->lead;
        const uint32_t at = state->oldest, end = at + params->hop_bytes;
        *state = (midge_slide_state){
            .has_begun = true,
            .wait = wait ? wait - 1 : params->gap,
            .oldest = end < params->ring_bytes ? end : end - params->ring_bytes,
        };
        is_complete &= wait == 0;

        for (size_t row = 0; row < params->rows; row++) {
            const uint8_t *piece = input + (row * params->hops + hop) * params->hop_bytes;
            uint8_t *frame = output + (row * params->hops + hop) * params->frame_bytes;
            uint8_t *ring = rings + row * params->ring_bytes;
            push(params, ring, at, piece);
            for (size_t copy = end; fills && copy < params->ring_bytes; copy += params->hop_bytes)
                push(params, ring, copy, piece);
            if (wait == 0 || params->ends_run)
                peek(params, ring, state->oldest, frame);
            else
                memset(frame, 0, params->frame_bytes);
        }
    }
    if (all_due)
        *all_due = is_complete;
    if (params->ends_run && !is_complete)
        return midge_fail(call->context->error, MIDGE_ERROR_CANCELLED,
                          "the run ended without outputs, since a buffer waits for more input");
    return MIDGE_OK;
}

static void accumulate(const midge_overlap_add_params *params, void *sums, const void *frame) {
    if (params->is_float) {
        for (int32_t i = 0; i < params->frame_size; i++)
            ((float *)sums)[i] += ((const float *)frame)[i];
        return;
    }
    for (int32_t i = 0; i < params->frame_size; i++) {
        const int32_t sum = ((int16_t *)sums)[i] + ((const int16_t *)frame)[i];
        ((int16_t *)sums)[i] = midge_saturate_int16(sum);
    }
}

static midge_status run_overlap_add(const midge_call *call) {
    const midge_overlap_add_params params = *(const midge_overlap_add_params *)call->params;
    const size_t element = params.is_float ? sizeof(float) : sizeof(int16_t);
    const size_t frame_bytes = (size_t)params.frame_size * element;
    const size_t hop_bytes = (size_t)params.hop * element;
    const uint8_t *input = midge_call_operand(call, 0);
    uint8_t *output = midge_call_operand(call, 1), *sums = midge_call_operand(call, 2);

    for (int32_t row = 0; row < params.rows; row++, sums += frame_bytes) {
        for (int32_t i = 0; i < params.frames; i++, input += frame_bytes, output += hop_bytes) {
            accumulate(&params, sums, input);
            memcpy(output, sums, hop_bytes);
            memmove(sums, sums + hop_bytes, frame_bytes - hop_bytes);
            memset(sums + frame_bytes - hop_bytes, 0, hop_bytes);
        }
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_delay = {.run = run_delay, .name = "delay", .operand_count = 4};
const midge_step_kind midge_step_slide = {.run = run_slide, .name = "slide", .operand_count = 5};
const midge_step_kind midge_step_overlap_add = {
    .run = run_overlap_add, .name = "overlap_add", .operand_count = 3};
